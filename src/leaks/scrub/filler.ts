// Replaces secrets with a filler of the same length. Codex keeps byte offsets into its transcripts.

import { hasPrivateKey } from "../../policy/detect/tokens";
import { type Match, merged, type SecretMatcher } from "../../policy/matcher/matcher";
import { textsToMask } from "../../protections/proxy/mask/texts";
import { matcherOf, type Needle } from "../search/searcher";
import { FILLER } from "../search/shapes";
import { WordSearch } from "../search/words";
import type { Target } from "../targets/target";

const PADDING = "x";

/** The bytes that give a file its structure: an escape at any depth of JSON, a quote, a line's end, and UTF-16's NUL. */
const STRUCTURE = /\\+(?:u(?=[\da-f]{4})|["/bfnrt])?|["'\r\n\0]/giy;
/** What the four digits after `\u` become. */
const ESCAPED_PADDING = "0078";
const LONGEST_ESCAPE = 16;

function fill(bytes: Buffer, { start, end }: Match<Target>, filler: string): void {
  // A match can start inside an escape, as a secret with an `n` does after a backslash.
  const before = bytes.toString("latin1", Math.max(0, start - LONGEST_ESCAPE), start);
  const from = start - (/\\+(u[\da-f]{0,3})?$/i.exec(before)?.[0].length ?? 0);
  const text = bytes.toString("latin1", from, end + LONGEST_ESCAPE);
  let written = 0;
  for (let at = 0; from + at < end; ) {
    STRUCTURE.lastIndex = at;
    const kept = STRUCTURE.exec(text)?.[0];
    if (kept === undefined) bytes.write(filler[written++] ?? PADDING, from + at++, "latin1");
    else at += kept.length;
    if (kept?.endsWith("u")) at += bytes.write(ESCAPED_PADDING, from + at, "latin1");
  }
}

/** A key's first and last lines are too common or too short to search for. They still hold a part of it. */
const withAllLines = (target: Target): Target => ({
  ...target,
  texts: [...new Set(target.texts.flatMap((text) => (hasPrivateKey(text) ? [text, ...textsToMask(text)] : text)))],
});

export class Filler {
  readonly #matcher: SecretMatcher<Needle>;
  readonly #words: WordSearch;
  readonly #fillers = new Map<Target, string>();

  constructor(targets: readonly Target[]) {
    const whole = targets.map(withAllLines);
    this.#matcher = matcherOf(whole);
    this.#words = new WordSearch(whole);
  }

  /** Each secret after the first has a number, so that two rows which a database keeps unique stay so. */
  #fillerOf(target: Target): string {
    const filler = this.#fillers.get(target) ?? `${FILLER}${this.#fillers.size || ""}`;
    this.#fillers.set(target, filler);
    return filler;
  }

  /** A copy without the secrets, or undefined if there is none. */
  apply(bytes: Buffer): Buffer | undefined {
    const spelt = this.#matcher.allMatches(bytes).map((match) => ({ ...match, owner: match.owner.target }));
    const matches = merged([...spelt, ...this.#words.find(bytes)]);
    if (matches.length === 0) return undefined;
    const copy = Buffer.from(bytes);
    for (const match of matches) fill(copy, match, this.#fillerOf(match.owner));
    return copy;
  }
}
