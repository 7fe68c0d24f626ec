// The one way to find a known secret in a text. json.ts, stream-replacer.ts and stream-search.ts build on it.
import { NeedleSet } from "./needles";
import { normalizeWithOffsets } from "./normalize";
import { type Spellings, spellingsOf, spellingsWithHex } from "./spellings";

export interface KnownSecret<Owner> {
  /** What a match is reported as, such as the variable's name. Where two share a text, the first is reported. */
  readonly owner: Owner;
  readonly texts: readonly string[];
}

/** Offsets in bytes. */
export interface Match<Owner> {
  readonly owner: Owner;
  readonly start: number;
  readonly end: number;
}

const asWritten = (text: string): Spellings => ({ raw: [Buffer.from(text)], normalized: [] });

const SPELLERS = { all: spellingsOf, "all-and-hex": spellingsWithHex, exact: asWritten };

/** Matches that overlap become one, which belongs to the first and longest. */
export function merged<Owner>(matches: Match<Owner>[]): Match<Owner>[] {
  const result: Match<Owner>[] = [];
  for (const match of matches.sort((a, b) => a.start - b.start || b.end - a.end)) {
    const last = result.at(-1);
    if (!last || match.start >= last.end) result.push(match);
    else if (match.end > last.end) result[result.length - 1] = { ...last, end: match.end };
  }
  return result;
}

/** `length` is that of the match, in bytes. */
export type Replacement<Owner> = (owner: Owner, length: number) => string;

export function replaceMatches<Owner>(
  bytes: Buffer,
  matches: readonly Match<Owner>[],
  replacement: Replacement<Owner>,
): Buffer {
  const pieces: Buffer[] = [];
  let done = 0;
  for (const { owner, start, end } of matches) {
    pieces.push(bytes.subarray(done, start), Buffer.from(replacement(owner, end - start)));
    done = end;
  }
  return Buffer.concat([...pieces, bytes.subarray(done)]);
}

/** Its time is linear in the text, however many secrets there are. */
export class SecretMatcher<Owner> {
  readonly raw: NeedleSet<Owner>;
  readonly normalized: NeedleSet<Owner>;

  /** `exact` leaves out every other spelling, and so is much quicker to set up. */
  constructor(secrets: readonly KnownSecret<Owner>[], spellings: keyof typeof SPELLERS = "all") {
    const spell = SPELLERS[spellings];
    const spelt = secrets.flatMap(({ owner, texts }) => texts.map((text) => ({ owner, ...spell(text) })));
    const needles = (kind: keyof Spellings): NeedleSet<Owner> =>
      new NeedleSet(spelt.flatMap((it) => it[kind].map((bytes) => ({ bytes, owner: it.owner }))));
    this.raw = needles("raw");
    this.normalized = needles("normalized");
  }

  /** In no order, and they may overlap. */
  allMatches(bytes: Buffer): Match<Owner>[] {
    const matches: Match<Owner>[] = [];
    this.raw.search(bytes, (owner, start, end) => matches.push({ owner, start, end }));
    if (this.normalized.longest === 0) return matches;
    const { bytes: normal, starts, ends } = normalizeWithOffsets(bytes);
    this.normalized.search(normal, (owner, start, end) =>
      matches.push({ owner, start: starts[start] ?? 0, end: ends[end - 1] ?? bytes.length }),
    );
    return matches;
  }

  /** In order, and none overlaps another. */
  find(bytes: Buffer): Match<Owner>[] {
    return merged(this.allMatches(bytes));
  }

  ownersIn(text: string): Set<Owner> {
    return new Set(this.allMatches(Buffer.from(text)).map(({ owner }) => owner));
  }

  /** A text with no secret comes back as it is. */
  replace(text: string, replacement: (owner: Owner) => string): string {
    const bytes = Buffer.from(text);
    const matches = this.find(bytes);
    return matches.length === 0 ? text : replaceMatches(bytes, matches, replacement).toString();
  }
}
