import { type Replacement, replaceMatches, type SecretMatcher } from "./matcher";
import { finishedLength, normalizeWithOffsets } from "./normalize";

/** Escapes and white space can stretch a secret, but the held bytes must not grow without limit. */
const MOST_STRETCH = 16;

/** Replaces secrets in a stream, even across chunks. Only what could begin one is held back, so events are not delayed. */
export class StreamReplacer<Owner> {
  #held: Buffer = Buffer.alloc(0);

  constructor(
    private readonly matcher: SecretMatcher<Owner>,
    private readonly replacement: Replacement<Owner>,
  ) {}

  /** Where the bytes start that the next chunk could complete to a secret. */
  #undecidedStart(bytes: Buffer): number {
    const { raw, normalized } = this.matcher;
    const rawStart = raw.partialMatchStart(bytes);
    // A blank line ends a server-sent event, and no wrapped secret has one.
    if (/\n\r?\n$/.test(bytes.toString("latin1", Math.max(0, bytes.length - 3)))) return rawStart;
    const from = Math.max(0, bytes.length - MOST_STRETCH * normalized.longest);
    const { bytes: normal, starts } = normalizeWithOffsets(bytes.subarray(from));
    const start = normalized.partialMatchStart(normal.subarray(0, finishedLength(normal)));
    return start < normal.length ? Math.min(rawStart, from + (starts[start] ?? 0)) : rawStart;
  }

  /** Gives the bytes that can be sent on now. */
  push(chunk: Buffer): Buffer {
    const bytes = Buffer.concat([this.#held, chunk]);
    const matches = this.matcher.find(bytes);
    const undecided = this.#undecidedStart(bytes);
    const cut = matches.find(({ start, end }) => start < undecided && end > undecided)?.start ?? undecided;
    this.#held = bytes.subarray(cut);
    const decided = matches.filter(({ end }) => end <= cut);
    return replaceMatches(bytes.subarray(0, cut), decided, this.replacement);
  }

  get isHolding(): boolean {
    return this.#held.length > 0;
  }

  /** Gives what was held back. */
  end(): Buffer {
    return replaceMatches(this.#held, this.matcher.find(this.#held), this.replacement);
  }
}
