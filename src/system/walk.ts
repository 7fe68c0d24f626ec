// The one way in which envgate goes through folders.
import { type Dirent, readdirSync } from "node:fs";
import { sep } from "node:path";
import { pathBytes, pathFromBytes } from "./path-bytes";

export type FolderEntry = Pick<Dirent, "name" | "isFile" | "isDirectory" | "isSymbolicLink">;

/** Undefined if the folder cannot be listed. */
export function entriesOf(folder: string): FolderEntry[] | undefined {
  try {
    const entries = readdirSync(pathBytes(folder), { withFileTypes: true });
    // Listing as bytes is slower, so it is done only where a name did not survive as text.
    if (!entries.some(({ name }) => name.includes("\uFFFD"))) return entries;
    const asBytes = readdirSync(pathBytes(folder), { withFileTypes: true, encoding: "buffer" });
    return asBytes.map((entry) => Object.assign(entry, { name: pathFromBytes(entry.name) }));
  } catch {
    return undefined;
  }
}

/**
 * Visits every entry below `root`, nearest first, and enters a folder if `visit` returns true. No link is followed.
 * Returns the folders that could not be listed.
 */
export function walk(root: string, visit: (entry: FolderEntry, folder: string) => boolean, list = entriesOf): string[] {
  const folders = [root];
  const unlisted: string[] = [];
  for (const folder of folders) {
    const entries = list(folder);
    if (!entries) unlisted.push(folder);
    for (const entry of entries ?? [])
      if (visit(entry, folder) && entry.isDirectory()) folders.push(pathIn(folder, entry.name));
  }
  return unlisted;
}

/** Much quicker than `join`, which counts in a folder of thousands. */
export const pathIn = (folder: string, name: string): string =>
  folder.endsWith(sep) ? folder + name : folder + sep + name;
