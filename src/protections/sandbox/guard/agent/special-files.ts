// The folders of conversations are the real ones. Outside the guard, the agent would read or write through a link that
// was planted there, and hang on a pipe. So a new link there becomes a pending change, and a new pipe is removed.
import { chmodSync, unlinkSync } from "node:fs";
import { join } from "node:path";
import { orUndefined } from "../../../../base/errors";
import { tilde } from "../../../../base/host";
import { entryAt } from "../../../../system/files";
import { warn } from "../../../../system/messages";
import { walk } from "../../../../system/walk";
import { type Change, linkTextAt } from "../../pending/change";
import { PendingStore } from "../../pending/store";
import { countPending } from "../../pending/summary";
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

/** The agent may have taken away the owner's rights to a folder. */
function makeAccessible(folder: string): void {
  const mode = entryAt(folder)?.mode ?? 0o700;
  if ((mode & 0o700) !== 0o700) orUndefined(() => chmodSync(folder, mode | 0o700));
}

export function removeSpecialFiles(places: AgentPlaces, folders: readonly string[], before: SpecialFiles): void {
  const shown = (path: string): string => tilde(hostOf(places), path);
  const { paths, unlisted: unchecked } = search(folders, makeAccessible);
  const links: Change[] = [];
  for (const path of paths.filter((it) => before[it] !== stampOf(it))) {
    try {
      const target = entryAt(path)?.isSymbolicLink() ? linkTextAt(path) : undefined;
      unlinkSync(path);
      if (target === undefined) warn(`${shown(path)} is a new pipe or socket, so it was removed.`);
      else links.push({ path, kind: "link", target, real: { kind: "missing" }, canRun: true });
    } catch {
      unchecked.push(path);
    }
  }
  for (const path of unchecked) warn(`cannot check ${shown(path)} for links. Remove it unless it is yours.`);
  countPending(places.project, new PendingStore(places.stateFolder, places.project).add(links));
}
