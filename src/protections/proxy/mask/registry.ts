// The secrets that this launch knows, and where they are in a text. None is forgotten, since the conversation may
// still hold it.
import { type Match, SecretMatcher } from "../../../policy/matcher/matcher";
import { StreamSearch } from "../../../policy/matcher/stream-search";
import { plainName, tagOf } from "./labels";
import { PartFinder } from "./parts";
import { isUsedAsSecret, isWordLike } from "./texts";

/**
 * `stored` is from the environment or a credential file. `shape` and `name` were found in a request, by a vendor's shape
 * or otherwise. `excerpt` is a part or an encoding of another secret, which is put back exactly as it was.
 */
export type Origin = "stored" | "shape" | "name" | "excerpt";

export interface KnownSecret {
  readonly text: string;
  /** The variable, the file or the kind of secret. */
  readonly name: string;
  readonly tag: string;
  /** The whole value that the text comes from. The lines of a key share one. */
  readonly source: string;
  origin: Origin;
  /** It is a fixture, an example, or the model's own text. */
  isHarmless: boolean;
}

/** The search with offsets needs nine times the text's size in memory, so it gets a window at a time. */
const WINDOW_BYTES = 2 ** 17;
/** How many times longer than a secret its spelling can be. */
const LONGEST_SPELLING = 8;
const CONTEXT_BYTES = 80;

interface Searches {
  readonly matcher: SecretMatcher<KnownSecret>;
  readonly quick: StreamSearch<KnownSecret>;
  readonly parts: PartFinder<KnownSecret>;
}

function standsAsSecret(bytes: Buffer, { owner, start, end }: Match<KnownSecret>): boolean {
  if (!isWordLike(owner.text)) return true;
  const before = bytes.toString("latin1", Math.max(0, start - CONTEXT_BYTES), start);
  return isUsedAsSecret(before, bytes.toString("latin1", end, end + CONTEXT_BYTES));
}

function hasMatch(search: StreamSearch<KnownSecret>, bytes: Buffer): boolean {
  search.startStream();
  let isFound = false;
  for (let done = 0; done < bytes.length && !isFound; ) {
    const read = (into: Buffer): number => bytes.copy(into, 0, done);
    done += search.searchNext(read, () => (isFound = true)).length;
  }
  return isFound;
}

export class Registry {
  readonly #byText = new Map<string, KnownSecret>();
  readonly #byTag = new Map<string, KnownSecret>();
  readonly #searched = new Set<KnownSecret>();
  #searches: Searches | undefined;
  /** Changes whenever a text could be masked differently. */
  version = 0;

  constructor(readonly key: string) {}

  /** The first name that a text is given stays. */
  add(text: string, name: string, origin: Origin, source = text): KnownSecret {
    const known = this.#byText.get(text);
    const secret = known ?? {
      text,
      name: plainName(name),
      tag: tagOf(this.key, text),
      source,
      origin,
      isHarmless: false,
    };
    this.#byText.set(text, secret);
    this.#byTag.set(secret.tag, secret);
    if (secret.origin === "excerpt") secret.origin = origin;
    return secret;
  }

  /** From now on it is masked wherever it appears. */
  searchFor(secret: KnownSecret): void {
    if (!this.#searched.has(secret)) this.#changeSearch(() => this.#searched.add(secret));
  }

  setHarmless(secret: KnownSecret, isHarmless: boolean): void {
    if (secret.isHarmless !== isHarmless) this.#changeSearch(() => Object.assign(secret, { isHarmless }));
  }

  #changeSearch(change: () => void): void {
    change();
    this.#searches = undefined;
    this.version++;
  }

  byText(text: string): KnownSecret | undefined {
    return this.#byText.get(text);
  }

  byTag(tag: string): KnownSecret | undefined {
    return this.#byTag.get(tag);
  }

  #currentSearches(): Searches {
    if (this.#searches) return this.#searches;
    const secrets = [...this.#searched].filter(({ isHarmless }) => !isHarmless);
    const matcher = new SecretMatcher(secrets.map((owner) => ({ owner, texts: [owner.text] })));
    this.#searches = { matcher, quick: new StreamSearch(matcher, false, WINDOW_BYTES), parts: new PartFinder(secrets) };
    return this.#searches;
  }

  /** Every spelling and every long part of a secret. They are in no order, and may overlap. */
  *matchesIn(bytes: Buffer): Generator<Match<KnownSecret>> {
    const { matcher, quick, parts } = this.#currentSearches();
    const overlap = matcher.normalized.longest * LONGEST_SPELLING;
    const step = Math.max(WINDOW_BYTES, overlap);
    for (let from = 0; from < bytes.length; from += step) {
      const window = bytes.subarray(from, from + step + overlap);
      const whole = hasMatch(quick, window) ? matcher.allMatches(window) : [];
      for (const { owner, start, end } of [...whole, ...parts.find(window)]) {
        const match = { owner, start: from + start, end: from + end };
        if (start < step && standsAsSecret(bytes, match)) yield match;
      }
    }
  }
}
