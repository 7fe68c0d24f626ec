// Which of the paths that the user names to the agent are shown. Unlike `sandbox.read`, none opens a credential.
import { dirname, join, relative } from "node:path";
import type { NamedPath } from "../../agents/context";
import { programsIn } from "../../agents/shared/named-paths";
import { isUnder, isUnderAny, pathAndFoldersAbove } from "../../base/paths";
import { folderKind } from "../../credentials/place-index";
import { hasOwnHome } from "../../policy/profile";
import { entryAt, statOf } from "../../system/files";
import { agentContext, type LaunchFacts } from "../facts";
import { type Resolved, resolveAhead, resolveLinks } from "./links";

export interface ShownPath extends Resolved {
  readonly reason: string;
  readonly isFolder: boolean;
  readonly isWritable: boolean;
  /** A program or a picture, which is shown although it cannot be searched. */
  readonly mayBeBinary: boolean;
}

export interface NamedPaths {
  readonly shown: readonly ShownPath[];
  /** What the agent's arguments name in vain. */
  readonly refused: readonly { readonly path: string; readonly why: string }[];
}

interface Bounds {
  readonly homes: readonly string[];
  readonly writable: readonly string[];
  readonly hidden: readonly string[];
}

const MODULE = /\.([cm]?[jt]s|py|rb)$/;
const SCRIPT = /\.([cm]?[jt]s|py|rb|(ba|z)?sh|fish|pl|php|lua|ps1|jar)$/;
const PICTURE = /\.(png|jpe?g|gif|webp)$/i;
const DOCUMENT = /\.(md|json|toml)$/;
const MANIFESTS = ["package.json", "pyproject.toml", "requirements.txt", "Gemfile"];

/** Nothing in these is the user's to add: they hold sockets and the system. */
const SYSTEMS_OWN = ["/proc", "/sys", "/dev", "/run", "/etc", "/usr"];
const SHARED_BY_ALL = ["/tmp", "/var/tmp", "/var", "/opt"];

const isPackage = (folder: string): boolean => MANIFESTS.some((name) => entryAt(join(folder, name)));

/** Its path from the home, and those of the folders above it. Empty outside the home. */
function placesOf(real: string, homes: readonly string[]): string[] {
  const home = homes.find((it) => isUnder(it, real));
  const inHome = home === undefined ? [] : pathAndFoldersAbove(real).filter((it) => isUnder(home, it) && it !== home);
  return inHome.map((path) => relative(home ?? "", path));
}

const isInDotFolder = (real: string, homes: readonly string[]): boolean =>
  placesOf(real, homes).some((place) => place.startsWith("."));

/** Of a command's words only the programs count: another may name a file with a token. A module needs its package. */
function needsOf(named: NamedPath, homes: readonly string[]): NamedPath[] {
  const { path, use } = named;
  const stats = statOf(path);
  if (!stats?.isFile() && !stats?.isDirectory()) return [];
  if (use === "import") return stats.isFile() ? [named] : [];
  if (use !== "run") return [named];
  if (stats.isDirectory()) return isPackage(path) ? [named] : [];
  if (!SCRIPT.test(path) && !(stats.mode & 0o111)) return [];
  const inPackage = [resolveAhead(path).real, path].find((it) => MODULE.test(it) || /\/\.?venv\/bin\//.test(it));
  const above = inPackage && !isInDotFolder(inPackage, homes) ? pathAndFoldersAbove(dirname(inPackage)) : [];
  const folder = above.find((it) => isPackage(it) && !it.includes("/node_modules/"));
  return folder ? [named, { ...named, path: folder }] : [named];
}

function obstacle({ real, links, isFolder }: ShownPath, { homes, writable, hidden }: Bounds): string | undefined {
  if (real === "/" || homes.some((home) => isUnder(real, home))) return "it holds your whole home";
  if (isUnderAny(hidden, real)) return "it is envgate's own, or under sandbox.hide";
  if (links.some(({ path }) => isUnderAny(writable, path))) return "it lies behind a link that the agent can change";
  const isInHome = homes.some((home) => isUnder(home, real));
  if (!isInHome && (isUnderAny(SYSTEMS_OWN, real) || SHARED_BY_ALL.includes(real))) return "it is the system's";
  const isPrivate = placesOf(real, homes).some((place) => folderKind(place) === "private");
  const isOrdinary = !isFolder && [SCRIPT, PICTURE, DOCUMENT].some((kind) => kind.test(real));
  return isPrivate && !isOrdinary ? "it is private, or lies beside a secret" : undefined;
}

function inspect({ path, use, reason }: NamedPath, homes: readonly string[]): ShownPath {
  const resolved = resolveLinks(path) ?? resolveAhead(path);
  const isFolder = statOf(path)?.isDirectory() ?? false;
  // What a program's settings folder holds would run outside.
  const holdsSettings = isInDotFolder(resolved.real, homes) && !entryAt(join(resolved.real, ".git"));
  const isWritable = use === "write" && isFolder && !holdsSettings;
  return { ...resolved, reason, isFolder, isWritable, mayBeBinary: use === "run" || PICTURE.test(resolved.real) };
}

function everyNamedPath(facts: LaunchFacts): NamedPath[] {
  const agent = facts.recognition?.agent;
  // A confined agent can edit what init_script sources.
  const context = agentContext(facts, false);
  const isSeparate = hasOwnHome(facts.profile);
  if (agent?.namedPaths) return agent.namedPaths(context, isSeparate);
  const places = isSeparate ? undefined : agent?.mcpPlaces;
  const serversIn = (file: string): unknown => places?.format.parse(context.read(file) ?? "")?.[places.key];
  return places?.userFiles(context).flatMap((file) => programsIn(context, [file], serversIn(file))) ?? [];
}

export function findNamedPaths(facts: LaunchFacts, bounds: Bounds): NamedPaths {
  const all = everyNamedPath(facts)
    .flatMap((named) => needsOf(named, bounds.homes))
    .map((named) => ({ named, found: inspect(named, bounds.homes) }));
  const added = all.filter(({ found }) => found.isWritable && !obstacle(found, bounds));
  const writable = [...bounds.writable, ...added.map(({ found }) => found.real)];
  function mayBeAgents(file: string): boolean {
    const { real, links } = resolveAhead(file);
    return [real, ...links.map(({ path }) => path)].some((path) => isUnderAny(writable, path));
  }
  const judged = all
    .filter(({ named, found }) => !named.namedIn?.some(mayBeAgents) && !isUnderAny(bounds.writable, found.real))
    .map(({ named, found }) => ({ named, found, why: obstacle(found, { ...bounds, writable }) }));
  return {
    shown: judged.flatMap(({ found, why }) =>
      why || (!found.isWritable && isUnderAny(writable, found.real)) ? [] : found,
    ),
    refused: judged.flatMap(({ named, why }) => (why && !named.namedIn ? { path: named.path, why } : [])),
  };
}
