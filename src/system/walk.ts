import { type Dirent, readdirSync } from "node:fs";
import { sep } from "node:path";

/**
 * Visits every entry below `root`, nearest first, and enters a folder if `visit` returns true. No link is followed.
 * Returns the folders that could not be listed.
 */
export function walk(root: string, visit: (entry: Dirent, folder: string) => boolean): string[] {
  const folders = [root];
  const unlisted: string[] = [];
  for (const folder of folders) {
    let entries: Dirent[] = [];
    try {
      entries = readdirSync(folder, { withFileTypes: true });
    } catch {
      unlisted.push(folder);
    }
    for (const entry of entries)
      if (visit(entry, folder) && entry.isDirectory()) folders.push(folder + sep + entry.name);
  }
  return unlisted;
}
