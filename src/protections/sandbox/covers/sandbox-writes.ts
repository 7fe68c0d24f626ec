// Tells when the command cannot have written a file. Linux counts each process's writes.
import { readFileSync, readlinkSync, statfsSync } from "node:fs";
import { orUndefined } from "../../../base/errors";
import { entryAt, listFolder } from "../../../system/files";

const SAMPLE_MS = 100;
/** A file's times lag behind the process's clock by up to this. */
const CLOCK_LAG_MS = 10;
const MOST_SPANS = 10_000;
const MOST_ATTEMPTS = 4;
/** ext4, XFS and Btrfs count the bytes that go to files. Elsewhere every write must count, a terminal's too. */
const COUNTING_FILE_SYSTEMS = [0xef53, 0x58465342, 0x9123683e];

const read = (path: string): string => orUndefined(() => readFileSync(path, "latin1")) ?? "";

const namespaceOf = (pid: string): string | undefined => orUndefined(() => readlinkSync(`/proc/${pid}/ns/pid`));

const childrenOf = (pid: string): string[] =>
  listFolder(`/proc/${pid}/task`).flatMap((task) => read(`/proc/${pid}/task/${task}/children`).match(/\d+/g) ?? []);

/** It includes the children that have ended. NaN if it cannot be read, so that it never looks like an idle process's. */
const writesOf = (pid: string, counter: RegExp): number => Number(counter.exec(read(`/proc/${pid}/io`))?.[1]);

function totalWrites(counter: RegExp): number {
  const own = namespaceOf("self");
  const [outside, inside]: [string[], string[]] = [["self"], []];
  for (const pid of outside)
    for (const child of childrenOf(pid)) ((namespaceOf(child) ?? own) === own ? outside : inside).push(child);
  for (const pid of inside) inside.push(...childrenOf(pid));
  return inside.length === 0 ? Number.NaN : inside.reduce((sum, pid) => sum + writesOf(pid, counter), 0);
}

/** Grows when a process of the sandbox writes a new file in `folder`. NaN, which equals nothing, if that is not known. */
export function sandboxWrites(folder: string): number {
  const type = orUndefined(() => statfsSync(folder).type) ?? 0;
  const counter = COUNTING_FILE_SYSTEMS.includes(type) ? /^write_bytes: (\d+)/m : /^syscw: (\d+)/m;
  // A process that ends meanwhile hands its count to a parent that has been read already, so all are read again.
  let writes = Number.NaN;
  for (let attempt = 0; attempt < MOST_ATTEMPTS && Number.isNaN(writes); attempt++) writes = totalWrites(counter);
  return writes;
}

/** The spans of time in which the sandbox wrote no file. */
export class IdleTimes {
  readonly #spans: { from: number; to: number; writes: number }[] = [];
  /** A count from before every change that is yet to be reported by a watch. */
  settledWrites = Number.NaN;
  #interval: NodeJS.Timeout | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(readonly project: string) {}

  start(): void {
    this.#interval = setInterval(() => this.#sample(), SAMPLE_MS).unref();
  }

  stop = (): void => clearInterval(this.#interval);

  #sample(): void {
    const [startedAt, writes, last] = [Date.now(), sandboxWrites(this.project), this.#spans.at(-1)];
    setImmediate(() => (this.settledWrites = writes));
    if (last?.writes === writes) {
      last.to = startedAt;
      return;
    }
    if (last && last.to < last.from) this.#spans.pop();
    if (this.#spans.length === MOST_SPANS) this.#spans.shift();
    this.#spans.push({ from: Date.now() + 1, to: startedAt, writes });
  }

  /** Samples round a change, which makes the spans exact where it matters. */
  noteChange(): void {
    if (this.#timer) return;
    this.#sample();
    this.#timer = setTimeout(() => {
      this.#timer = undefined;
      this.#sample();
    }, 2 * CLOCK_LAG_MS).unref();
  }

  /** Whether the file was made, and got its content, while the sandbox wrote nothing. */
  isFromOutside(path: string): boolean {
    const entry = entryAt(path);
    if (!entry?.isFile() || entry.size === 0) return false;
    this.#sample();
    return this.#spans.some(({ from, to }) => from <= entry.birthtimeMs && entry.ctimeMs + CLOCK_LAG_MS <= to);
  }
}
