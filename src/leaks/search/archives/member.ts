import type { ByteReader, Chunks } from "./byte-reader";

/** One part of an archive. Its content must be read to the end before the next part is asked for. */
export interface Member {
  /** Compressed files, and the records of an archive itself, have none. */
  readonly name?: string;
  /** What is stored about it besides its name, such as a comment or a link's target. */
  readonly notes?: string;
  readonly content?: Chunks;
  /** Bytes that belong to no member. They are searched as they are. */
  readonly rest?: Chunks;
  /** Why its content cannot be searched. */
  readonly gap?: string;
}

/** Throws if the archive is damaged. */
export type Opener = (reader: ByteReader, allowance: Allowance) => AsyncIterable<Member>;

export const DEEPEST = 10;
const FREE_BYTES = 2 ** 30;
const GREATEST_RATIO = 100;
/** Opening a member takes about as long as searching this many bytes. */
export const MEMBER_BYTES = 4096;

/** How much one file may unpack to, with all that is nested in it. */
export class Allowance {
  static readonly GAP = `it unpacks to over 1 GiB plus ${GREATEST_RATIO} times its size`;
  #left: number;

  constructor(packedSize: number) {
    this.#left = FREE_BYTES + GREATEST_RATIO * packedSize;
  }

  get isSpent(): boolean {
    return this.#left < 0;
  }

  spend(bytes: number): void {
    this.#left -= bytes;
    if (this.isSpent) throw new Error(Allowance.GAP);
  }
}
