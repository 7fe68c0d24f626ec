const GRAM = 4;
const SLOTS = 2 ** 20;
const LONGEST_STRIDE = 16;

export interface Needle {
  readonly bytes: Buffer;
  readonly variable: string;
}

/** The top 20 bits of a multiplicative hash. */
const slotOf = (gram: number): number => Math.imul(gram, 0x9e3779b1) >>> 12;

/**
 * Finds any of many byte strings. Each is indexed by its last few runs of four bytes, so that sampling the text at
 * that stride meets one run of every match. The end is used because tokens and URLs share their beginnings.
 */
export class NeedleSet {
  readonly longest: number;
  readonly #stride: number;
  /** A bit for each slot, so that it stays in the processor's cache. */
  readonly #isUsed = new Int32Array(SLOTS / 32);
  readonly #byGram = new Map<number, (Needle & { offset: number })[]>();

  constructor(needles: readonly Needle[]) {
    this.longest = needles.reduce((most, { bytes }) => Math.max(most, bytes.length), 0);
    this.#stride = needles.reduce((least, { bytes }) => Math.min(least, bytes.length - GRAM + 1), LONGEST_STRIDE);
    for (const needle of needles) {
      for (let back = 0; back < this.#stride; back++) {
        const offset = needle.bytes.length - GRAM - back;
        const gram = needle.bytes.readInt32LE(offset);
        const sharing = this.#byGram.get(gram) ?? [];
        sharing.push({ ...needle, offset });
        this.#byGram.set(gram, sharing);
        const slot = slotOf(gram);
        this.#isUsed[slot >> 5] = (this.#isUsed[slot >> 5] ?? 0) | (1 << slot);
      }
    }
  }

  search(text: Buffer, length: number, found: (variable: string, start: number) => void): void {
    const view = new DataView(text.buffer, text.byteOffset, length);
    const stride = this.#stride;
    const isUsed = this.#isUsed;
    for (let at = 0; at + GRAM <= length; at += stride) {
      const gram = view.getInt32(at, true);
      const slot = slotOf(gram);
      if (((isUsed[slot >> 5] as number) & (1 << slot)) === 0) continue;
      for (const { bytes, variable, offset } of this.#byGram.get(gram) ?? []) {
        const start = at - offset;
        const end = start + bytes.length;
        if (start < 0 || end > length || text[start] !== bytes[0] || text[end - 1] !== bytes.at(-1)) continue;
        if (bytes.compare(text, start, end) === 0) found(variable, start);
      }
    }
  }
}
