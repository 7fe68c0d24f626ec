import { closeSync, constants, fstatSync, openSync, readSync } from "node:fs";
import { dirname } from "node:path";
import { setImmediate } from "node:timers/promises";
import { errorCode } from "../../base/errors";
import { type Host, isWithin } from "../../base/host";
import type { Finding } from "../../report/check";
import { realPathOf } from "../../system/files";
import { isPacked } from "./packed";
import type { Searcher } from "./searcher";
import { type Entry, walk } from "./walk";

const MOST_FINDINGS = 100;
const MOST_LINES = 5;
const PAUSE_EVERY_MS = 100;

/** Counts every finding, and keeps the first few, and the first for each variable. */
export class FindingList {
  readonly kept: Finding[] = [];
  readonly variables = new Set<string>();
  total = 0;

  add(variable: string | undefined, describe: () => Finding): void {
    const isNew = variable !== undefined && !this.variables.has(variable);
    if (isNew) this.variables.add(variable);
    if (++this.total <= MOST_FINDINGS || isNew) this.kept.push(describe());
  }

  list(): Finding[] {
    const rest = this.total - this.kept.length;
    return rest > 0 ? [...this.kept, { message: `and ${rest} more` }] : this.kept;
  }
}

/** One search through files and folders: what it found, and what it could not look into. */
export class FileSearch {
  readonly leaks = new FindingList();
  readonly gaps = new FindingList();
  files = 0;
  bytes = 0;
  #pausedAt = Date.now();

  constructor(
    private readonly host: Host,
    private readonly searcher: Searcher,
    /** The searcher also knows the ignored variables, to keep them out of paths. */
    private readonly wanted: ReadonlySet<string>,
  ) {}

  async search(roots: readonly string[]): Promise<void> {
    const realRoots = roots.flatMap((root) => realPathOf(root) ?? []);
    for (const root of roots) {
      for (const entry of walk(root)) {
        this.#searchName(entry.path.toString(), root);
        await this.#searchEntry(entry, realRoots);
        await this.#letProgressShow();
      }
    }
  }

  #searchName(path: string, root: string): void {
    const variablesIn = (text: string): Set<string> => this.searcher.variablesIn(text.slice(dirname(root).length));
    for (const variable of variablesIn(path)) {
      if (!this.wanted.has(variable) || variablesIn(dirname(path)).has(variable)) continue;
      this.#leak(variable, path, `the value of ${variable} is in this name`);
    }
  }

  async #searchEntry({ path, kind, error }: Entry, realRoots: readonly string[]): Promise<void> {
    if (kind === "file") await this.#searchFile(path);
    if (kind === "special") this.#gap(path, "not searched: it is a pipe, a socket or a device");
    if (kind === "unreadable") this.#gap(path, `not searched: it cannot be read (${error})`);
    if (kind !== "link") return;
    const target = realPathOf(path.toString());
    const isCovered = target !== undefined && realRoots.some((root) => isWithin(this.host, root, target));
    if (!isCovered) this.#gap(path, `not searched: it is a link ${target ? "out of the paths given" : "to nothing"}`);
  }

  async #searchFile(path: Buffer): Promise<void> {
    const linesOf = new Map<string, Set<number>>();
    try {
      await this.#stream(path, (variable, line) => {
        const lines = linesOf.get(variable) ?? new Set();
        if (lines.size <= MOST_LINES && this.wanted.has(variable)) linesOf.set(variable, lines.add(line));
      });
      this.files++;
    } catch (error) {
      this.#gap(path, `not searched: it cannot be read (${errorCode(error)})`);
    }
    for (const [variable, lines] of linesOf) {
      for (const [index, line] of [...lines]
        .sort((a, b) => a - b)
        .slice(0, MOST_LINES)
        .entries()) {
        const more = index === MOST_LINES - 1 && lines.size > MOST_LINES ? ", and on other lines" : "";
        this.#leak(variable, path.toString(), `the value of ${variable} is here${more}`, line);
      }
    }
  }

  async #stream(path: Buffer, found: (variable: string, line: number) => void): Promise<void> {
    // Without O_NONBLOCK, a file that has just been replaced by a pipe would never open.
    const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    try {
      // A log that is still growing must not hold the search for ever. Some virtual files claim to be empty.
      const size = fstatSync(fd).size || Number.POSITIVE_INFINITY;
      this.searcher.startStream();
      for (let done = 0; done < size; ) {
        const chunk = this.searcher.searchNext((into) => readSync(fd, into), found);
        if (chunk.length === 0) return;
        if (done === 0 && isPacked(path.toString(), chunk)) {
          this.#gap(path, "not unpacked: it is an archive or is compressed");
        }
        done += chunk.length;
        this.bytes += chunk.length;
        await this.#letProgressShow();
      }
    } finally {
      closeSync(fd);
    }
  }

  #leak(variable: string, path: string, message: string, line?: number): void {
    this.leaks.add(variable, () => ({ message, variable, file: this.searcher.maskPath(path), line }));
  }

  #gap(path: Buffer, message: string): void {
    this.gaps.add(undefined, () => ({ message, file: this.searcher.maskPath(path.toString()) }));
  }

  /** Synchronous reads are several times quicker for small files, but keep timers and signals waiting. */
  async #letProgressShow(): Promise<void> {
    if (Date.now() - this.#pausedAt < PAUSE_EVERY_MS) return;
    await setImmediate();
    this.#pausedAt = Date.now();
  }
}
