import { ESCAPE } from "../../policy/matcher/log-noise";
import { CHUNK } from "../../policy/matcher/window";
import { DeltaSearch } from "./deltas";
import type { Searcher } from "./searcher";
import { isZeros } from "./zeros";

export const MOST_LINES = 5;
const LONGEST_COLOUR = 64;

/** Where to cut a full buffer so that no time stamp, colour code or event is split. */
function cutOf(bytes: Buffer): number {
  const afterLine = bytes.lastIndexOf("\n") + 1;
  if (afterLine > 0) return afterLine;
  const from = bytes.length - LONGEST_COLOUR;
  const code = Math.max(bytes.indexOf(ESCAPE, from), bytes.indexOf("\\u001", from));
  return code < 0 ? bytes.length : code;
}

/** Searches one unpacked file at a time, in whole lines however its bytes arrive. */
export class TextSearch {
  readonly #buffer = Buffer.allocUnsafe(CHUNK);
  readonly #deltas: DeltaSearch;
  #length = 0;
  #lines = new Map<string, Set<number>>();

  constructor(private readonly searcher: Searcher) {
    this.#deltas = new DeltaSearch(searcher.another());
  }

  push(chunk: Buffer): void {
    // The search ignores NUL, and sparse files and decompression bombs hold little else.
    const bytes = isZeros(chunk) ? chunk.subarray(0, 4) : chunk;
    for (let done = 0; done < bytes.length; ) {
      const copied = bytes.copy(this.#buffer, this.#length, done);
      done += copied;
      this.#length += copied;
      if (this.#length === CHUNK) this.#search(cutOf(this.#buffer));
    }
  }

  /** Ends the file. Gives each variable's first lines, and one more if there are others. */
  end(): Map<string, Set<number>> {
    if (this.#length > 0) this.#search(this.#length);
    const lines = this.#lines;
    this.#lines = new Map();
    this.searcher.startStream();
    this.#deltas.startStream();
    return lines;
  }

  #found = (variable: string, line: number): void => {
    const lines = this.#lines.get(variable) ?? new Set();
    if (lines.size <= MOST_LINES) this.#lines.set(variable, lines.add(line));
  };

  #search(length: number): void {
    const bytes = this.searcher.searchNext((into) => this.#buffer.copy(into, 0, 0, length), this.#found);
    this.#deltas.search(bytes, (offset) => this.searcher.lineInChunk(offset), this.#found);
    this.#buffer.copyWithin(0, length, this.#length);
    this.#length -= length;
  }
}
