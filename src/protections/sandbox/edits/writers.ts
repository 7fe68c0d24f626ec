// Tells who changed a file of the project. Linux does not say, but it counts what each process writes, so this compares
// those counts from before the change with those after it. In doubt the change is the user's, which hides the file.
import { readFileSync, readlinkSync, statfsSync } from "node:fs";
import { orUndefined } from "../../../base/errors";
import { isUnderAny } from "../../../base/paths";
import { listFolder } from "../../../system/files";

const SAMPLE_MS = 100;
const SAMPLES_KEPT = 100;
/** Going through all processes costs more, so only one sample in this many does. */
const SAMPLES_PER_LISTING = 20;
/** A file's times lag behind the process's clock. */
const CLOCK_MARGIN_MS = 20;
const TMPFS = 0x01021994;

/** Bytes written anywhere, a terminal included, and bytes of files' pages that became dirty. */
interface Written {
  readonly all: number;
  readonly toDisk: number;
}

interface Sample {
  readonly time: number;
  readonly sandbox: Written;
  readonly outside: ReadonlyMap<string, Written>;
}

const NOTHING: Written = { all: 0, toDisk: 0 };

const read = (path: string): string => orUndefined(() => readFileSync(path, "utf8")) ?? "";
const linkAt = (path: string): string => orUndefined(() => readlinkSync(path)) ?? "";
const processesIn = (proc: string): string[] =>
  listFolder(proc).flatMap((name) => (/^\d+$/.test(name) ? `${proc}/${name}` : []));

/** It includes the children that have ended. */
function writtenBy(folder: string): Written {
  const [, all = 0, toDisk = 0] = /wchar: (\d+).*\nwrite_bytes: (\d+)/s.exec(read(`${folder}/io`)) ?? [];
  return { all: Number(all), toDisk: Number(toDisk) };
}

export class Writers {
  readonly #samples: Sample[] = [];
  readonly #timer = setInterval(() => this.#takeSample(), SAMPLE_MS).unref();
  readonly #isInMemory: boolean;
  #outsiders: string[] = [];
  #count = 0;
  #now: Sample | undefined;

  constructor(
    readonly roots: readonly string[],
    /** The sandbox's first process, once it runs the command. */
    readonly sandboxPid: () => number | undefined,
  ) {
    this.#isInMemory = roots.some((root) => statfsSync(root).type === TMPFS);
    this.#takeSample();
  }

  stop = (): void => clearInterval(this.#timer);

  /** The processes beside envgate that work in the project, or were told to. */
  #listOutsiders(): string[] {
    const namespace = linkAt("/proc/self/ns/pid");
    const isInProject = (folder: string): boolean =>
      [linkAt(`${folder}/cwd`), ...read(`${folder}/cmdline`).split("\0")].some((it) => isUnderAny(this.roots, it));
    return processesIn("/proc").filter(
      (folder) => folder !== `/proc/${process.pid}` && linkAt(`${folder}/ns/pid`) === namespace && isInProject(folder),
    );
  }

  #measure(listsAgain: boolean): Sample {
    const time = Date.now();
    if (listsAgain) this.#outsiders = this.#listOutsiders();
    const pid = this.sandboxPid();
    const inside = pid ? processesIn(`/proc/${pid}/root/proc`).map(writtenBy) : [];
    const sandbox = inside.reduce((a, b) => ({ all: a.all + b.all, toDisk: a.toDisk + b.toDisk }), NOTHING);
    return { time, sandbox, outside: new Map(this.#outsiders.map((folder) => [folder, writtenBy(folder)])) };
  }

  #takeSample(): void {
    this.#samples.push(this.#measure(this.#count++ % SAMPLES_PER_LISTING === 0));
    if (this.#samples.length > SAMPLES_KEPT) this.#samples.shift();
  }

  /** `mayBeDirty` says that the file was written lately, so that a further write need not dirty a page. */
  isAgents(changedAt: number, mayBeDirty: boolean): boolean {
    const before = this.#samples.findLast(({ time }) => time < changedAt - CLOCK_MARGIN_MS) ?? this.#samples[0];
    // A build changes thousands of files at once.
    if (!this.#now || this.#now.time < changedAt + CLOCK_MARGIN_MS) this.#now = this.#measure(this.#isListingDue());
    const now = this.#now;
    const usesAll = this.#isInMemory || (mayBeDirty && now.sandbox.toDisk === before?.sandbox.toDisk);
    const wrote = (from = NOTHING, to = NOTHING): boolean => to.all > from.all && (usesAll || to.toDisk > from.toDisk);
    const wroteOutside = [...now.outside].some(([folder, written]) => wrote(before?.outside.get(folder), written));
    return wrote(before?.sandbox, now.sandbox) && !wroteOutside;
  }

  #isListingDue = (): boolean => Date.now() - (this.#now?.time ?? 0) > SAMPLE_MS;
}
