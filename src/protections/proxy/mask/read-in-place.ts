// Reads a file that a confined agent could swap at any moment. Linux only, as the sandbox is.
import { closeSync, constants, fstatSync, openSync, readSync, type Stats } from "node:fs";
import { basename, dirname } from "node:path";

export const identityOf = (stats: Stats | undefined): string => `${stats?.dev} ${stats?.ino}`;

function withOpen<Result>(path: string, flags: number, use: (fd: number) => Result): Result {
  const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK | flags);
  try {
    return use(fd);
  } finally {
    closeSync(fd);
  }
}

/** Whether `path` is no link, lies in the folder that has this identity, and starts with `bytes`. */
export function holdsInPlace(path: string, folder: string, bytes: Buffer): boolean {
  const content = Buffer.alloc(bytes.length);
  const hasBytes = (fd: number): boolean => content.subarray(0, readSync(fd, content)).equals(bytes);
  // The file is opened through the open folder, so nothing can be swapped between the check and the read.
  const isInFolder = (fd: number): boolean =>
    identityOf(fstatSync(fd)) === folder &&
    withOpen(`/proc/self/fd/${fd}/${basename(path)}`, constants.O_NOFOLLOW, hasBytes);
  try {
    return withOpen(dirname(path), constants.O_DIRECTORY, isInFolder);
  } catch {
    return false;
  }
}
