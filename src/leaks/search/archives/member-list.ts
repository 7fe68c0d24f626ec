import { zlib } from "./inflate";

const MOST_KEPT = 2 ** 17;

/** A zip's members by name and checksum, in bounded memory. */
export class MemberList {
  count = 0;
  #sum = 0;
  readonly #hashes: number[] = [];
  /** They move here only if the lists differ, since a set takes several times the memory. */
  readonly #known = new Set<number>();

  add(name: string, checksum: number): void {
    // V8 stores a signed 32-bit number without allocating.
    const hash = zlib().crc32(name, checksum) | 0;
    this.#sum = (this.#sum + hash) | 0;
    if (++this.count <= MOST_KEPT) this.#hashes.push(hash);
  }

  /** Of lists too long to keep, only equal ones count. */
  includesAll(other: MemberList): boolean {
    if (other.count === this.count && other.#sum === this.#sum) return true;
    for (const hash of this.#hashes.splice(0)) this.#known.add(hash);
    return other.count <= MOST_KEPT && other.#hashes.every((hash) => this.#known.has(hash));
  }
}
