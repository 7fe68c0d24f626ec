// The agent's output. It is read once, since a process that the agent left behind can still write to its file.

import { randomUUID } from "node:crypto";
import { appendFileSync, fstatSync, openSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { stripVTControlCharacters } from "node:util";
import type { Host } from "../base/host";
import type { LeakSearch } from "../leaks/leak-search";
import { Filler } from "../leaks/scrub/filler";
import { chunksOf } from "../leaks/search/file-search";
import { MIB } from "../system/files";
import { write } from "../system/terminal";
import { replaceFile, temporaryFile } from "./files";

const MOST_KEPT_MIB = 64;
const SHORTEST_REPLACED = 4;

export class AgentLog {
  /** Where the agent writes. */
  readonly file: string;
  readonly #fd: number;
  #start: Buffer = Buffer.alloc(0);
  #isWhole = true;

  constructor(private readonly host: Host) {
    this.file = temporaryFile(host, "output");
    replaceFile(this.file, "");
    // Opened now, since the agent could put another file at that path.
    this.#fd = openSync(this.file, "r");
  }

  /** Searches all of it, and keeps its start. Gives the path of a copy that is as safe to publish as that start. */
  async search(search: LeakSearch, resolved: readonly string[]): Promise<string> {
    const copy = temporaryFile(this.host, "agent.log");
    const { size } = fstatSync(this.#fd);
    const kept: Buffer[] = [];
    function* copying(chunks: Iterable<Buffer>): Generator<Buffer> {
      for (const chunk of chunks) {
        appendFileSync(copy, chunk);
        if (kept.length < MOST_KEPT_MIB) kept.push(chunk);
        yield chunk;
      }
    }
    replaceFile(copy, "");
    await search.searchStream(
      "the agent's output",
      copying(chunksOf(this.#fd, 0, size, () => Buffer.allocUnsafe(MIB))),
    );
    rmSync(dirname(this.file), { recursive: true, force: true });
    this.#start = Buffer.concat(kept);
    this.#isWhole = size === this.#start.length;
    // A token that is known only by its shape fails no job, and nor does a secret that is too short to search for.
    // Neither may be published.
    const weak = resolved.filter((value) => value.length >= SHORTEST_REPLACED && this.#start.includes(value));
    const hidden = [...search.found, ...weak.map((value) => ({ variables: [], files: [], texts: [value], words: [] }))];
    if (hidden.length === 0) return copy;
    // A colour code inside a secret would hide it from the filler.
    const plain = Buffer.from(stripVTControlCharacters(this.#start.toString()));
    this.#start = new Filler(hidden).apply(plain) ?? plain;
    replaceFile(copy, this.#start);
    return copy;
  }

  print(): void {
    // Between these two lines GitHub's runner obeys no workflow command.
    const token = this.host.env.get("GITHUB_ACTIONS") && randomUUID();
    if (token) write(1, `::stop-commands::${token}\n`);
    write(1, this.#start);
    if (token) write(1, `\n::${token}::\n`);
    if (!this.#isWhole) write(1, `\nenvgate: only the first ${MOST_KEPT_MIB} MiB of the agent's output are shown.\n`);
  }
}
