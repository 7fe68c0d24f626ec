// Private registries, for the package managers that the project uses.

import { join } from "node:path";
import { TOML_FORMAT } from "../../agents/shared/settings-formats";
import { asTable } from "../../base/data";
import { expandPath, getVariable, tilde } from "../../base/host";
import { ini } from "../../base/lazy-libraries";
import { exportVerb } from "../../base/platform-advice";
import { listOf } from "../../base/text";
import { holdsSecret } from "../../policy/detect/classify";
import { findUrlSecrets } from "../../policy/detect/embedded";
import { settingsFilesOf } from "../../protections/home/package-managers";
import { readNpmrc, referencesIn } from "../../protections/proxy/grants/npm/logins";
import { NPMJS } from "../../protections/proxy/grants/npm/other-managers";
import { type Finding, passed, warned, withRun } from "../../report/check";
import { statOf } from "../../system/files";
import type { PlannedLaunch } from "../context";
import { adviceOnPlan, hasGrant, isFoundInHome, isLost, isReadable } from "./shared";

/** A registry's token. */
interface Token {
  /** Why the command will not have it, if it will not. */
  readonly loss: Finding | undefined;
  /** `--grant npm` covers it. Otherwise the command needs `variables`. */
  readonly isGrantable?: boolean;
  readonly variables: readonly string[];
}

const projectFolders = ({ facts }: PlannedLaunch): string[] => [
  ...new Set([facts.host.cwd, facts.root, facts.repository ?? facts.root]),
];

const projectHas = (launch: PlannedLaunch, ...names: string[]): boolean =>
  projectFolders(launch).some((folder) => names.some((name) => statOf(join(folder, name))));

const userFilesOf = ({ facts }: PlannedLaunch, target: RegExp): string[] =>
  settingsFilesOf(facts.host).flatMap((it) => (target.test(it.target) ? it.sources : []));

function npmTokensIn(launch: PlannedLaunch, file: string, isUsers: boolean): Token[] {
  const { facts } = launch;
  const grantable = readNpmrc(facts).logins;
  return Object.entries(ini().parse(facts.read(file) ?? "")).flatMap(([key, text]): Token[] => {
    const login = /^(?:\/\/(?:[^/]*@)?([^/]+).*:)?_(?:authToken|auth|password)$/.exec(key);
    if (!login || typeof text !== "string" || text === "") return [];
    const names = referencesIn(text);
    // `npm login` leaves one for publishing, and public packages install without it.
    if (isUsers && login[1] === NPMJS && names.length === 0) return [];
    const isGrantable = grantable.some((it) => it.text === text && (!login[1] || it.key === key));
    const variables = names.filter((name) => isLost(launch, name));
    if (isGrantable && hasGrant(launch, "npm")) return [{ loss: undefined, variables: [] }];
    // A copy without secrets still has its references.
    const isLeftBehind = isUsers && facts.profile.traits.home !== "real";
    const isHidden = isLeftBehind || (names.length === 0 && !isReadable(launch, file));
    const cause = variables.length > 0 ? `${listOf(variables)} is withheld` : "its token is hidden";
    const message = `${tilde(facts.host, file)}: for ${login[1] ?? "npm's registry"}, ${cause}`;
    return [{ loss: isHidden || variables.length > 0 ? { message, file } : undefined, isGrantable, variables }];
  });
}

function npmTokens(launch: PlannedLaunch): Token[] {
  if (!projectHas(launch, "package.json", ".npmrc")) return [];
  const users = userFilesOf(launch, /^\.npmrc$/);
  const files = new Set([...users, ...projectFolders(launch).map((folder) => join(folder, ".npmrc"))]);
  return [...files].flatMap((file) => npmTokensIn(launch, file, users.includes(file)));
}

function variableTokens(launch: PlannedLaunch, pattern: RegExp): Token[] {
  return launch.plan.decisions
    .filter((it) => pattern.test(it.name) && holdsSecret(it))
    .map(({ name }) => ({
      loss: isLost(launch, name) ? { message: `${name} is withheld`, variable: name } : undefined,
      variables: [name],
    }));
}

/** A token in one of the user's files, for which `variable` can stand in. */
function fileToken(launch: PlannedLaunch, file: string, variable: string): Token {
  const isThere = isFoundInHome(launch, file) || Boolean(launch.plan.env[variable]);
  const { host } = launch.facts;
  const message = `${tilde(host, file)}: its token is hidden, so ${exportVerb(host)} it in ${variable}`;
  return { loss: isThere ? undefined : { message, file }, variables: [variable] };
}

const PYTHON_VARIABLES =
  /^((PIP|UV)_(EXTRA_)?INDEX_URL|UV_(DEFAULT_)?INDEX|(UV_INDEX|POETRY_HTTP_BASIC)_\w+_PASSWORD)$/;

function pythonTokens(launch: PlannedLaunch): Token[] {
  if (!projectHas(launch, "pyproject.toml", "requirements.txt", "setup.py", "Pipfile")) return [];
  const inFiles = (target: RegExp, variable: string): Token[] =>
    userFilesOf(launch, target)
      .filter((file) => findUrlSecrets(launch.facts.read(file)?.replace(/^\s*([#;]|proxy\b).*/gm, "") ?? "").length > 0)
      .map((file) => fileToken(launch, file, variable));
  return [
    ...variableTokens(launch, PYTHON_VARIABLES),
    ...inFiles(/pip\.(conf|ini)$/, "PIP_INDEX_URL"),
    ...inFiles(/uv\.toml$/, "UV_INDEX"),
  ];
}

function cargoTokens(launch: PlannedLaunch): Token[] {
  if (!projectHas(launch, "Cargo.toml")) return [];
  const { host, read } = launch.facts;
  const file = join(expandPath(host, getVariable(host, "CARGO_HOME") || "~/.cargo", host.cwd), "credentials.toml");
  const names = Object.keys(asTable(TOML_FORMAT.parse(read(file) ?? "")?.registries));
  const variableOf = (name: string): string => `CARGO_REGISTRIES_${name.toUpperCase().replaceAll("-", "_")}_TOKEN`;
  return [
    ...variableTokens(launch, /^CARGO_REGISTRIES_\w+_TOKEN$/),
    ...names.map((name) => fileToken(launch, file, variableOf(name))),
  ];
}

function remedyFor(lost: readonly Token[]): string {
  if (lost.every((it) => it.isGrantable)) return "To install without handing over the token:";
  const isMovable = lost.some((it) => !it.isGrantable && it.variables.length === 0);
  return isMovable ? "Move the login to your own .npmrc, with an HTTPS registry, and use:" : "To hand over the token:";
}

export const registry = adviceOnPlan("work.registry", (launch) => {
  const tokens = [...npmTokens(launch), ...pythonTokens(launch), ...cargoTokens(launch)];
  if (tokens.length === 0) return undefined;
  const lost = tokens.filter(({ loss }) => loss);
  if (lost.length === 0) return passed("each private registry keeps its token");
  const findings = lost.flatMap(({ loss }) => loss ?? []);
  return withRun(warned("a private registry gets no token", remedyFor(lost), findings), {
    grant: lost.some((it) => it.isGrantable || it.variables.length === 0) ? ["npm"] : [],
    pass: lost.flatMap((it) => (it.isGrantable ? [] : it.variables)),
  });
});
