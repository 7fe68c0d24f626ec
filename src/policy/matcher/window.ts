export const CHUNK = 2 ** 20;

/** The latest chunk of a stream, after enough of what came before for a match to span the two. */
export class Window {
  readonly bytes: Buffer;
  readonly view: DataView;
  length = 0;
  /** Where each line of the latest chunk starts in `bytes`, but for its first. */
  readonly lineStarts: Uint32Array;
  lineCount = 0;
  #firstLine = 1;
  #keptLines: number[] = [];

  constructor(
    readonly overlap: number,
    chunk = CHUNK,
  ) {
    this.lineStarts = new Uint32Array(chunk);
    this.bytes = Buffer.alloc(overlap + chunk);
    this.view = new DataView(this.bytes.buffer, this.bytes.byteOffset, this.bytes.length);
  }

  reset(): void {
    this.length = 0;
    this.lineCount = 0;
    this.#firstLine = 1;
    this.#keptLines = [];
  }

  content(): Buffer {
    return this.bytes.subarray(0, this.length);
  }

  /** Makes room for the next chunk. */
  slide(): void {
    const from = Math.max(0, this.length - this.overlap);
    this.#keptLines = Array.from({ length: this.length - from }, (_, index) => this.lineAt(from + index));
    this.bytes.copyWithin(0, from, this.length);
    this.length -= from;
    this.#firstLine += this.lineCount;
    this.lineCount = 0;
  }

  /** As much of a line as the latest chunk has. */
  bytesOfLine(line: number): Buffer {
    const index = line - this.#firstLine;
    if (index < 0) return this.bytes.subarray(0, 0);
    const end = index < this.lineCount ? this.lineStarts[index] : this.length;
    return this.bytes.subarray(this.lineStarts[index - 1] ?? this.#keptLines.length, end);
  }

  lineAt(offset: number): number {
    let [low, high] = [0, this.lineCount];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.lineStarts[middle] ?? 0) <= offset) low = middle + 1;
      else high = middle;
    }
    return this.#keptLines[offset] ?? this.#firstLine + low;
  }
}
