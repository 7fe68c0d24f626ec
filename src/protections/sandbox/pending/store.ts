// A project's pending changes, in envgate's state folder. An index names them, and each file's content is beside it.
// The content is written first and the index is replaced last, so a crash or a full disk leaves the earlier state.
// Whoever adds changes hands the result to `countPending`. What lands in the home's overlay is added without being asked.
import { constants, copyFileSync, linkSync, renameSync, unlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { asList, parseJson } from "../../../base/data";
import { errorCode, toUserError, UserError } from "../../../base/errors";
import { listOf } from "../../../base/text";
import {
  entryAt,
  listFolder,
  MIB,
  makePrivateFolder,
  readBytes,
  tryReadBytes,
  tryReadText,
} from "../../../system/files";
import { sha256 } from "../../../system/hash";
import { lock, unlock } from "../../../system/lock";
import { warn } from "../../../system/messages";
import { pathBytes } from "../../../system/path-bytes";
import { randomHex } from "../../../system/random";
import { type Change, LARGEST_SHOWN, type PendingChange } from "./change";
import { withoutRealSecrets } from "./secrets";

/** For each project. docs/guard.md states them. */
export const LIMITS = { bytes: 4096 * MIB, changes: 200_000 };

const LARGEST_READ = 256 * MIB;
const MOST_NAMED = 3;

export interface NewChange extends Change {
  /** A file's bytes. They lose the real file's secrets if `base` is given. */
  readonly content?: Buffer | undefined;
  /** Or a regular file that the caller will remove. It is linked into the store, and copied only across file systems. */
  readonly moveFrom?: string | undefined;
  /** The copy that the agent started from, if it was redacted or `keep` is to merge the edits. It needs `content`. */
  readonly base?: Buffer | undefined;
}

export function linkOrCopy(from: string, to: string): void {
  try {
    linkSync(pathBytes(from), pathBytes(to));
  } catch (error) {
    if (!["EXDEV", "EPERM", "EMLINK", "ENOTSUP"].includes(errorCode(error))) throw error;
    copyFileSync(pathBytes(from), pathBytes(to), constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE);
  }
}

function writeContent({ path, content, moveFrom, base }: NewChange, file: string): void {
  if (moveFrom !== undefined) linkOrCopy(moveFrom, file);
  else if (content) writeFileSync(pathBytes(file), base ? withoutRealSecrets(path, content) : content, { mode: 0o600 });
}

const sizeOf = ({ content, moveFrom }: NewChange): number =>
  content?.length ?? (moveFrom === undefined ? 0 : (entryAt(moveFrom)?.size ?? 0));

/** The projects that have any. */
export function projectsWithChanges(stateFolder: string): string[] {
  const parent = join(stateFolder, "pending", "v1");
  const indexes = listFolder(parent).map((name) => parseJson(tryReadText(join(parent, name, "index.json"))));
  return indexes.flatMap(({ project, changes }) => (asList(changes).length > 0 ? String(project) : []));
}

export class PendingStore {
  readonly folder: string;
  #isLocked = false;

  /** `project` is the real path of the project's root: the first of a layout's `roots`. */
  constructor(
    readonly stateFolder: string,
    readonly project: string,
    readonly limits = LIMITS,
  ) {
    this.folder = join(stateFolder, "pending", "v1", sha256(project).slice(0, 24));
  }

  get #index(): string {
    return join(this.folder, "index.json");
  }

  /** No other process changes the store meanwhile. Calls may be nested. */
  locked<Result>(work: () => Result): Result {
    if (this.#isLocked) return work();
    const path = join(this.folder, "lock");
    lock(path, "the list of pending changes");
    this.#isLocked = true;
    try {
      return work();
    } finally {
      this.#isLocked = false;
      unlock(path);
    }
  }

  /** One for each path, a folder before what is in it. */
  list(): PendingChange[] {
    const bytes = readBytes(this.#index, { limit: LARGEST_READ });
    if (!bytes) return [];
    const { version, changes } = parseJson(bytes.toString());
    if (version === 1 && Array.isArray(changes)) return changes;
    throw new UserError(`${this.#index} is damaged.`, `Move ${this.folder} away. The agent's files are in it.`);
  }

  /** Where a file's content is. A running launch may share it, so it is copied out and never moved. */
  fileOf = ({ id }: Pick<PendingChange, "id">): string => `${this.folder}/files/${id}`;

  read = (change: PendingChange): Buffer | undefined => readBytes(this.fileOf(change), { limit: LARGEST_READ });

  readBase = (change: PendingChange): Buffer | undefined =>
    readBytes(`${this.fileOf(change)}.base`, { limit: LARGEST_READ });

  /**
   * Each takes the place of an earlier change to its path. Gives those that are now pending. If it throws, nothing was
   * stored, so the caller must keep its own files.
   */
  add(changes: readonly NewChange[]): PendingChange[] {
    return this.update(changes, []);
  }

  /** A newer change to the same path stays. */
  remove(changes: readonly Pick<PendingChange, "id">[]): void {
    this.update([], changes);
  }

  /** Adds and removes in one step. */
  update(toAdd: readonly NewChange[], toRemove: readonly Pick<PendingChange, "id">[]): PendingChange[] {
    if (toAdd.length + toRemove.length === 0) return [];
    try {
      return this.locked(() => this.#update(toAdd, new Set(toRemove.map(({ id }) => id))));
    } catch (error) {
      const paths = toAdd.map(({ path }) => path);
      const what = paths.length > 0 ? `save the changes to ${listOf(paths, MOST_NAMED)}` : "update the pending changes";
      throw toUserError(error, `cannot ${what}`, `Check the permissions and free space of ${this.folder}.`);
    }
  }

  #update(toAdd: readonly NewChange[], removed: ReadonlySet<string>): PendingChange[] {
    const before = this.list();
    const byPath = new Map(before.filter(({ id }) => !removed.has(id)).map((it) => [it.path, it]));
    let total = [...byPath.values()].reduce((sum, { size }) => sum + size, 0);
    const batch = randomHex(6);
    const added: PendingChange[] = [];
    const overLimit: NewChange[] = [];
    let listed = before;
    makePrivateFolder(join(this.folder, "files"));
    try {
      for (const change of toAdd) {
        const { content: _content, moveFrom: _moveFrom, base, ...described } = change;
        const [size, earlier] = [sizeOf(change), byPath.get(change.path)];
        const newTotal = total + size - (earlier?.size ?? 0);
        if (newTotal > this.limits.bytes || (!earlier && byPath.size >= this.limits.changes)) {
          overLimit.push(change);
          continue;
        }
        const linked = change.moveFrom === undefined ? undefined : tryReadBytes(change.moveFrom, LARGEST_SHOWN);
        const digest = linked && sha256(linked);
        const pending = { ...described, digest, id: `${batch}-${added.length}`, size, hasBase: base && true };
        writeContent(change, this.fileOf(pending));
        if (base) writeContent({ ...change, content: base }, `${this.fileOf(pending)}.base`);
        byPath.set(change.path, pending);
        added.push(pending);
        total = newTotal;
      }
      this.#putBeside(overLimit, join(this.folder, `over-limit-${batch}`));
      const changes = [...byPath.values()].sort((a, b) => (a.path < b.path ? -1 : 1));
      // On a full disk, this makes room for the new index.
      if (toAdd.length === 0) this.#removeUnlisted(changes);
      writeFileSync(`${this.#index}.new`, JSON.stringify({ version: 1, project: this.project, changes }), {
        mode: 0o600,
      });
      renameSync(`${this.#index}.new`, this.#index);
      listed = changes;
    } finally {
      this.#removeUnlisted(listed);
    }
    return added;
  }

  /** The agent may have moved the only copy of a file here, so even what does not fit is not deleted. */
  #putBeside(changes: readonly NewChange[], folder: string): void {
    if (changes.length === 0) return;
    for (const change of changes.filter(({ kind }) => kind === "file")) {
      makePrivateFolder(dirname(folder + change.path));
      writeContent(change, folder + change.path);
    }
    const paths = changes.map(({ path }) => path);
    const limit = `${this.limits.bytes / MIB} MiB or ${this.limits.changes} files`;
    warn(
      `over the limit of ${limit}, so not pending: ${listOf(paths, MOST_NAMED)}. The files are in ${folder}. To make room: envgate keep`,
    );
  }

  /** Saves files that are about to lose their place to another launch's version. */
  copyBeside(changes: readonly PendingChange[]): void {
    if (changes.length === 0) return;
    const folder = join(this.folder, `replaced-${randomHex(6)}`);
    for (const change of changes) {
      makePrivateFolder(dirname(folder + change.path));
      linkOrCopy(this.fileOf(change), folder + change.path);
    }
    const paths = changes.map(({ path }) => path);
    warn(`${listOf(paths, MOST_NAMED)} had another pending version, which is now in ${folder}.`);
  }

  #removeUnlisted(changes: readonly PendingChange[]): void {
    const ids = new Set(changes.map(({ id }) => id));
    for (const id of listFolder(join(this.folder, "files")))
      if (!ids.has(id.replace(/\.base$/, ""))) unlinkSync(this.fileOf({ id }));
  }
}
