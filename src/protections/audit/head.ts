// A chain cannot show that its ends were cut, so a small file remembers both.
// It is written after the log: a crash can leave it behind, but never ahead.
import { readSync, writeSync } from "node:fs";
import { strictJson } from "../../base/data";
import { NO_HASH } from "./record";

/** Where a record is. */
export interface Place {
  readonly seq: number;
  readonly hash: string;
  /** The first record of its file. */
  readonly file: number;
  readonly offset: number;
  readonly end: number;
}

export interface Head extends Place {
  /** The oldest record that has not been pruned, and the hash before it. */
  readonly first: number;
  readonly base: string;
  /** When a rotated file next expires, in milliseconds since 1970; 0 if there is none. */
  readonly due: number;
}

export const EMPTY_HEAD: Head = { seq: 0, hash: NO_HASH, file: 1, offset: 0, end: 0, first: 1, base: NO_HASH, due: 0 };

/** One sector, overwritten in place by one call, so that it is never half written. */
const HEAD_BYTES = 512;

export const headText = (head: Head): string => `${JSON.stringify(head).padEnd(HEAD_BYTES - 1)}\n`;

export const writeHead = (fd: number, head: Head): void => void writeSync(fd, headText(head), 0);

/** Undefined if it is damaged. */
export function readHead(fd: number): Head | undefined {
  const bytes = Buffer.allocUnsafe(HEAD_BYTES);
  const length = readSync(fd, bytes, 0, HEAD_BYTES, 0);
  const { seq, hash, file, offset, end, first, base, due } = Object(strictJson(bytes.toString("utf8", 0, length)));
  const isValid =
    [seq, file, offset, end, first, due].every((it) => Number.isSafeInteger(it) && it >= 0) &&
    offset <= end &&
    typeof hash === "string" &&
    typeof base === "string";
  return isValid ? { seq, hash, file, offset, end, first, base, due } : undefined;
}
