// Replaces secrets with a filler of the same length. Codex keeps byte offsets into its transcripts.

import { hasPrivateKey } from "../../policy/detect/tokens";
import { type Match, merged, type SecretMatcher } from "../../policy/matcher/matcher";
import { textsToMask } from "../../protections/proxy/mask/texts";
import { matcherOf } from "../search/searcher";
import { FILLER } from "../search/shapes";
import { WordSearch } from "../search/words";
import type { Target } from "../targets/target";

const PADDING = "x";

/** The bytes that give a file its structure: an escape at any depth of JSON, a quote, a line's end, and UTF-16's NUL. */
const STRUCTURE = /\\+(?:u(?=[\da-f]{4})|["/bfnrt])?|["'\r\n\0]/giy;
/** What the four digits after `\u` become. */
const ESCAPED_PADDING = "0078";
const LONGEST_ESCAPE = 16;

function fill(bytes: Buffer, { start, end }: Match<unknown>): void {
  // A match can start inside an escape, as a secret with an `n` does after a backslash.
  const before = bytes.toString("latin1", Math.max(0, start - LONGEST_ESCAPE), start);
  const from = start - (/\\+(u[\da-f]{0,3})?$/i.exec(before)?.[0].length ?? 0);
  const text = bytes.toString("latin1", from, end + LONGEST_ESCAPE);
  let written = 0;
  for (let at = 0; from + at < end; ) {
    STRUCTURE.lastIndex = at;
    const kept = STRUCTURE.exec(text)?.[0];
    if (kept === undefined) bytes.write(FILLER[written++] ?? PADDING, from + at++, "latin1");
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
  readonly #matcher: SecretMatcher<unknown>;
  readonly #words: WordSearch;

  constructor(targets: readonly Target[]) {
    this.#matcher = matcherOf(targets.map(withAllLines));
    this.#words = new WordSearch(targets);
  }

  /** A copy without the secrets, or undefined if there is none. */
  apply(bytes: Buffer): Buffer | undefined {
    const matches = merged<unknown>([...this.#matcher.allMatches(bytes), ...this.#words.find(bytes)]);
    if (matches.length === 0) return undefined;
    const copy = Buffer.from(bytes);
    for (const match of matches) fill(copy, match);
    return copy;
  }
}
