// Questions about absolute, normalised paths of this machine. They are asked very often, so they only compare text.
import { sep } from "node:path";

export const isUnder = (folder: string, path: string): boolean =>
  path.startsWith(folder) && (path.length === folder.length || path[folder.length] === sep || folder.endsWith(sep));

export const isUnderAny = (folders: readonly string[], path: string): boolean =>
  folders.some((folder) => isUnder(folder, path));

/** Nearest first. */
export function pathAndFoldersAbove(path: string): string[] {
  const paths = [path];
  for (let end = path.lastIndexOf(sep); end > 0; end = path.lastIndexOf(sep, end - 1)) paths.push(path.slice(0, end));
  return path === sep ? paths : [...paths, sep];
}

/** Looking up such a path would send the user's Windows login to that host. */
export const isNetworkPath = (path: string): boolean => /^[\\/]{2}/.test(path);
