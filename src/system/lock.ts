// A lock between processes. One call both takes it and says by whom.
import { rmSync, unlinkSync } from "node:fs";
import { dirname } from "node:path";
import { errorCode, UserError } from "../base/errors";
import { makePrivateFolder } from "./files";
import { HARD_LINK, type Holder, SYMBOLIC_LINK, UNNAMED } from "./lock-entry";
import { isGone, isInSameNamespace, isStopped, ownName, pidOf } from "./lock-owner";
import { sleepSync } from "./terminal";

/** A stopped holder is stuck once its lock is this old. Those who come later give up at once. */
const STOPPED_MS = 3000;
/** The same for any other holder, which on a busy machine may only be waiting for its turn. */
const SLOW_MS = 20_000;
/** The limit for a lock that keeps changing hands. */
const LONGEST_WAIT_MS = 60_000;
const SHORTEST_WAIT_MS = 100;
const QUICK_ATTEMPTS = 8;

const isWindows = process.platform === "win32";
const entry = isWindows ? HARD_LINK : SYMBOLIC_LINK;

/** Windows refuses a name while its last holder is deleting it. */
const isChangingHands = (error: unknown): boolean => isWindows && errorCode(error) === "EPERM";

function create(path: string): boolean {
  try {
    entry.create(path, ownName());
    return true;
  } catch (error) {
    // Only the link has a `dest`. A draft that is refused means a folder that cannot be written.
    if (errorCode(error) === "EEXIST" || (isChangingHands(error) && "dest" in Object(error))) return false;
    if (errorCode(error) !== "ENOENT") throw error;
    makePrivateFolder(dirname(path));
    return create(path);
  }
}

/** Undefined if the lock is free. */
function holderOf(path: string): Holder | undefined {
  try {
    return entry.read(path);
  } catch (error) {
    if (errorCode(error) === "ENOENT" || isChangingHands(error)) return undefined;
    throw error;
  }
}

const isAbandoned = ({ owner, since }: Holder): boolean =>
  owner.startsWith(UNNAMED) ? Date.now() - since > SLOW_MS : isGone(owner, since);

/**
 * Removes the lock of a dead owner. Only the holder of a second lock, named for that owner, may do so: otherwise a
 * slow process could remove the lock that a quicker one has just taken. The second lock is mended the same way.
 */
function evict(path: string, owner: string): boolean {
  const guard = `${dirname(path)}/evict-${owner}`;
  if (!create(guard)) {
    const rival = holderOf(guard);
    if (rival && rival.owner !== owner && isAbandoned(rival)) evict(guard, rival.owner);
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
        isWindows ? "Wait for it, or end it." : "Resume it (fg), or end it.",
      )
    : new UserError(
        `${subject} is locked by a process in another container or on another machine.`,
        `If that process has ended, delete ${path}`,
      );
}

/** Throws what `lock` would if the holder is stuck, and changes nothing. */
export function checkLock(path: string, subject: string): void {
  const holder = holderOf(path);
  if (holder && !isAbandoned(holder) && isStuck(holder)) throw stuckError(path, subject, holder.owner);
}

const backOff = (attempt: number): void => sleepSync(0.5 + Math.random() * Math.min(2 ** attempt, 20));

/** Takes the lock, and says whether a dead holder had to be evicted. `subject` names what it guards, for errors. */
export function lock(path: string, subject: string): boolean {
  const start = Date.now();
  let hasEvicted = false;
  for (let attempt = 0; !create(path); attempt++) {
    const holder = holderOf(path);
    const waited = Date.now() - start;
    if (!holder && waited > LONGEST_WAIT_MS) throw new UserError(`cannot create ${path}.`, "Check its permissions.");
    if (!holder) {
      // A lock that was just released is tried again at once. A name that Windows keeps refusing is not.
      if (attempt > QUICK_ATTEMPTS) backOff(attempt);
      continue;
    }
    if (isAbandoned(holder) && evict(path, holder.owner)) {
      hasEvicted = true;
      continue;
    }
    const isHopeless = waited > SHORTEST_WAIT_MS && attempt > QUICK_ATTEMPTS && isStuck(holder);
    if (isHopeless || waited > LONGEST_WAIT_MS) throw stuckError(path, subject, holder.owner);
    backOff(attempt);
  }
  return hasEvicted;
}

export const unlock = (path: string): void => unlinkSync(path);
