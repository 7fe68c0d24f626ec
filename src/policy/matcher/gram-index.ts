const SLOT_BITS = 20;

/** The top bits of a multiplicative hash. */
export const slotOf = (gram: number): number => Math.imul(gram, 0x9e3779b1) >>> (32 - SLOT_BITS);

export const NO_ENTRY = -1;

/** Lists numbered entries by a slot. It is made of typed arrays, since there can be millions of entries. */
export class GramIndex {
  /** A bit for each slot, so that the common miss stays in the processor's cache. */
  readonly isUsed = new Int32Array(2 ** SLOT_BITS / 32);
  readonly #first: Int32Array;
  readonly #next: Int32Array;

  constructor(entries: number) {
    this.#first = new Int32Array(2 ** Math.min(SLOT_BITS, 32 - Math.clz32(entries))).fill(NO_ENTRY);
    this.#next = new Int32Array(entries);
  }

  markUsed(slot: number): void {
    this.isUsed[slot >> 5] = (this.isUsed[slot >> 5] as number) | (1 << slot);
  }

  add(slot: number, entry: number): void {
    this.markUsed(slot);
    this.#next[entry] = this.first(slot);
    this.#first[slot & (this.#first.length - 1)] = entry;
  }

  /** The list can also hold entries of other slots. */
  first(slot: number): number {
    return this.#first[slot & (this.#first.length - 1)] as number;
  }

  next(entry: number): number {
    return this.#next[entry] as number;
  }
}
