// Reading the log's files as lines, in bounded memory and without the lock.
import { closeSync, constants, fstatSync, openSync, readSync } from "node:fs";
import { join } from "node:path";
import { errorCode, UserError } from "../../base/errors";
import { listFolder } from "../../system/files";
import { ACTIVE_NAME, firstRecordIn } from "./layout";
import { LONGEST_LINE, NEWLINE } from "./record";

/** A file as it was when opened. Rotation and pruning cannot take it away, and later records are left out. */
export interface Segment {
  readonly path: string;
  readonly fd: number;
  readonly size: number;
  readonly inode: bigint;
  readonly isActive: boolean;
}

const CHUNK_BYTES = 65_536;

export const unreadableError = (path: string, error: unknown): UserError =>
  new UserError(`cannot read ${path} (${errorCode(error)}).`, "Check its permissions, and those of its folder.");

export function openIfPresent(path: string): number | undefined {
  try {
    return openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  } catch (error) {
    if (errorCode(error) === "ENOENT") return undefined;
    throw unreadableError(path, error);
  }
}

/** Gives `use` the files from the one that starts at record `from`, oldest first. */
export function withSegments<T>(folder: string, from: number, use: (segments: readonly Segment[]) => T): T {
  const opened: number[] = [];
  const open = (name: string): Segment[] => {
    const path = join(folder, name);
    const fd = openIfPresent(path);
    if (fd === undefined) return [];
    opened.push(fd);
    const stats = fstatSync(fd, { bigint: true });
    if (!stats.isFile()) throw new UserError(`${path} is not a regular file.`, "Move it out of the way.");
    return [{ path, fd, size: Number(stats.size), inode: stats.ino, isActive: name === ACTIVE_NAME }];
  };
  try {
    // The active file first: if it is rotated meanwhile, it is then seen twice, and not missed.
    const active = open(ACTIVE_NAME);
    const rotated = listFolder(folder)
      .filter((name) => firstRecordIn(name) >= from)
      .flatMap(open);
    return use([...rotated, ...active.filter(({ inode }) => !rotated.some((it) => it.inode === inode))]);
  } finally {
    for (const fd of opened) closeSync(fd);
  }
}

/**
 * Visits each whole line, without its newline, until `visit` returns false. The bytes are reused afterwards. A line
 * that is too long to be a record comes in pieces. Returns the number of bytes after the last newline.
 */
export function eachLine(
  { fd, size }: Segment,
  from: number,
  visit: (line: Buffer, offset: number) => boolean,
): number {
  let buffer = Buffer.allocUnsafe(CHUNK_BYTES);
  for (let position = from; position < size; ) {
    const chunk = buffer.subarray(0, readSync(fd, buffer, 0, Math.min(buffer.length, size - position), position));
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
      if (!visit(chunk.subarray(start, end), position + start)) return 0;
      start = end + 1;
    }
    if (start > 0) position += start;
    else if (chunk.length < buffer.length) return chunk.length;
    else if (buffer.length < LONGEST_LINE) buffer = Buffer.allocUnsafe(buffer.length * 2);
    else if (visit(chunk, position)) position += chunk.length;
    else return 0;
  }
  return 0;
}
