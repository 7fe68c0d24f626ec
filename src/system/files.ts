import {
  accessSync,
  closeSync,
  constants,
  fstatSync,
  fsyncSync,
  lstatSync,
  mkdirSync,
  openSync,
  readSync,
  realpathSync,
  renameSync,
  rmSync,
  type Stats,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";
import { errorCode, orUndefined, toUserError, UserError } from "../base/errors";
import { pathBytes, pathFromBytes } from "./path-bytes";
import { decodeText } from "./text";
import { entriesOf } from "./walk";

export const MIB = 2 ** 20;

export const statOf = (path: string): Stats | undefined =>
  orUndefined(() => statSync(pathBytes(path), { throwIfNoEntry: false }));

/** As `statOf`, but of a link itself. */
export const entryAt = (path: string): Stats | undefined =>
  orUndefined(() => lstatSync(pathBytes(path), { throwIfNoEntry: false }));

/** Differs whenever the file has been written or replaced. */
export const stampOf = (stats: Stats | undefined): string => `${stats?.ino} ${stats?.size} ${stats?.ctimeMs}`;

/** The same for all names of one file. */
export const inodeOf = ({ dev, ino }: Stats): string => `${dev} ${ino}`;

export const realPathOf = (path: string): string | undefined =>
  orUndefined(() => pathFromBytes(realpathSync.native(pathBytes(path), "buffer")));

/** `mode` is one of `constants`, such as `W_OK`. */
export function canAccess(path: string, mode: number): boolean {
  try {
    accessSync(path, mode);
    return true;
  } catch {
    return false;
  }
}

/** One for all reads, since a search reads thousands of small files. */
const chunk = Buffer.allocUnsafe(65_536);

function readUpTo(fd: number, limit: number): Buffer {
  const chunks: Buffer[] = [];
  for (let total = 0; total <= limit; ) {
    const length = readSync(fd, chunk);
    if (length === 0) break;
    chunks.push(Buffer.from(chunk.subarray(0, length)));
    total += length;
  }
  return Buffer.concat(chunks);
}

/**
 * A file's bytes, or undefined if there is none. A pipe is read only if `allowPipe`, as for `--config <(…)`:
 * one that was merely found in a project would hang the launch.
 */
export function readBytes(path: string, { limit = MIB, allowPipe = false } = {}): Buffer | undefined {
  if (!allowPipe && isMissing(path)) return undefined;
  let fd: number | undefined;
  try {
    fd = openSync(pathBytes(path), allowPipe ? "r" : constants.O_RDONLY | constants.O_NONBLOCK);
    const stats = fstatSync(fd);
    if (stats.isDirectory() || !(allowPipe || stats.isFile())) {
      throw new UserError(`${path} is not a regular file.`, "Name a file, or move this out of the way.");
    }
    const bytes = stats.size > limit ? undefined : readUpTo(fd, limit);
    if (bytes && bytes.length <= limit) return bytes;
    throw new UserError(`${path} is over the limit of ${limit / MIB} MiB.`, "Check that it is the file you meant.");
  } catch (error) {
    if (errorCode(error) === "ENOENT" && !isMissing(path))
      throw new UserError(`${path} is a link to nothing.`, "Mend it or remove it.");
    if (["ENOENT", "ENOTDIR"].includes(errorCode(error))) return undefined;
    throw toUserError(error, `cannot read ${path}`, "Check its permissions.");
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
}

/** Asking first is much quicker than catching the error of a failed open. */
export function isMissing(path: string): boolean {
  try {
    return lstatSync(pathBytes(path), { throwIfNoEntry: false }) === undefined;
  } catch (error) {
    return errorCode(error) === "ENOTDIR";
  }
}

/** For other programs' files, where one that cannot be read is as good as none. */
export const tryReadBytes = (path: string, limit = 32 * MIB): Buffer | undefined =>
  orUndefined(() => readBytes(path, { limit }));

export function tryReadText(path: string, limit?: number): string | undefined {
  const bytes = tryReadBytes(path, limit);
  return bytes && decodeText(bytes);
}

/** The first bytes of a regular file, or those at `from`; none if it cannot be read. */
export function readHead(path: string, length: number, from = 0): Buffer {
  const head = Buffer.alloc(length);
  let fd: number | undefined;
  try {
    fd = openSync(pathBytes(path), constants.O_RDONLY | constants.O_NONBLOCK);
    return head.subarray(0, readSync(fd, head, 0, length, from));
  } catch {
    return head.subarray(0, 0);
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
}

/** A folder's entries in order; none if it cannot be listed. */
export function listFolder(path: string): string[] {
  const entries = statOf(path) && entriesOf(path);
  return (entries ?? []).map(({ name }) => name).sort();
}

export const makePrivateFolder = (path: string): void => void mkdirSync(path, { recursive: true, mode: 0o700 });

/** Readers see the old content or the new, never a part. */
export function writeAtomically(path: string, content: string | Buffer, mode = 0o600): void {
  const draft = `${path}.${process.pid}-${Math.random().toString(36).slice(2)}.tmp`;
  try {
    makePrivateFolder(dirname(path));
    writeFileSync(draft, content, { mode, flag: "wx" });
    renameSync(draft, path);
  } catch (error) {
    if (statOf(draft)) rmSync(draft);
    throw toUserError(error, `cannot write ${path}`, "Check its folder's permissions and free space.");
  }
}

/** Flushes a file, or a folder's list of names. */
export function syncPath(path: string): void {
  // Windows cannot open a folder, nor flush what is open only for reading.
  if (process.platform === "win32") return;
  const fd = openSync(path, "r");
  try {
    fsyncSync(fd);
  } finally {
    closeSync(fd);
  }
}
