// Reads and writes single files where the agent can put a link on the way, at any moment. No link is followed.
import {
  chmodSync,
  closeSync,
  constants,
  fstatSync,
  lstatSync,
  openSync,
  readlinkSync,
  renameSync,
  rmSync,
  symlinkSync,
  unlinkSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname } from "node:path";
import { orUndefined } from "../../../base/errors";
import { entryAt, MIB, tryReadBytes } from "../../../system/files";
import { sha256 } from "../../../system/hash";
import { pathBytes } from "../../../system/path-bytes";
import { randomHex } from "../../../system/random";
import { overwrite } from "../edits/in-place";
import { type MadeEntry, openPath } from "../holder/open-path";

const LARGEST_FILE = 8 * MIB;
const OWNERS_RIGHTS = 0o700;
const { O_NOFOLLOW, O_NONBLOCK, O_RDONLY, O_RDWR } = constants;

export interface FileState {
  /** Equal for two states that are the same. */
  readonly signature: string;
  readonly mode: number;
  readonly isLink: boolean;
  /** The file's bytes as Latin-1, or what the link says. Undefined if they could not be read or kept. */
  readonly content: string | undefined;
  /** The content has its secrets replaced, so it cannot be put back. */
  readonly isRedacted?: boolean;
}

export function stateWith({ mode, isLink }: Pick<FileState, "mode" | "isLink">, content: string): FileState {
  const kind = isLink ? "link" : mode & 0o100 ? "program" : "file";
  return { signature: `${kind} ${sha256(content)}`, mode, isLink, content };
}

export const bytesOf = (state: FileState | undefined): Buffer => Buffer.from(state?.content ?? "", "latin1");

export const isSame = (a: FileState | undefined, b: FileState | undefined): boolean => a?.signature === b?.signature;

/** Gives `use` a name for the path that stays in the same folder, whatever is renamed meanwhile. */
function inFolderOf<Result>(path: string, use: (name: string) => Result, makesFolders = false): Result {
  const made: MadeEntry[] = [];
  const folder = openPath("/", dirname(path), makesFolders ? { isFolder: true, made } : undefined);
  try {
    if (!fstatSync(folder).isDirectory()) throw Object.assign(new Error(), { code: "ENOTDIR" });
    return use(`/proc/self/fd/${folder}/${basename(path)}`);
  } finally {
    for (const fd of [folder, ...made.map((it) => it.folder)]) closeSync(fd);
  }
}

function withFile<Result>(name: string, flags: number, use: (fd: number) => Result): Result {
  const fd = openSync(pathBytes(name), flags | O_NOFOLLOW | O_NONBLOCK);
  try {
    return use(fd);
  } finally {
    closeSync(fd);
  }
}

/** Undefined for a folder, where there is nothing, or where a link is on the way. */
export function stateOf(path: string): FileState | undefined {
  function read(name: string): FileState | undefined {
    const entry = entryAt(name);
    if (!entry || entry.isDirectory()) return undefined;
    const kind = { mode: entry.mode & 0o777, isLink: entry.isSymbolicLink() };
    const bytes = kind.isLink
      ? readlinkSync(pathBytes(name), "buffer")
      : orUndefined(() => withFile(name, O_RDONLY, (fd) => tryReadBytes(`/proc/self/fd/${fd}`, LARGEST_FILE)));
    if (bytes) return stateWith(kind, bytes.toString("latin1"));
    return { ...kind, signature: `unread ${entry.ino} ${entry.ctimeMs}`, content: undefined };
  }
  return entryAt(path) && orUndefined(() => inFolderOf(path, read));
}

/** Undefined if the file system does not tell a file from a later one with the same inode. */
export function identityOf(path: string): string | undefined {
  const entry = orUndefined(() => lstatSync(pathBytes(path), { bigint: true, throwIfNoEntry: false }));
  return entry?.birthtimeNs ? `${entry.ino} ${entry.birthtimeNs}` : undefined;
}

/** Replaces what is at `path` in one step, or removes it. */
export function replaceFile(path: string, state: FileState | undefined): void {
  function replace(name: string, state: FileState): void {
    const draft = `${dirname(name)}/.envgate-${randomHex(4)}.sample`;
    try {
      if (state.isLink) symlinkSync(bytesOf(state), draft);
      else writeFileSync(draft, bytesOf(state), { mode: state.mode, flag: "wx" });
      renameSync(draft, pathBytes(name));
    } finally {
      rmSync(draft, { force: true });
    }
  }
  if (state) inFolderOf(path, (name) => replace(name, state), true);
  else if (entryAt(path)) inFolderOf(path, (name) => unlinkSync(pathBytes(name)));
}

/** For a file that is mounted, or has a mount on it, which a rename would drop. */
export const rewriteFile = (path: string, content: Buffer): void =>
  inFolderOf(path, (name) => withFile(name, O_RDWR, (fd) => overwrite(fd, content)));

/** Runs `change` under git's lock on a configuration file. False if the lock is taken. */
export function withGitLock(path: string, change: () => void): boolean {
  return inFolderOf(`${path}.lock`, (lock) => {
    if (entryAt(lock)) return false;
    writeFileSync(pathBytes(lock), "", { flag: "wx" });
    try {
      change();
      return true;
    } finally {
      rmSync(pathBytes(lock), { force: true });
    }
  });
}

/** The agent may have taken away the owner's rights to a file or folder. Returns whether it gave any back. */
export function unlock(path: string): boolean {
  const entry = entryAt(path);
  const rights = entry?.isDirectory() ? OWNERS_RIGHTS : 0o400;
  if (!entry || (entry.mode & rights) === rights) return false;
  orUndefined(() => {
    const fd = openPath("/", path);
    orUndefined(() => chmodSync(`/proc/self/fd/${fd}`, entry.mode | rights));
    closeSync(fd);
  });
  return entryAt(path)?.mode !== entry.mode;
}
