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
  /** 1 for an entry that stands for several needles. Those are looked up by their bytes, as Latin-1. */
  readonly #isShared: Uint8Array;
  readonly #byBytes = new Map<string, Set<Needle<Owner>>>();

  constructor(needles: readonly Needle<Owner>[]) {
    const indexed = needles.filter(({ bytes }) => bytes.length >= SHORTEST_INDEXED);
    this.#needles = needles;
    this.#short = needles.filter(({ bytes }) => bytes.length > 0 && bytes.length < SHORTEST_INDEXED);
    this.longest = needles.reduce((most, { bytes }) => Math.max(most, bytes.length), 0);
    this.#stride = indexed.reduce((least, { bytes }) => Math.min(least, bytes.length - GRAM + 1), LONGEST_STRIDE);
    this.#indexed = indexed;
    this.#index = new GramIndex(indexed.length * this.#stride);
    this.#isShared = new Uint8Array(indexed.length * this.#stride);
    for (let entry = 0; entry < this.#isShared.length; entry++) this.#add(entry);
  }

  #needleOf(entry: number): Needle<Owner> {
    return this.#indexed[Math.floor(entry / this.#stride)] as Needle<Owner>;
  }

  /** Needles that would lie at the same place share an entry, so that thousands with one ending cost one look-up. */
  #add(entry: number): void {
    const index = this.#index;
    const needle = this.#needleOf(entry);
    const { length } = needle.bytes;
    const back = entry % this.#stride;
    const slot = slotOf(needle.bytes.readInt32LE(length - GRAM - back));
    let other = index.first(slot);
    while (other !== NO_ENTRY && (other % this.#stride !== back || this.#needleOf(other).bytes.length !== length))
      other = index.next(other);
    if (other === NO_ENTRY) {
      index.add(slot, entry);
      return;
    }
    index.markUsed(slot);
    this.#isShared[other] = 1;
    for (const it of [this.#needleOf(other), needle]) {
      const key = it.bytes.toString("latin1");
      this.#byBytes.set(key, (this.#byBytes.get(key) ?? new Set<Needle<Owner>>()).add(it));
    }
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
        const { bytes, owner } = this.#needleOf(entry);
        const end = at + GRAM + (entry % stride);
        const start = end - bytes.length;
        if (start < 0 || end > length) continue;
        if (this.#isShared[entry]) {
          for (const it of this.#byBytes.get(text.toString("latin1", start, end)) ?? []) found(it.owner, start, end);
        } else if (text[start] === bytes[0] && text[end - 1] === bytes.at(-1) && bytes.compare(text, start, end) === 0)
          found(owner, start, end);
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
