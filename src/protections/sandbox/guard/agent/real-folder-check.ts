// The sign-in's real folder is writable. A name that is missing cannot be covered, and a rename outside takes a cover
// away. So the agent's configuration there is checked at exit.
import { rmSync } from "node:fs";
import { join } from "node:path";
import type { GuardRecipe } from "../../../../agents/guard";
import { digestOf } from "../../../../agents/guard-settings";
import { tilde } from "../../../../base/host";
import { shellWord } from "../../../../base/quote";
import { listOf } from "../../../../base/text";
import { entryAt, listFolder, tryReadText } from "../../../../system/files";
import { sha256 } from "../../../../system/hash";
import { say } from "../../../../system/messages";
import { type FileState, identityOf, stateOf } from "../../exit-check/baseline";
import { SetAside } from "../../exit-check/set-aside";
import { type AgentPlaces, hostOf, inRealFolder, matchesAny } from "./places";

interface Entry {
  readonly identity: string | undefined;
  /** Undefined for a folder, and for a file that is not watched. */
  readonly state?: FileState;
  readonly riskyDigest?: string;
}

/** By name. */
export type FolderBaseline = Readonly<Record<string, Entry>>;

/** These come and go whenever the agent runs outside. */
const DATABASE_JOURNAL = /\.(sqlite|db)-(wal|shm|journal)$/;

const MOST_NAMED = 5;

function isWatched(recipe: GuardRecipe, folder: string, name: string): boolean {
  const entry = entryAt(join(folder, name));
  return matchesAny(recipe.configuration, name) || (entry !== undefined && !entry.isFile() && !entry.isDirectory());
}

/** Undefined unless the text is a valid settings file, of which only a part matters. */
function riskyDigest({ settingsFiles = [] }: GuardRecipe, path: string, text: string): string | undefined {
  const file = settingsFiles.find((it) => inRealFolder(it.path) === path);
  const settings = file?.format.parse(text);
  return settings && file?.risky && digestOf(file.risky(settings), sha256);
}

function entryOf(recipe: GuardRecipe, path: string): Entry {
  const state = stateOf(path);
  const text = entryAt(path)?.isFile() ? tryReadText(path) : undefined;
  return { identity: identityOf(path), state, riskyDigest: text && riskyDigest(recipe, path, text) };
}

/** An entry that has appeared since the covers were chosen has none, so it counts as new. */
export function takeFolderBaseline(recipe: GuardRecipe, folder: string, covered: readonly string[]): FolderBaseline {
  const needsNoCover = (name: string): boolean =>
    matchesAny(recipe.signIn?.folder?.uncovered, name) || entryAt(join(folder, name))?.isSymbolicLink() === true;
  const names = listFolder(folder).filter((name) => covered.includes(name) || needsNoCover(name));
  const entries = names.map((name) => {
    const path = join(folder, name);
    return [name, isWatched(recipe, folder, name) ? entryOf(recipe, path) : { identity: identityOf(path) }];
  });
  return Object.fromEntries(entries);
}

/** For the watchdog. Settings can hold secrets, so only what a link says is stored. */
export function withoutContents(baseline: FolderBaseline): FolderBaseline {
  const entries = Object.entries(baseline).map(([name, { state, ...rest }]) => [
    name,
    { ...rest, state: state && { ...state, content: state.isLink ? state.content : undefined } },
  ]);
  return Object.fromEntries(entries);
}

/** bubblewrap makes an empty read-only file to mount on, if the one to be covered has just gone. It would be in the way. */
export function removeMountPoints(folder: string, baseline: FolderBaseline): void {
  for (const [name, { identity }] of Object.entries(baseline)) {
    const path = join(folder, name);
    const entry = entryAt(path);
    const isMountPoint = entry?.isFile() && entry.size === 0 && (entry.mode & 0o222) === 0;
    if (isMountPoint && identityOf(path) !== identity) rmSync(path, { force: true });
  }
}

function hasRiskyChange(recipe: GuardRecipe, path: string, before: Entry | undefined): boolean {
  // While it is the same file, its cover has stayed.
  if (before?.identity && before.identity === identityOf(path)) return false;
  const after = entryOf(recipe, path);
  if (before && before.state?.signature === after.state?.signature) return false;
  return !after.riskyDigest || after.riskyDigest !== (before ? before.riskyDigest : riskyDigest(recipe, path, ""));
}

/** The agent makes such entries outside too, so they stay. */
function reportOtherNewEntries(
  places: AgentPlaces,
  recipe: GuardRecipe,
  folder: string,
  baseline: FolderBaseline,
): void {
  const isExpected = (name: string): boolean =>
    Object.hasOwn(baseline, name) || matchesAny(recipe.signIn?.folder?.uncovered, name) || DATABASE_JOURNAL.test(name);
  const shown = listFolder(folder)
    .filter((name) => !isExpected(name) && !isWatched(recipe, folder, name))
    .map((name) => tilde(hostOf(places), join(folder, name)));
  if (shown.length > 0)
    say(
      `${listOf(shown, MOST_NAMED)} appeared during the launch. Review that unless ${places.agent} also ran outside.`,
    );
}

export function checkRealFolder(
  places: AgentPlaces,
  recipe: GuardRecipe,
  folder: string,
  baseline: FolderBaseline,
): void {
  removeMountPoints(folder, baseline);
  reportOtherNewEntries(places, recipe, folder, baseline);
  const setAside = new SetAside(places);
  const wasLink = (name: string): boolean => baseline[name]?.state?.isLink === true;
  for (const name of new Set([...listFolder(folder), ...Object.keys(baseline).filter(wasLink)])) {
    const path = join(folder, name);
    const before = Object.hasOwn(baseline, name) ? baseline[name] : undefined;
    if (!(wasLink(name) || isWatched(recipe, folder, name)) || !hasRiskyChange(recipe, path, before)) continue;
    const shown = tilde(hostOf(places), path);
    const earlier = before?.state?.content === undefined ? undefined : before.state;
    // Only a save outside can have uncovered these, and they start no program.
    const isLikelyUsers = name.endsWith(".md") || recipe.selfUpdated?.test(path);
    if (before?.state && !wasLink(name) && !entryAt(path)?.isSymbolicLink() && (!earlier || isLikelyUsers)) {
      say(`review ${shown} unless you changed it yourself: it was replaced during the launch.`);
      continue;
    }
    const entry = entryAt(path);
    const hasCopy = entry?.isFile() || entry?.isDirectory() || entry?.isSymbolicLink();
    const copy = setAside.replace(path, earlier);
    const outcome = earlier ? "so the earlier version is back" : "so it was set aside";
    say(
      `warning: ${shown} ${before ? "changed" : "appeared"} during the launch and could run outside it, ${outcome}.`,
      hasCopy ? `If you trust it, restore it with: cp -PR ${shellWord(copy)} ${shellWord(path)}` : undefined,
    );
  }
}
