import type { SecretMatcher } from "./matcher";
import { normalizeInto } from "./normalize";
import { CHUNK, Window } from "./window";

/** Room for an escape that a chunk ends in the middle of. */
const SLACK = 32;

/** Says on which lines of a stream the secrets are. It searches one stream at a time, in constant memory. */
export class StreamSearch<Owner> {
  readonly #raw: Window;
  readonly #normal: Window;

  constructor(readonly matcher: SecretMatcher<Owner>) {
    this.#raw = new Window(matcher.raw.longest);
    this.#normal = new Window(matcher.normalized.longest + SLACK);
  }

  startStream(): void {
    this.#raw.reset();
    this.#normal.reset();
  }

  /** Searches what `read` puts in the buffer, and returns those bytes. A match may be reported more than once. */
  searchNext(read: (into: Buffer) => number, found: (owner: Owner, line: number) => void): Buffer {
    const raw = this.#raw;
    const normal = this.#normal;
    raw.slide();
    normal.slide();
    const start = raw.length;
    raw.length += read(raw.bytes.subarray(start, start + CHUNK));
    normalizeInto(normal, raw, start);
    this.matcher.raw.search(raw.content(), (owner, at) => found(owner, raw.lineAt(at)));
    this.matcher.normalized.search(normal.content(), (owner, at) => found(owner, normal.lineAt(at)));
    return raw.bytes.subarray(start, raw.length);
  }
}
