// Opens a path one name at a time, since the agent can put a link anywhere on the way, at any moment.
import { closeSync, constants, fstatSync, mkdirSync, openSync, rmdirSync, unlinkSync, writeFileSync } from "node:fs";
import { errorCode, orUndefined } from "../../../base/errors";
import { entryAt } from "../../../system/files";
import { pathBytes } from "../../../system/path-bytes";

/** Node has no name for it. */
const O_PATH = 0o10000000;

/** An entry that was made to be mounted on. It keeps its folder open. */
export interface MadeEntry {
  readonly folder: number;
  readonly name: string;
}

const inFolder = (folder: number, name: string): string => `/proc/self/fd/${folder}/${name}`;

export interface Making {
  readonly isFolder: boolean;
  readonly made: MadeEntry[];
}

function makeIfMissing(folder: number, name: string, { isFolder, made }: Making): void {
  const path = inFolder(folder, name);
  if (entryAt(path)) return;
  try {
    if (isFolder) mkdirSync(pathBytes(path));
    else writeFileSync(pathBytes(path), "", { flag: "wx" });
    made.push({ folder: openSync(inFolder(folder, "."), O_PATH), name });
  } catch (error) {
    if (errorCode(error) !== "EEXIST") throw error;
  }
}

/** A descriptor of the entry itself, even if it is a link. With `making`, what is missing is made. */
export function openPath(root: string, path: string, making?: Making): number {
  const names = path.split("/").filter((name) => name !== "");
  let current = openSync(root, O_PATH);
  for (const [index, name] of names.entries()) {
    const folder = current;
    try {
      if (name === ".." || fstatSync(folder).isSymbolicLink())
        throw Object.assign(new Error(), { code: "a link is on the way" });
      if (making) makeIfMissing(folder, name, { ...making, isFolder: making.isFolder || index < names.length - 1 });
      current = openSync(pathBytes(inFolder(folder, name)), O_PATH | constants.O_NOFOLLOW);
    } finally {
      closeSync(folder);
    }
  }
  return current;
}

/** Empties the list, and removes those entries that are still empty. */
export function removeMade(made: MadeEntry[]): void {
  for (const { folder, name } of made.splice(0).reverse()) {
    const path = inFolder(folder, name);
    const entry = entryAt(path);
    if (entry?.isDirectory()) orUndefined(() => rmdirSync(pathBytes(path)));
    else if (entry?.isFile() && entry.size === 0) orUndefined(() => unlinkSync(pathBytes(path)));
    closeSync(folder);
  }
}
