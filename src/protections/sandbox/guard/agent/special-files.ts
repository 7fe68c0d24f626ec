// The folders of conversations are the real ones. Outside the guard, the agent would read or write through a link that
// was planted there, and hang on a pipe. So whatever is new there and is no file or folder is set aside.
import { join } from "node:path";
import { tilde } from "../../../../base/host";
import { shellWord } from "../../../../base/quote";
import { entryAt } from "../../../../system/files";
import { say, warn } from "../../../../system/messages";
import { walk } from "../../../../system/walk";
import { SetAside, unlock } from "../../exit-check/set-aside";
import { type AgentPlaces, hostOf } from "./places";

/** The stamp of each link, pipe and socket, by its path. */
export type SpecialFiles = Readonly<Record<string, string>>;

/** Nothing can set a time of change, so this tells an entry from any later one. */
function stampOf(path: string): string {
  const entry = entryAt(path);
  return `${entry?.ino} ${entry?.ctimeMs}`;
}

function search(folders: readonly string[], beforeListing?: (folder: string) => void) {
  const paths: string[] = [];
  const unlisted = folders.flatMap((folder) => {
    if (!entryAt(folder)?.isDirectory()) return [];
    beforeListing?.(folder);
    return walk(folder, (entry, parent) => {
      if (entry.isDirectory()) beforeListing?.(join(parent, entry.name));
      else if (!entry.isFile()) paths.push(join(parent, entry.name));
      return true;
    });
  });
  return { paths, unlisted };
}

export const findSpecialFiles = (folders: readonly string[]): SpecialFiles =>
  Object.fromEntries(search(folders).paths.map((path) => [path, stampOf(path)]));

export function setAsideSpecialFiles(places: AgentPlaces, folders: readonly string[], before: SpecialFiles): void {
  const shown = (path: string): string => tilde(hostOf(places), path);
  const setAside = new SetAside(places);
  const { paths, unlisted: unchecked } = search(folders, unlock);
  for (const path of paths.filter((it) => before[it] !== stampOf(it))) {
    const isLink = entryAt(path)?.isSymbolicLink();
    // A name that is not valid text cannot be found again.
    const copy = isLink === undefined ? undefined : tryToSetAside(setAside, path);
    if (!copy) unchecked.push(path);
    else if (!isLink) warn(`${shown(path)} is a new pipe or socket, so it was removed.`);
    else
      say(
        `warning: ${shown(path)} is a new link, which the agent would follow outside the guard, so it was set aside.`,
        `If you trust it, restore it with: cp -P ${shellWord(copy)} ${shellWord(path)}`,
      );
  }
  for (const path of unchecked) warn(`cannot check ${shown(path)} for links. Remove it unless it is yours.`);
}

/** One that cannot be moved must not save the rest. */
function tryToSetAside(setAside: SetAside, path: string): string | undefined {
  try {
    return setAside.replace(path, undefined);
  } catch {
    return undefined;
  }
}
