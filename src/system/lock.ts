// A lock between processes. It is a symbolic link to its holder's name: one call both takes it and says by whom.
import { lstatSync, readlinkSync, rmSync, symlinkSync, unlinkSync } from "node:fs";
import { basename, dirname } from "node:path";
import { errorCode, UserError } from "../base/errors";
import { makePrivateFolder } from "./files";
import { isGone, isInSameNamespace, isStopped, ownName, pidOf } from "./lock-owner";
import { sleepSync } from "./terminal";

/** A stopped holder is stuck once its lock is this old. Those who come later give up at once. */
const STOPPED_MS = 3000;
/** The same for any other holder, which on a busy machine may only be waiting for its turn. */
const SLOW_MS = 20_000;
/** The limit for a lock that keeps changing hands. */
const LONGEST_WAIT_MS = 60_000;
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

interface Holder {
  readonly owner: string;
  readonly since: number;
}

/** Undefined if the lock is free. */
function holderOf(path: string): Holder | undefined {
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

function isStuck({ owner, since }: Holder): boolean {
  const age = Date.now() - since;
  return age > SLOW_MS || (age > STOPPED_MS && isStopped(owner));
}

function stuckError(path: string, subject: string, owner: string): UserError {
  return isInSameNamespace(owner)
    ? new UserError(
        `${subject} is locked by process ${pidOf(owner)}, which is stopped or very slow.`,
        "Resume it (fg), or end it.",
      )
    : new UserError(
        `${subject} is locked by a process in another container or on another machine.`,
        `If that process has ended, delete ${path}`,
      );
}

/** Throws what `lock` would if the holder is stuck, and changes nothing. */
export function checkLock(path: string, subject: string): void {
  const holder = holderOf(path);
  if (holder && !isGone(holder.owner, holder.since) && isStuck(holder)) throw stuckError(path, subject, holder.owner);
}

/** Takes the lock, and says whether a dead holder had to be evicted. `subject` names what it guards, for errors. */
export function lock(path: string, subject: string): boolean {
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
    const isHopeless = waited > SHORTEST_WAIT_MS && attempt > 8 && isStuck(holder);
    if (isHopeless || waited > LONGEST_WAIT_MS) throw stuckError(path, subject, holder.owner);
    sleepSync(0.5 + Math.random() * Math.min(2 ** attempt, 20));
  }
  return hasEvicted;
}

export const unlock = (path: string): void => unlinkSync(path);
