// What decides an agent's recipe in one launch. It holds no secret, so the watchdog can be given it.
import { basename, dirname, join, resolve } from "node:path";
import { AGENT_GUARD_VARIABLES, agentById } from "../../../../agents";
import type { GuardContext, GuardRecipe } from "../../../../agents/guard";
import { guardRecipe } from "../../../../agents/guards";
import { isGlob, matchesGlob } from "../../../../base/glob";
import type { Host } from "../../../../base/host";
import { listFolder, tryReadText } from "../../../../system/files";
import { sha256 } from "../../../../system/hash";
import { resolveAhead } from "../../links";

const KEPT_VARIABLES = [
  ...AGENT_GUARD_VARIABLES,
  ...["XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "HOME", "PATH"],
];

export interface AgentPlaces {
  readonly agent: string;
  readonly host: Pick<Host, "cwd" | "home" | "platform">;
  readonly env: readonly (readonly [string, string])[];
  /** The real path of the project's root. */
  readonly project: string;
  readonly projectFolders: readonly string[];
  readonly stateFolder: string;
  /** A name for this agent in this project. */
  readonly key: string;
}

export const keptVariables = ({ env }: Host): [string, string][] =>
  [...env].filter(([name]) => KEPT_VARIABLES.includes(name));

export const hostOf = ({ host, env }: AgentPlaces): Host => ({ ...host, env: new Map(env), undecodable: new Set() });

/** Where envgate keeps what guarded launches of this agent in this project share. */
export const storeOf = ({ stateFolder, key }: AgentPlaces): string => join(stateFolder, "guard", "v1", key);

/** The recipe as it can be had after envgate was killed. It differs only in what is left unredacted. */
export function recipeAt(places: AgentPlaces): GuardRecipe | undefined {
  const { projectFolders } = places;
  const files = { read: (path: string) => tryReadText(path), list: listFolder, sha256 };
  const context: GuardContext = { host: hostOf(places), args: [], signIn: [], projectFolders, ...files };
  return guardRecipe(agentById(places.agent), context);
}

/** A path with no link among its folders. Its last part may be one. */
export const inRealFolder = (path: string): string => join(resolveAhead(dirname(path)).real, basename(path));

export const matchesAny = (patterns: readonly string[] = [], name: string): boolean =>
  patterns.some((pattern) => matchesGlob(pattern, name));

/** The paths that a recipe's names stand for. One without a `*` is given even if it does not exist. */
export function expandNames({ folder }: GuardRecipe, names: readonly string[] = []): string[] {
  const byFolder = new Map<string, string[]>();
  for (const path of names.map((name) => resolve(folder, name)))
    byFolder.set(dirname(path), [...(byFolder.get(dirname(path)) ?? []), basename(path)]);
  return [...byFolder].flatMap(([parent, patterns]) => {
    const { real } = resolveAhead(parent);
    const matching = listFolder(real).filter((name) => matchesAny(patterns, name));
    return [...new Set([...matching, ...patterns.filter((it) => !isGlob(it))])].map((name) => join(real, name));
  });
}

/** Where the agent finds this project's index of conversations. */
export const indexPathOf = ({ folder }: GuardRecipe): string => join(resolveAhead(folder).real, "project-index");
