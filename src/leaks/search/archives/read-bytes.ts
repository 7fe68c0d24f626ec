import { isZeros } from "../zeros";
import type { Chunks } from "./byte-reader";

/** Several times what a tar's parser reads ahead, with the longest headers that it allows. */
const MOST_BYTES = 2 ** 25;

/** The bytes that a parser was given and has not yet accounted for, by their offsets in the stream. */
export class ReadBytes {
  #chunks: { readonly start: number; readonly bytes: Buffer }[] = [];
  #from = 0;

  async *record(chunks: Chunks): AsyncGenerator<Buffer> {
    let start = 0;
    for await (const bytes of chunks) {
      // Any number of zeros may follow an archive's end.
      if (!isZeros(bytes)) this.#chunks.push({ start, bytes });
      start += bytes.length;
      this.#chunks = this.#chunks.filter((it) => it.start + it.bytes.length > this.#from);
      if (this.#chunks.reduce((sum, it) => sum + it.bytes.length, 0) > MOST_BYTES) throw new Error("too many headers");
      yield bytes;
    }
  }

  /** They need not have been read yet. */
  skip(length: number): void {
    this.#from += length;
  }

  /** Runs of zeros may be left out. */
  takeUntil(end = Number.POSITIVE_INFINITY): Buffer[] {
    const from = this.#from;
    this.#from = end;
    return this.#chunks
      .filter(({ start, bytes }) => start < end && start + bytes.length > from)
      .map(({ start, bytes }) => bytes.subarray(Math.max(from - start, 0), end - start))
      .filter((bytes) => !isZeros(bytes));
  }
}
