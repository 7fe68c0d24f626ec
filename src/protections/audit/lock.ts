// The lock is a symbolic link to its holder's name: one call both takes it and says by whom.
import { lstatSync, readlinkSync, rmSync, symlinkSync, unlinkSync } from "node:fs";
import { basename, dirname } from "node:path";
import { errorCode, UserError } from "../../base/errors";
import { makePrivateFolder } from "../../system/files";
import { sleepSync } from "../../system/terminal";
import { isGone, isInSameNamespace, ownName, pidOf } from "./owner";

/** A holder is stuck once its lock is this old. Launches that come later give up at once. */
const STUCK_MS = 3000;
/** The limit for a lock that keeps changing hands. */
const LONGEST_WAIT_MS = 15_000;
const SHORTEST_WAIT_MS = 100;

function create(path: string): boolean {
  try {
    // On Windows only a junction needs no privilege. Elsewhere the type is ignored.
    symlinkSync(ownName(), path, "junction");
    return true;
  } catch (error) {
    if (errorCode(error) === "EEXIST") return false;
    if (errorCode(error) !== "ENOENT") throw error;
    makePrivateFolder(dirname(path));
    return create(path);
  }
}

/** Undefined if the lock is free. */
function holderOf(path: string): { owner: string; since: number } | undefined {
  try {
    // In this order, a lock that changes hands in between seems younger, never older.
    return { owner: basename(readlinkSync(path)), since: lstatSync(path).mtimeMs };
  } catch (error) {
    if (errorCode(error) === "EINVAL") throw new UserError(`${path} is not a lock that envgate made.`, "Delete it.");
    if (errorCode(error) === "ENOENT") return undefined;
    throw error;
  }
}

/**
 * Removes the lock of a dead owner. Only the holder of a second lock, named for that owner, may do so: otherwise a
 * slow process could remove the lock that a quicker one has just taken. The second lock is mended the same way.
 */
function evict(path: string, owner: string): boolean {
  const guard = `${dirname(path)}/evict-${owner}`;
  if (!create(guard)) {
    const rival = holderOf(guard);
    if (rival && rival.owner !== owner && isGone(rival.owner, rival.since)) evict(guard, rival.owner);
    return false;
  }
  try {
    if (holderOf(path)?.owner !== owner) return false;
    unlinkSync(path);
    return true;
  } finally {
    rmSync(guard, { force: true });
  }
}

function stuckError(path: string, owner: string): UserError {
  return isInSameNamespace(owner)
    ? new UserError(
        `the audit log is locked by process ${pidOf(owner)}, which is stopped or very slow.`,
        "Resume it (fg), or end it.",
      )
    : new UserError(
        "the audit log is locked by a process in another container or on another machine.",
        `If that process has ended, delete ${path}`,
      );
}

/** Takes the lock, and says whether a dead holder had to be evicted. */
export function lock(path: string): boolean {
  const start = Date.now();
  let hasEvicted = false;
  for (let attempt = 0; !create(path); attempt++) {
    const holder = holderOf(path);
    if (!holder) continue;
    if (isGone(holder.owner, holder.since) && evict(path, holder.owner)) {
      hasEvicted = true;
      continue;
    }
    const waited = Date.now() - start;
    const isStuck = waited > SHORTEST_WAIT_MS && attempt > 8 && Date.now() - holder.since > STUCK_MS;
    if (isStuck || waited > LONGEST_WAIT_MS) throw stuckError(path, holder.owner);
    sleepSync(0.5 + Math.random() * Math.min(2 ** attempt, 20));
  }
  return hasEvicted;
}

export const unlock = (path: string): void => unlinkSync(path);
