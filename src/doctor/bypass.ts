// Ways round the filter. Each check gives one row, with names and paths only.

import { join, resolve } from "node:path";
import { AGENTS } from "../agents";
import { tilde, type Variables } from "../base/host";
import { count, listOf } from "../base/text";
import { repositoryRoot } from "../config/project";
import { ruleEngineFor } from "../launch/plan";
import { readDotenv, readShellStartup } from "../launch/reloads";
import { classifyAll, holdsSecret, secretParts } from "../policy/detect/classify";
import { isDotenvName } from "../policy/detect/dotenv-names";
import { hasOwnHome } from "../policy/profile";
import { agentContext } from "../protections/facts";
import { type Finding, passed, type Verdict, warned } from "../report/check";
import { listFolder, MIB, readHead, realPathOf, statOf, tryReadText } from "../system/files";
import { walk } from "../system/walk";
import { type DoctorContext, isIgnored } from "./context";
import { checkOfPlan } from "./define";

const verdictOf = (findings: Finding[], clean: string, summary: string, remedy: string): Verdict =>
  findings.length === 0 ? passed(clean) : warned(summary, remedy, findings);

function canSee({ launch }: DoctorContext, path: string): boolean {
  const confinement = launch?.facts.confinement;
  return !confinement || confinement.canRead(realPathOf(path) ?? path);
}

function credentialsIn(doctor: DoctorContext, file: string, variables: Variables): Finding[] {
  const { host } = doctor;
  if (!canSee(doctor, file)) return [];
  const names = [...classifyAll(variables)].filter(([name, it]) => holdsSecret(it) && !isIgnored(doctor, name));
  return names.length === 0
    ? []
    : [
        {
          message: `${tilde(host, file)}: ${listOf(
            names.map(([name]) => name),
            4,
          )}`,
          file,
        },
      ];
}

const shell = checkOfPlan("bypass.shell", (_, doctor) =>
  verdictOf(
    readShellStartup(doctor.host).flatMap(({ path, variables }) => credentialsIn(doctor, path, variables)),
    "it can read no start-up file that exports a credential",
    "an agent's shell gets these back from start-up files",
    "Move them to a secret store, and grant them through secrets.",
  ),
);

/** Keeps the doctor quick in a huge tree. The nearest files are seen first. */
const MOST_ENTRIES = 50_000;

function findDotenvFiles(root: string): { files: string[]; isComplete: boolean } {
  const files: string[] = [];
  let seen = 0;
  walk(root, (entry, folder) => {
    if (isDotenvName(entry.name) && !entry.isDirectory()) files.push(join(folder, entry.name));
    return ++seen < MOST_ENTRIES && !/^(node_modules|\.git|\.?venv|\.cache|target)$/.test(entry.name);
  });
  return { files, isComplete: seen < MOST_ENTRIES };
}

const dotenv = checkOfPlan("bypass.dotenv", async ({ facts }, doctor) => {
  const { files, isComplete } = findDotenvFiles(facts.root);
  const findings: Finding[] = [];
  for (const file of files) findings.push(...credentialsIn(doctor, file, (await readDotenv(file)) ?? new Map()));
  const scope = isComplete ? "in the project" : `among the project's first ${MOST_ENTRIES} entries`;
  return verdictOf(
    findings,
    `it can read no .env file ${scope} with a credential`,
    "an agent can read these .env files",
    "Move them out of the project, or use -p sandboxed.",
  );
});

const holds = (pattern: RegExp) => (path: string) => pattern.test(readHead(path, 65_536).toString());
const isReadable = holds(/\S/);

const CREDENTIAL_FILES: Record<string, (path: string) => boolean> = {
  ".aws": (path) => isReadable(join(path, "credentials")) || listFolder(join(path, "sso", "cache")).length > 0,
  ".ssh": (path) =>
    listFolder(path).some((name) =>
      (name.startsWith("id_") && !name.endsWith(".pub") ? isReadable : holds(/PRIVATE KEY/))(join(path, name)),
    ),
  ".netrc": isReadable,
  ".git-credentials": isReadable,
  ".pgpass": isReadable,
  ".vault-token": isReadable,
  ".npmrc": holds(/_auth|_password/),
  ".pypirc": holds(/password/),
  ".cargo/credentials.toml": isReadable,
  ".docker/config.json": holds(/"(auth|identitytoken)"\s*:/),
  ".kube/config": holds(/token|client-key|password/),
  ".config/gh/hosts.yml": holds(/oauth_token/),
  ".config/gcloud/application_default_credentials.json": isReadable,
  ".azure/msal_token_cache.json": isReadable,
  ".terraform.d/credentials.tfrc.json": isReadable,
};

const home = checkOfPlan("bypass.home", ({ facts: { host } }, doctor) => {
  const found = Object.entries(CREDENTIAL_FILES)
    .filter(([name, test]) => canSee(doctor, join(host.home, name)) && test(join(host.home, name)))
    .map(([name]) => `~/${name}`);
  if (found.length === 0) return passed("it can read no known credential file in the home");
  return warned(`an agent can read ${listOf(found)}`, "The filter covers variables only; -p sandboxed hides files.");
});

function gitConfigFile(repository: string): string {
  const link = /^gitdir: (.*)/.exec(tryReadText(join(repository, ".git")) ?? "")?.[1];
  const folder = resolve(repository, link ?? ".git");
  return resolve(folder, tryReadText(join(folder, "commondir"))?.trim() ?? ".", "config");
}

function matchingLines({ host }: DoctorContext, file: string, test: (line: string) => boolean): Finding[] {
  const lines = tryReadText(file, MIB)?.split("\n") ?? [];
  return lines.flatMap((line, index) =>
    test(line) ? { message: `${tilde(host, file)}:${index + 1}`, file, line: index + 1 } : [],
  );
}

const git = checkOfPlan("bypass.git", (_, doctor) => {
  const repository = repositoryRoot(doctor.host);
  if (repository === undefined) return undefined;
  return verdictOf(
    matchingLines(doctor, gitConfigFile(repository), (line) => secretParts(line).length > 1),
    "the repository's git configuration holds no token",
    "the repository's git configuration holds a token",
    "Use a credential helper; with actions/checkout, set persist-credentials: false.",
  );
});

const ofAllAgents = (key: "projectSettings" | "projectDotenvFiles" | "baseUrlVariables"): string[] => [
  ...new Set(AGENTS.flatMap((agent) => agent[key] ?? [])),
];

const redirect = checkOfPlan("bypass.redirect", ({ facts: { root, host } }, doctor) => {
  const baseUrlNames = ofAllAgents("baseUrlVariables").join("|");
  const search = (names: readonly string[], pattern: RegExp): Finding[] =>
    // In the home these are the user's own settings.
    [...new Set([root, host.cwd])]
      .filter((folder) => folder !== host.home)
      .flatMap((folder) =>
        names.flatMap((name) => matchingLines(doctor, join(folder, name), (line) => pattern.test(line))),
      );
  return verdictOf(
    [
      ...search(ofAllAgents("projectSettings"), /^(?!\s*(#|\/\/)).*(base_?url|api-base)["']?\s*[:=]/i),
      ...search(ofAllAgents("projectDotenvFiles"), new RegExp(`^\\s*(export\\s+)?(${baseUrlNames})\\s*=`)),
    ],
    "no project setting redirects an agent",
    "a project setting sends an agent, and its key, to another URL",
    "Check that you trust that address.",
  );
});

const subscription = checkOfPlan("bypass.subscription", ({ facts }, doctor) => {
  const agents = facts.recognition ? [facts.recognition.agent] : AGENTS.filter((agent) => !agent.variantOf);
  const findings = agents.flatMap((agent) => {
    const asAgent = { ...facts, recognition: facts.recognition ?? { agent, launcher: [], args: [] } };
    const saved = agent.subscription?.(agentContext(asAgent));
    if (!saved || hasOwnHome(facts.profile) || !statOf(saved.file)) return [];
    return ruleEngineFor(asAgent)
      .decide(doctor.host.env)
      .filter(
        (it) =>
          saved.overriddenBy.includes(it.name) &&
          holdsSecret(it) &&
          it.action !== "drop" &&
          !isIgnored(doctor, it.name),
      )
      .map(({ name }) => ({ message: `${name} wins over the saved sign-in of ${agent.id}`, variable: name }));
  });
  return verdictOf(
    findings,
    "no exported key overrides a subscription",
    `${count(findings.length, "exported key")} would be billed instead of your subscription`,
    "Unset it, or launch with --agent-key drop.",
  );
});

export const BYPASS_CHECKS = [shell, dotenv, home, git, redirect, subscription];
