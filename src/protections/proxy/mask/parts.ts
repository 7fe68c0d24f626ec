// Finds long runs of generated secrets, as `cut` or a truncated line leaves them.
import { isGenerated } from "../../../policy/detect/value-shape";
import { GramIndex, NO_ENTRY, slotOf } from "../../../policy/matcher/gram-index";
import type { Match } from "../../../policy/matcher/matcher";

export const SHORTEST_PART = 12;
const GRAM = 8;
/** Sampling the text at this stride meets a whole gram of every part. */
const STRIDE = SHORTEST_PART - GRAM + 1;
const FEWEST_DIFFERENT_BYTES = 6;

/** Many secrets share these: a vendor's prefix, the readable parts of a JWT, and the header of a key. */
const SHARED_START = /^(([a-z]{1,10}\d{0,2}[_-]){1,3}|(eyJ|MI[A-Z]|MC4C|MHcC|b3Bl|LS0t).*)/;

/** A line of a private key can hold the public key, which is also in certificates. So a part must be a whole word. */
const KEY_LINE = /^[A-Za-z\d+/]{64,76}$/;

const isBase64Byte = (byte: number | undefined): boolean =>
  byte !== undefined && /[A-Za-z\d+/]/.test(String.fromCharCode(byte));

function runsOf(text: string): string[] {
  if (text.includes("-----BEGIN")) return [];
  const runs = (text.match(/[\w+/=~!#%*^-]{16,}/g) ?? []).map((run) => run.replace(SHARED_START, ""));
  return runs.filter((run) => run.length > SHORTEST_PART && isGenerated(run.replace(/[!#%*^]/g, "").padEnd(16, "0")));
}

const slotAt = (view: DataView, at: number): number =>
  slotOf(view.getInt32(at, true) ^ Math.imul(view.getInt32(at + 4, true), 31));

const viewOf = (bytes: Buffer): DataView => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

export class PartFinder<Owner extends { readonly text: string }> {
  /** Every run, with a zero after it. An entry of the index is an offset in it. */
  readonly #pool: Buffer;
  readonly #ownerNumbers: Uint32Array;
  readonly #index: GramIndex;

  constructor(readonly owners: readonly Owner[]) {
    const runs = owners.flatMap(({ text }, number) => runsOf(text).map((run) => ({ run, number })));
    this.#pool = Buffer.from(runs.map(({ run }) => `${run}\0`).join(""), "latin1");
    this.#ownerNumbers = new Uint32Array(this.#pool.length);
    this.#index = new GramIndex(this.#pool.length);
    const view = viewOf(this.#pool);
    let start = 0;
    for (const { run, number } of runs) {
      this.#ownerNumbers.fill(number, start, start + run.length);
      for (let at = start; at + GRAM <= start + run.length; at++) this.#add(slotAt(view, at), at);
      start += run.length + 1;
    }
  }

  /** A gram that many secrets share says nothing of any, and would make each search slow. */
  #add(slot: number, entry: number): void {
    let sharing = 0;
    for (let it = this.#index.first(slot); it !== NO_ENTRY; it = this.#index.next(it)) if (++sharing > 16) return;
    this.#index.add(slot, entry);
  }

  find(text: Buffer): Match<Owner>[] {
    const matches: Match<Owner>[] = [];
    const view = viewOf(text);
    const { isUsed } = this.#index;
    for (let at = 0; at + GRAM <= text.length; at += STRIDE) {
      const slot = slotAt(view, at);
      if (((isUsed[slot >> 5] as number) & (1 << slot)) === 0) continue;
      const match = this.#longestAt(text, at, slot);
      if (!match || match.end - match.start < SHORTEST_PART) continue;
      at = Math.max(at, match.end - GRAM);
      if (this.#isTelling(text, match)) matches.push(match);
    }
    return matches;
  }

  #longestAt(text: Buffer, at: number, slot: number): Match<Owner> | undefined {
    const pool = this.#pool;
    let longest: Match<Owner> | undefined;
    for (let entry = this.#index.first(slot); entry !== NO_ENTRY; entry = this.#index.next(entry)) {
      const isSame = (offset: number): boolean => Boolean(text[offset]) && text[offset] === pool[entry + offset - at];
      let [start, end] = [at, at];
      while (isSame(end)) end++;
      if (end - at < GRAM) continue;
      while (isSame(start - 1)) start--;
      const owner = this.owners[this.#ownerNumbers[entry] as number] as Owner;
      if (!longest || end - start > longest.end - longest.start) longest = { owner, start, end };
    }
    return longest;
  }

  #isTelling(text: Buffer, { owner, start, end }: Match<Owner>): boolean {
    if (KEY_LINE.test(owner.text) && (isBase64Byte(text[start - 1]) || isBase64Byte(text[end]))) return false;
    return new Set(text.subarray(start, Math.min(end, start + 64))).size >= FEWEST_DIFFERENT_BYTES;
  }
}
