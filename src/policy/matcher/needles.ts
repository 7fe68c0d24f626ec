import { GramIndex, NO_ENTRY, slotOf } from "./gram-index";

const GRAM = 4;
const LONGEST_STRIDE = 16;
/** A shorter needle would shorten the stride for all the others, so it gets a search of its own. */
const SHORTEST_INDEXED = 6;

export interface Needle<Owner> {
  readonly bytes: Buffer;
  readonly owner: Owner;
}

/**
 * Finds any of many byte strings. Each is indexed by its last few runs of four bytes, so that sampling the text at
 * that stride meets one run of every match. The end is used because tokens and URLs share their beginnings.
 */
export class NeedleSet<Owner> {
  readonly longest: number;
  readonly #needles: readonly Needle<Owner>[];
  readonly #short: readonly Needle<Owner>[];
  readonly #stride: number;
  readonly #indexed: readonly Needle<Owner>[];
  /** An entry is a needle's number times the stride, plus how far from the needle's end the run is. */
  readonly #index: GramIndex;

  constructor(needles: readonly Needle<Owner>[]) {
    const indexed = needles.filter(({ bytes }) => bytes.length >= SHORTEST_INDEXED);
    this.#needles = needles;
    this.#short = needles.filter(({ bytes }) => bytes.length > 0 && bytes.length < SHORTEST_INDEXED);
    this.longest = needles.reduce((most, { bytes }) => Math.max(most, bytes.length), 0);
    this.#stride = indexed.reduce((least, { bytes }) => Math.min(least, bytes.length - GRAM + 1), LONGEST_STRIDE);
    this.#indexed = indexed;
    this.#index = new GramIndex(indexed.length * this.#stride);
    indexed.forEach(({ bytes }, number) => {
      for (let back = 0; back < this.#stride; back++)
        this.#index.add(slotOf(bytes.readInt32LE(bytes.length - GRAM - back)), number * this.#stride + back);
    });
  }

  search(text: Buffer, found: (owner: Owner, start: number, end: number) => void): void {
    const { length } = text;
    const view = new DataView(text.buffer, text.byteOffset, length);
    const stride = this.#stride;
    const index = this.#index;
    const { isUsed } = index;
    for (let at = 0; at + GRAM <= length; at += stride) {
      const slot = slotOf(view.getInt32(at, true));
      if (((isUsed[slot >> 5] as number) & (1 << slot)) === 0) continue;
      for (let entry = index.first(slot); entry !== NO_ENTRY; entry = index.next(entry)) {
        const { bytes, owner } = this.#indexed[Math.floor(entry / stride)] as Needle<Owner>;
        const end = at + GRAM + (entry % stride);
        const start = end - bytes.length;
        if (start < 0 || end > length || text[start] !== bytes[0] || text[end - 1] !== bytes.at(-1)) continue;
        if (bytes.compare(text, start, end) === 0) found(owner, start, end);
      }
    }
    for (const { bytes, owner } of this.#short) {
      for (let at = text.indexOf(bytes); at >= 0; at = text.indexOf(bytes, at + 1)) found(owner, at, at + bytes.length);
    }
  }

  /** Where the longest end of `text` starts that more bytes could complete to a needle. The length if none could. */
  partialMatchStart(text: Buffer): number {
    let earliest = text.length;
    for (const { bytes } of this.#needles) {
      const first = bytes[0] ?? 0;
      let at = text.indexOf(first, Math.max(0, text.length - bytes.length + 1));
      while (at >= 0 && at < earliest && bytes.compare(text, at, text.length, 0, text.length - at) !== 0) {
        at = text.indexOf(first, at + 1);
      }
      if (at >= 0) earliest = Math.min(earliest, at);
    }
    return earliest;
  }
}
