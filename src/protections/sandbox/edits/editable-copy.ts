// Keeps one real file and its writable, redacted copy in step during a launch.
import { chmodSync, closeSync, constants, openSync, readlinkSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { errorCode, orUndefined, UserError } from "../../../base/errors";
import { shellWord } from "../../../base/quote";
import { redactFile } from "../../../credentials/content";
import { LARGEST_FILE } from "../../../credentials/file";
import { canAccess, entryAt, listFolder, tryReadBytes, writeAtomically } from "../../../system/files";
import { sha256 } from "../../../system/hash";
import { pathBytes, pathFromBytes } from "../../../system/path-bytes";
import { decodeVerbatim, encodeVerbatim } from "../../../system/text";
import { overwrite, overwriteWithBackup } from "./in-place";
import { mergeEdits } from "./merge";
import type { Redaction } from "./withheld";

export interface CopiedFile extends Redaction {
  readonly path: string;
  readonly copy: string;
}

const { O_NOFOLLOW, O_NONBLOCK, O_RDONLY, O_RDWR } = constants;
const NOTHING: Buffer = Buffer.alloc(0);

const read = (path: string): Buffer | undefined => tryReadBytes(path, LARGEST_FILE);

class CannotMerge extends Error {}

export class EditableCopy {
  readonly #folderInode: number | undefined;
  /** Where versions of this file are saved, and the start of the names of this launch's. */
  readonly #saved: string;
  /** Both files when the copy was last made. Each merge starts there, so a half-written copy leaves no trace. */
  #origin: { copy: Buffer; real: Buffer };
  /** Both files after the last merge. */
  #last: { copy: Buffer; real: Buffer };
  #problems: readonly string[] = [];
  /** Counts the times that the copy was made again, each of which keeps its own unapplied version. */
  #round = 0;
  readonly #reports: string[] = [];

  constructor(
    public file: CopiedFile,
    stateFolder: string,
    launchId: string,
  ) {
    this.#folderInode = entryAt(dirname(file.path))?.ino;
    this.#saved = join(stateFolder, "edits", "v1", sha256(file.path).slice(0, 16), launchId);
    this.#origin = { copy: read(file.copy) ?? NOTHING, real: read(file.path) ?? NOTHING };
    this.#last = this.#origin;
  }

  /** The real file's content before writes that never finished. */
  backups(): string[] {
    const folder = dirname(this.#saved);
    return listFolder(folder).flatMap((name) => (name.endsWith(".before") ? join(folder, name) : []));
  }

  get #unapplied(): string {
    return `${this.#saved}-${this.#round}.edited`;
  }

  /** The agent can put a link or another folder on the way, and this process is not confined. */
  #withRealFile<Result>(flags: number, use: (fd: number) => Result): Result {
    const { path } = this.file;
    const fd = openSync(pathBytes(path), flags | O_NOFOLLOW | O_NONBLOCK);
    try {
      const opened = pathFromBytes(readlinkSync(`/proc/self/fd/${fd}`, "buffer"));
      if (opened !== path || entryAt(dirname(path))?.ino !== this.#folderInode) throw new CannotMerge("it was moved");
      return use(fd);
    } finally {
      closeSync(fd);
    }
  }

  #readReal(): Buffer {
    const bytes = this.#withRealFile(O_RDONLY, (fd) => read(`/proc/self/fd/${fd}`));
    if (!bytes) throw new CannotMerge("it cannot be read");
    return bytes;
  }

  #writeReal(content: Buffer, expected: Buffer): void {
    this.#withRealFile(O_RDWR, (fd) => {
      if (!read(`/proc/self/fd/${fd}`)?.equals(expected)) throw new CannotMerge("it was changed at the same moment");
      overwriteWithBackup(fd, content, expected, `${this.#saved}.before`);
    });
  }

  #record(problems: readonly string[], edited: Buffer | undefined): void {
    this.#problems = problems;
    if (problems.length > 0 && edited) writeAtomically(this.#unapplied, edited);
    else rmSync(this.#unapplied, { force: true });
  }

  /** The agent's version may be overwritten from here on, so what was not applied of it is final. */
  #endRound(): void {
    const saved = entryAt(this.#unapplied) ? ` The agent's version: cat ${shellWord(this.#unapplied)}` : "";
    if (this.#problems.length > 0) this.#reports.push(`${this.#problems.join("; ")}.${saved}`);
    this.#problems = [];
    this.#round++;
  }

  #refresh(edited: Buffer, real: Buffer): void {
    const { readAs, keep, copy } = this.file;
    const redacted = redactFile(readAs, decodeVerbatim(real), keep);
    this.#origin = { copy: edited, real };
    if (redacted === undefined || !read(copy)?.equals(edited) || !canAccess(copy, constants.W_OK)) return;
    const fresh = encodeVerbatim(real, redacted);
    const fd = openSync(copy, O_RDWR);
    try {
      overwrite(fd, fresh);
    } finally {
      closeSync(fd);
    }
    this.#origin = { copy: fresh, real };
    this.#last = this.#origin;
  }

  #merge(edited: Buffer, isFinal: boolean): void {
    const current = this.#readReal();
    // A program that saves a file empties it first.
    if (!isFinal && (edited.length === 0 || current.length === 0)) return;
    const userChanged = !current.equals(this.#last.real);
    if (userChanged) this.#endRound();
    const from = userChanged ? { copy: this.#last.copy, real: current } : this.#origin;
    const { content, problems } = mergeEdits(this.file, { base: from.copy, edited, current: from.real });
    if (!content.equals(current)) this.#writeReal(content, current);
    this.#last = { copy: edited, real: content };
    if (userChanged) this.#refresh(edited, content);
    this.#record(problems, edited);
    if (userChanged) this.#endRound();
  }

  /** It never throws: what fails is tried again at the next change, and reported at the end. */
  sync(isFinal = false): void {
    const { copy } = this.file;
    let edited: Buffer | undefined;
    try {
      if (!canAccess(copy, constants.R_OK)) chmodSync(copy, 0o600);
      edited = read(copy);
      if (!edited) throw new CannotMerge("the copy is over 16 MiB");
      if (!isFinal || !edited.equals(this.#last.copy)) this.#merge(edited, isFinal);
    } catch (error) {
      if (edited?.equals(this.#last.copy)) return;
      const cause = error instanceof CannotMerge || error instanceof UserError ? error.message : errorCode(error);
      try {
        this.#record([`the last edit was not applied (${cause})`], edited);
      } catch {
        this.#problems = [...this.#problems, "it could not be saved elsewhere either"];
      }
    }
  }

  /** Changes the keys whose secrets the copy has, once its edits are in the real file. False if it is as before. */
  keep(names: readonly string[]): boolean {
    const { readAs, keep, copy } = this.file;
    if (String(keep) === String(names)) return true;
    this.sync(true);
    const real = orUndefined(() => this.#readReal());
    // A file that is gone has no key to give, but its copy may hold one to take back.
    if (!real && keep.every((name) => names.includes(name))) return true;
    const source = real ?? this.#last.real;
    const [before, after] = [keep, names].map((keys) => redactFile(readAs, decodeVerbatim(source), keys));
    const edited = read(copy);
    if (after === undefined || !edited) return before === after;
    this.file = { ...this.file, keep: names };
    if (before === after) return true;
    this.#endRound();
    const { mode } = statSync(copy);
    chmodSync(copy, 0o600);
    this.#refresh(edited, source);
    chmodSync(copy, mode);
    if (this.#origin.copy !== edited) return true;
    this.file = { ...this.file, keep };
    return false;
  }

  /** Merges for the last time, and gives a line for each version that was not applied in full. */
  finish(): readonly string[] {
    this.sync(true);
    this.#endRound();
    return this.#reports;
  }
}
