// Settings in the project that hold a token, or that send an agent elsewhere.
import { dirname, join } from "node:path";
import { AGENTS } from "../../agents";
import { expandPath, type Host, tilde } from "../../base/host";
import { secretParts } from "../../policy/detect/classify";
import { isInclude } from "../../protections/sandbox/project/git-keys";
import type { Finding } from "../../report/check";
import { MIB, realPathOf, statOf, tryReadText } from "../../system/files";
import { readGitConfig } from "../../system/git";
import type { DoctorContext } from "../context";
import { checkOfPlan } from "../define";
import { canSee, verdictOf } from "./shared";

function matchingLines({ host }: DoctorContext, file: string, test: (line: string) => boolean): Finding[] {
  const lines = tryReadText(file, MIB)?.split("\n") ?? [];
  return lines.flatMap((line, index) =>
    test(line) ? { message: `${tilde(host, file)}:${index + 1}`, file, line: index + 1 } : [],
  );
}

/** An included file is readable whether or not its condition holds here: actions/checkout writes some for containers. */
async function gitConfigFiles(host: Host, repository: string): Promise<Set<string>> {
  const all = (await readGitConfig(host, repository)) ?? [];
  const settings = all.filter(({ scope }) => scope === "local" || scope === "worktree");
  const files = new Set(settings.map(({ file }) => realPathOf(file) ?? file));
  for (const setting of settings) {
    const included = isInclude(setting) && realPathOf(expandPath(host, setting.value, dirname(setting.file)));
    if (!included || files.has(included) || !statOf(included)?.isFile()) continue;
    files.add(included);
    settings.push(...((await readGitConfig(host, repository, ["--file", included, "--no-includes"])) ?? []));
  }
  return files;
}

export const git = checkOfPlan("bypass.git", async ({ facts }, doctor) => {
  if (facts.repository === undefined) return undefined;
  const files = await gitConfigFiles(facts.host, facts.repository);
  // git gives no line numbers, and a token in a comment is readable too.
  const holdsToken = (line: string): boolean => secretParts(line).length > 1;
  return verdictOf(
    [...files].filter((file) => canSee(doctor, file)).flatMap((file) => matchingLines(doctor, file, holdsToken)),
    "it can read no token in the repository's git configuration",
    "the repository's git configuration holds a token",
    "Use a credential helper or --grant github; with actions/checkout, set persist-credentials: false.",
  );
});

const ofAllAgents = (key: "projectSettings" | "projectDotenvFiles" | "baseUrlVariables"): string[] => [
  ...new Set(AGENTS.flatMap((agent) => agent[key] ?? [])),
];

export const redirect = checkOfPlan("bypass.redirect", ({ facts: { root, host } }, doctor) => {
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
