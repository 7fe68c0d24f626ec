// Every launch comes through here. The usual case is a few calls; recover.ts and rotate.ts have the rest.

import { closeSync, existsSync, fsyncSync, openSync, readSync } from "node:fs";
import { syncPath } from "../../system/files";
import { lock, unlock } from "../../system/lock";
import { brokenLogError, knownBreak } from "./break";
import { readHead } from "./head";
import { breakFile, headFile, LOG_NAME, lockFile } from "./layout";
import { LONGEST_LINE, type LogEvent, NEWLINE, verifiedHash } from "./record";
import { recordBreak, recover, startLog } from "./recover";
import { prune, rotate } from "./rotate";
import { openActive, unwritableError, type Writer, writeRecord } from "./writer";

export interface Limits {
  readonly rotateBytes: number;
  /** How long a rotated file is kept. */
  readonly keepMs: number;
}

const LIMITS: Limits = { rotateBytes: 100_000_000, keepMs: 30 * 24 * 3_600_000 };

/** The folder whose names this process has flushed. A head that is merely behind needs no flushing. */
let flushedFolder: string | undefined;

/** Whether the file ends with exactly the record that the head names. */
function isTailIntact({ fd, head }: Writer): boolean {
  const length = head.end - head.offset;
  if (length === 0 || length > LONGEST_LINE) return false;
  // Asking for one byte more shows whether anything follows.
  const tail = Buffer.allocUnsafe(length + 1);
  if (readSync(fd, tail, 0, length + 1, head.offset) !== length || tail[length - 1] !== NEWLINE) return false;
  return verifiedHash(tail.subarray(0, length - 1)) === head.hash;
}

function withWriter(folder: string, use: (writer: Writer) => void): void {
  if (existsSync(breakFile(folder))) throw brokenLogError(knownBreak(folder) ?? "its cause was not kept");
  const headFd = existsSync(headFile(folder)) ? openSync(headFile(folder), "r+") : startLog(folder);
  let writer: Writer | undefined;
  try {
    const head = readHead(headFd);
    if (!head) throw recordBreak(folder, "its head file is damaged");
    writer = { folder, headFd, fd: openActive(folder), head, position: head.end };
    use(writer);
  } finally {
    closeSync(headFd);
    if (writer) closeSync(writer.fd);
  }
}

/** Adds a record to the chain, or throws a UserError. With `durable` it is on the disk when this returns. */
export function appendEvent(folder: string, event: LogEvent, durable: boolean, limits = LIMITS): void {
  try {
    const hasEvicted = lock(lockFile(folder), LOG_NAME);
    try {
      withWriter(folder, (writer) => {
        if (hasEvicted || !isTailIntact(writer)) recover(writer, hasEvicted);
        if (writer.head.due > 0 && writer.head.due <= Date.now()) prune(writer, limits.keepMs);
        if (writer.position >= limits.rotateBytes) rotate(writer, limits.keepMs);
        writeRecord(writer, event, durable);
        if (!durable || flushedFolder === folder) return;
        fsyncSync(writer.headFd);
        syncPath(folder);
        flushedFolder = folder;
      });
    } finally {
      unlock(lockFile(folder));
    }
  } catch (error) {
    throw unwritableError(folder, error);
  }
}
