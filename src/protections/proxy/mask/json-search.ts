// Finds the strings and the secrets in valid JSON, without decoding it.
import type { Match, SecretMatcher } from "../../../policy/matcher/matcher";
import { StreamSearch } from "../../../policy/matcher/stream-search";

const [QUOTE, BACKSLASH] = [0x22, 0x5c];
const PIECE_BYTES = 16_384;

export interface Span {
  readonly start: number;
  readonly end: number;
}

function isEscaped(json: Buffer, at: number): boolean {
  let before = at;
  while (json[before - 1] === BACKSLASH) before--;
  return (at - before) % 2 === 1;
}

/** The next quote that opens or closes a string, or the end. */
function nextQuote(json: Buffer, from: number): number {
  let at = json.indexOf(QUOTE, from);
  while (at >= 0 && isEscaped(json, at)) at = json.indexOf(QUOTE, at + 1);
  return at < 0 ? json.length : at;
}

/** With their quotes. */
export function* stringsIn(json: Buffer): Generator<Span> {
  for (let start = nextQuote(json, 0); start < json.length; ) {
    const end = nextQuote(json, start + 1) + 1;
    yield { start, end };
    start = nextQuote(json, end);
  }
}

/** Each has megabytes of buffers, so it is kept for the next request. */
const searches = new WeakMap<SecretMatcher<string>, StreamSearch<string>>();

function holdsSecret(piece: Buffer, matcher: SecretMatcher<string>): boolean {
  const search = searches.get(matcher) ?? new StreamSearch(matcher);
  searches.set(matcher, search);
  search.startStream();
  let isFound = false;
  for (let done = 0; done < piece.length && !isFound; ) {
    const read = (into: Buffer): number => piece.copy(into, 0, done);
    done += search.searchNext(read, () => (isFound = true)).length;
  }
  return isFound;
}

/** The search that gives offsets is several times slower, so it gets only the pieces that hold a secret. */
export function matchesIn(json: Buffer, matcher: SecretMatcher<string>): Match<string>[] {
  const matches: Match<string>[] = [];
  for (let from = 0; from < json.length; ) {
    const piece = json.subarray(from, nextQuote(json, from + PIECE_BYTES));
    const found = holdsSecret(piece, matcher) ? matcher.find(piece) : [];
    for (const { owner, start, end } of found) matches.push({ owner, start: from + start, end: from + end });
    from += piece.length;
  }
  return matches;
}
