import type { SecretMatcher } from "./matcher";
import { normalizeInto } from "./normalize";
import { CHUNK, Window } from "./window";

/** Room for an escape that a chunk ends in the middle of. */
const SLACK = 32;

/** Says on which lines of a stream the secrets are. It searches one stream at a time, in constant memory. */
export class StreamSearch<Owner> {
  readonly #raw: Window;
  readonly #normal: Window;

  #chunkStart = 0;

  /** `isLog` makes it see through colour codes and time stamps. */
  constructor(
    readonly matcher: SecretMatcher<Owner>,
    private readonly isLog = false,
    private readonly chunk = CHUNK,
  ) {
    this.#raw = new Window(matcher.raw.longest, chunk);
    this.#normal = new Window(matcher.normalized.longest + SLACK, chunk);
  }

  startStream(): void {
    this.#raw.reset();
    this.#normal.reset();
  }

  /** The line of an offset in the bytes that `searchNext` last returned. */
  lineInChunk(offset: number): number {
    return this.#raw.lineAt(this.#chunkStart + offset);
  }

  /** As much of a line as the bytes that `searchNext` last returned have. */
  bytesOfLine(line: number): Buffer {
    return this.#raw.bytesOfLine(line);
  }

  /** Searches what `read` puts in the buffer, and returns those bytes. A match may be reported more than once. */
  searchNext(read: (into: Buffer) => number, found: (owner: Owner, line: number) => void): Buffer {
    const raw = this.#raw;
    const normal = this.#normal;
    raw.slide();
    normal.slide();
    const start = raw.length;
    raw.length += read(raw.bytes.subarray(start, start + this.chunk));
    this.#chunkStart = start;
    normalizeInto(normal, raw, start, this.isLog);
    this.matcher.raw.search(raw.content(), (owner, at) => found(owner, raw.lineAt(at)));
    this.matcher.normalized.search(normal.content(), (owner, at) => found(owner, normal.lineAt(at)));
    return raw.bytes.subarray(start, raw.length);
  }
}
