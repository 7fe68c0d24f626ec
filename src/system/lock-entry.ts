// What a lock is on the disk: an entry that one call creates whole, with its holder's name in it.
import { linkSync, lstatSync, readFileSync, readlinkSync, symlinkSync, unlinkSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { errorCode, orUndefined, UserError } from "../base/errors";

export interface Holder {
  readonly owner: string;
  readonly since: number;
}

/** Each function throws the file system's error: EEXIST if the lock is taken, and ENOENT if it is free. */
export interface LockEntry {
  create(path: string, owner: string): void;
  read(path: string): Holder;
}

const notALock = (path: string): UserError => new UserError(`${path} is not a lock that envgate made.`, "Delete it.");

export const SYMBOLIC_LINK: LockEntry = {
  create: (path, owner) => symlinkSync(owner, path),
  read(path) {
    try {
      // In this order, a lock that changes hands in between seems younger, never older.
      return { owner: basename(readlinkSync(path)), since: lstatSync(path).mtimeMs };
    } catch (error) {
      throw errorCode(error) === "EINVAL" ? notALock(path) : error;
    }
  },
};

/** Starts the owner of a lock that has lost the name in it. */
export const UNNAMED = "unnamed-";

const OWNER = /^\w+$/;
/** What a power cut leaves of a file whose content had not reached the disk. */
const BLANK = /^\0*$/;

const unnamedSince = (since: number): Holder => ({ owner: UNNAMED + Math.round(since), since });

let draftCount = 0;

/** For Windows, where a symbolic link needs a privilege: a hard link to a file that holds the name. */
export const HARD_LINK: LockEntry = {
  create(path, owner) {
    // A new name each time, since Windows refuses one whose deletion is pending.
    const draft = `${path}.${owner}.${++draftCount}.tmp`;
    writeFileSync(draft, owner);
    try {
      linkSync(draft, path);
    } finally {
      // A virus scanner may have it open. The caller must still learn whether it holds the lock.
      orUndefined(() => unlinkSync(draft));
    }
  },
  read(path) {
    const stats = lstatSync(path);
    if (!stats.isFile()) throw notALock(path);
    const owner = readFileSync(path, "latin1");
    if (BLANK.test(owner)) return unnamedSince(stats.mtimeMs);
    if (!OWNER.test(owner)) throw notALock(path);
    return { owner, since: lstatSync(path).mtimeMs };
  },
};
