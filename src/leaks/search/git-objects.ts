// Reads a repository through git's plumbing, which runs no filter, hook, pager or signature program.
import { basename, dirname, join } from "node:path";
import type { Host } from "../../base/host";
import { statOf } from "../../system/files";
import { NO_FETCH, SAFE_OPTIONS } from "../../system/git";
import { helperEnv } from "../../system/helper-env";
import { findProgram } from "../../system/program";
import { startProcess } from "../../system/spawn";
import { ByteReader, type Chunks } from "./archives/byte-reader";

/** With these, git's memory does not grow with the size of a pack. */
const SETTINGS = [
  "core.packedGitWindowSize=8m",
  "core.packedGitLimit=32m",
  "core.deltaBaseCacheLimit=32m",
  "core.bigFileThreshold=8m",
].flatMap((setting) => ["-c", setting]);

const LONGEST_SILENCE_MS = 60_000;
const EVERY_OBJECT = ["cat-file", "--batch-all-objects", "--unordered", "--buffer"];

export interface GitObject {
  readonly id: string;
  readonly type: string;
  readonly size: number;
  readonly content: Chunks;
}

/** A commit put the object `id` at `path`. */
export interface Change {
  readonly commit: string;
  readonly id: string;
  readonly path: string;
}

/** The git directory whose `objects` folder this is. Bare repositories and submodules count too. */
export function gitDirectoryOf(folder: string): string | undefined {
  const parent = dirname(folder);
  const isObjects = basename(folder) === "objects" && statOf(join(parent, "HEAD")) && statOf(join(parent, "refs"));
  return isObjects ? parent : undefined;
}

/** The git directory that lists this file's objects. Git does not see a pack that has no index. */
export function gitDirectoryHolding(file: string): string | undefined {
  const isLoose = /[\\/][\da-f]{2}[\\/]([\da-f]{38}|[\da-f]{62})$/.test(file);
  const isPack = /[\\/]pack[\\/][^\\/]+\.pack$/.test(file) && statOf(file.replace(/pack$/, "idx"));
  return isLoose || isPack ? gitDirectoryOf(dirname(dirname(file))) : undefined;
}

async function readUntil(reader: ByteReader, separator: string): Promise<string | undefined> {
  for (let length = 1; ; ) {
    const bytes = await reader.peek(length);
    const end = bytes.indexOf(separator);
    if (end >= 0) return (await reader.read(end + 1)).toString("utf8", 0, end);
    if (bytes.length < length) return undefined;
    length = bytes.length + 1;
  }
}

export class GitObjects {
  readonly #program: string | undefined;

  constructor(
    private readonly host: Host,
    private readonly directory: string,
  ) {
    this.#program = findProgram("git", host);
  }

  get hasGit(): boolean {
    return this.#program !== undefined;
  }

  /** Throws at the end if git failed or complained, as it does of a damaged pack while it exits with 0. */
  async *#output(args: readonly string[], input: AsyncIterable<string> | string[] = []): AsyncGenerator<Buffer> {
    const options = ["--git-dir", this.directory, "--no-replace-objects", ...SAFE_OPTIONS, ...SETTINGS];
    const env = helperEnv(this.host, "allowlist", NO_FETCH);
    const child = startProcess({ program: this.#program ?? "", argv: ["git", ...options, ...args], env }, "pipe");
    let hasComplained = false;
    child.stderr?.on("data", (text) => {
      hasComplained ||= /^(error|fatal)|index|pack/m.test(String(text));
    });
    const exit = new Promise((resolve) => child.on("error", resolve).on("close", resolve));
    if (child.stdin) process.getBuiltinModule("node:stream").pipeline(input, child.stdin, () => {});
    const timer = setTimeout(() => child.kill("SIGKILL"), LONGEST_SILENCE_MS);
    try {
      for await (const chunk of child.stdout ?? []) {
        yield chunk;
        timer.refresh();
      }
      if ((await exit) !== 0 || hasComplained) throw new Error("git failed");
    } finally {
      clearTimeout(timer);
      child.kill("SIGKILL");
    }
  }

  async *#reading<Item>(output: AsyncGenerator<Buffer>, read: (reader: ByteReader) => AsyncIterable<Item>) {
    try {
      yield* read(new ByteReader(output));
    } finally {
      await output.return(undefined);
    }
  }

  /** Unreachable ones too. Throws after the last one if any is damaged. */
  all(): AsyncIterable<GitObject> {
    return this.#objects(this.#output([...EVERY_OBJECT, "--batch"]));
  }

  /** In the order given. Throws after the last one if any is missing. */
  some(ids: readonly string[]): AsyncIterable<GitObject> {
    const lines = ids.map((id) => `${id}\n`);
    return this.#objects(this.#output(["cat-file", "--buffer", "--batch"], lines));
  }

  #objects(output: AsyncGenerator<Buffer>): AsyncIterable<GitObject> {
    return this.#reading(output, async function* (reader) {
      let isOneMissing = false;
      for (let line = await readUntil(reader, "\n"); line; line = await readUntil(reader, "\n")) {
        const [id = "", type = "", size] = line.split(" ");
        isOneMissing ||= size === undefined;
        if (size === undefined) continue;
        const content = new ByteReader(reader.chunks(Number(size)));
        yield { id, type, size: Number(size), content: content.chunks() };
        for await (const _ of content.chunks());
        await reader.read(1);
      }
      if (isOneMissing) throw new Error("an object is damaged");
    });
  }

  #commitLines(): AsyncIterable<string> {
    return this.#reading(this.#output([...EVERY_OBJECT, "--batch-check"]), async function* (reader) {
      for (let line = await readUntil(reader, "\n"); line; line = await readUntil(reader, "\n")) {
        const [id, type] = line.split(" ");
        if (type === "commit") yield `${id}\n`;
      }
    });
  }

  /** What each commit added or changed. For a merge, that is what none of its parents has. */
  changes(): AsyncIterable<Change> {
    const args = "diff-tree --stdin -r -c --root --raw -z --no-abbrev --no-renames --no-ext-diff --no-textconv";
    return this.#reading(this.#output(args.split(" "), this.#commitLines()), async function* (reader) {
      let commit = "";
      for (let field = await readUntil(reader, "\0"); field; field = await readUntil(reader, "\0")) {
        if (!field.startsWith(":")) {
          commit = field;
          continue;
        }
        const [id = "", status] = field.split(" ").slice(-2);
        const path = (await readUntil(reader, "\0")) ?? "";
        if (status !== "D") yield { commit, id, path };
      }
    });
  }
}
