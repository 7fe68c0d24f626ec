// Makes one pending change to the real files.
import {
  chmodSync,
  constants,
  copyFileSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmdirSync,
  rmSync,
  symlinkSync,
  unlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";
import { UserError } from "../../../base/errors";
import { isUnder, pathAndFoldersAbove } from "../../../base/paths";
import { entryAt, listFolder, MIB, readBytes, realPathOf, stampOf, tryReadBytes } from "../../../system/files";
import { pathBytes } from "../../../system/path-bytes";
import { randomHex } from "../../../system/random";
import { hasPlaceholder } from "../edits/withheld";
import { isRealUnchanged, isRewritten, linkTextAt, type PendingChange, REWRITTEN } from "./change";
import { mergeIntoReal } from "./merge";
import type { SetAsideFile } from "./set-aside";
import type { PendingStore } from "./store";

export interface Outcome {
  /** Otherwise it stays pending. */
  readonly isDone: boolean;
  /** Clauses for the user. */
  readonly problems: readonly string[];
}

const LARGEST_MERGED = 32 * MIB;
const DONE: Outcome = { isDone: true, problems: [] };
const refused = (reason: string): Outcome => ({ isDone: false, problems: [reason] });

export const contentFileOf = (store: PendingStore, change: PendingChange | SetAsideFile): string =>
  "setAsideAt" in change ? change.setAsideAt : store.fileOf(change);

/** Why the change cannot be kept as things stand. Edits of a copy are merged, so nothing is in their way. */
export function obstacleTo(change: PendingChange): string | undefined {
  if (change.hasBase) return undefined;
  if (change.isUnseen && entryAt(change.path)) return "your own file there holds what the agent was not shown";
  const isGone = !entryAt(change.path) && (change.kind === "deletion" || change.isUnseen);
  return isGone || isRealUnchanged(change) ? undefined : "you have changed it since";
}

/** Gives `make` a name beside `path`, and then renames that, so that readers see the old entry or the new. */
function replace(path: string, make: (draft: string | Buffer) => void, isStillAsRead: () => boolean): Outcome {
  mkdirSync(pathBytes(dirname(path)), { recursive: true });
  const draft = pathBytes(`${dirname(path)}/.envgate-${randomHex(6)}.tmp`);
  try {
    make(draft);
    if (!isStillAsRead()) return refused("it changed just now");
    if (entryAt(path)?.isDirectory()) rmdirSync(pathBytes(path));
    renameSync(draft, pathBytes(path));
    return DONE;
  } finally {
    rmSync(draft, { force: true });
  }
}

function mergeEditsInto(store: PendingStore, change: PendingChange): Outcome {
  const isLink = entryAt(change.path)?.isSymbolicLink();
  // A dotfile manager's link is followed. One in the project, or a new one, may be the agent's.
  if (isLink && (isUnder(store.project, change.path) || !isRealUnchanged(change)))
    return refused("it has become a link");
  const path = isLink ? realPathOf(change.path) : change.path;
  if (!path) return refused("it is a link to nothing");
  const before = entryAt(path);
  if (!before && change.real.kind !== "missing") return refused("you have removed it since");
  const none = Buffer.alloc(0);
  const current = readBytes(path, { limit: LARGEST_MERGED }) ?? none;
  const versions = { base: store.readBase(change) ?? none, edited: store.read(change) ?? none, current };
  const { content, problems } = mergeIntoReal(change.path, versions);
  if (content.equals(current)) return { isDone: problems.length === 0, problems };
  function write(draft: string | Buffer): void {
    writeFileSync(draft, content, { flag: "wx", mode: 0o600 });
    chmodSync(draft, (before?.mode ?? change.mode ?? 0o600) & 0o777);
  }
  const outcome = replace(path, write, () => stampOf(entryAt(path)) === stampOf(before));
  return outcome.isDone ? { isDone: true, problems } : outcome;
}

function isAlreadyThere(store: PendingStore, change: PendingChange): boolean {
  const { path, kind, target, size, mode = 0 } = change;
  const entry = entryAt(path);
  if (kind === "deletion") return !entry;
  if (kind === "folder") return entry?.isDirectory() === true;
  if (kind === "link") return entry?.isSymbolicLink() === true && linkTextAt(path) === target;
  if (!entry?.isFile() || entry.size !== size || ((entry.mode ^ mode) & 0o777) !== 0) return false;
  const real = tryReadBytes(path);
  return real !== undefined && tryReadBytes(contentFileOf(store, change))?.equals(real) === true;
}

export function applyChange(store: PendingStore, change: PendingChange): Outcome {
  const { path, kind, mode = 0o600 } = change;
  const link = pathAndFoldersAbove(dirname(path)).find((it) => entryAt(it)?.isSymbolicLink());
  if (link) return refused(`${link} is a link now`);
  if (change.hasBase) return mergeEditsInto(store, change);
  // As after a `keep` that was cut short.
  if (isAlreadyThere(store, change)) return DONE;
  const obstacle = obstacleTo(change);
  if (obstacle) return refused(obstacle);
  const entry = entryAt(path);
  if (entry?.isDirectory() && listFolder(path).length > 0)
    return kind === "deletion"
      ? { isDone: true, problems: ["the folder stays, as it is not empty"] }
      : refused("a folder is there");
  const isStillAsRead = (): boolean => stampOf(entryAt(path)) === stampOf(entry);
  if (kind === "link")
    return replace(path, (draft) => symlinkSync(pathBytes(change.target ?? ""), draft), isStillAsRead);
  if (kind === "file") {
    const source = contentFileOf(store, change);
    function copy(draft: string | Buffer): void {
      copyFileSync(pathBytes(source), draft, constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE);
      if (change.digest && isRewritten(change, readFileSync(draft))) throw new UserError(REWRITTEN, "");
      chmodSync(draft, mode & 0o777);
    }
    const outcome = replace(path, copy, isStillAsRead);
    const isCopyOfRedacted = outcome.isDone && hasPlaceholder(tryReadBytes(source, 65_536)?.toString() ?? "");
    return isCopyOfRedacted
      ? { isDone: true, problems: ["it has a placeholder where you must fill in a value"] }
      : outcome;
  }
  if (entry?.isDirectory()) rmdirSync(pathBytes(path));
  else if (entry) unlinkSync(pathBytes(path));
  if (kind === "folder") {
    mkdirSync(pathBytes(dirname(path)), { recursive: true });
    mkdirSync(pathBytes(path), { mode: mode | 0o700 });
  }
  return DONE;
}
