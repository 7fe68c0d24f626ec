export type Chunks = AsyncIterable<Buffer> | Iterable<Buffer>;

export const NO_BYTES: Buffer = Buffer.alloc(0);

/** Reads a stream forwards, by the chunk or by the byte. */
export class ByteReader {
  readonly #source: AsyncIterator<Buffer> | Iterator<Buffer>;
  #held = NO_BYTES;

  constructor(chunks: Chunks) {
    this.#source = Symbol.asyncIterator in chunks ? chunks[Symbol.asyncIterator]() : chunks[Symbol.iterator]();
  }

  /** The bytes that come next, without consuming them: at least `length`, unless the stream ends first. */
  async peek(length = 1): Promise<Buffer> {
    while (this.#held.length < length) {
      const { done, value } = await this.#source.next();
      if (done) break;
      this.#held = this.#held.length > 0 ? Buffer.concat([this.#held, value]) : value;
    }
    return this.#held;
  }

  /** Consumes bytes that `peek` gave. */
  skip(length: number): void {
    this.#held = this.#held.subarray(length);
  }

  async read(length: number): Promise<Buffer> {
    const bytes = await this.peek(length);
    if (bytes.length < length) throw new Error("the stream ends early");
    this.skip(length);
    return bytes.subarray(0, length);
  }

  /** The next `length` bytes, or all that are left. */
  async *chunks(length = Number.POSITIVE_INFINITY): AsyncGenerator<Buffer> {
    for (let left = length; left > 0; ) {
      const chunk = (await this.peek()).subarray(0, left);
      if (chunk.length === 0 && Number.isFinite(length)) throw new Error("the stream ends early");
      if (chunk.length === 0) return;
      this.skip(chunk.length);
      left -= chunk.length;
      yield chunk;
    }
  }
}
