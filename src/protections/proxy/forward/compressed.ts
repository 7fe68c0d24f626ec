// Passes a compressed download on as the same bytes, each part once what it unpacks to has been searched.
import { Readable, type Transform } from "node:stream";
import { setImmediate, setTimeout } from "node:timers/promises";
import type { SecretMatcher } from "../../../policy/matcher/matcher";
import { StreamReplacer } from "../../../policy/matcher/stream-replacer";

/** Within these nothing has been sent, so a reply with a secret can still be unpacked and masked. */
const HELD_BYTES = 2 ** 20;
const HELD_MS = 200;

export interface SearchedDownload {
  readonly bytes: Readable;
  /** The caller must unpack and mask it. A secret that comes later cuts the download off. */
  readonly hasSecret: boolean;
}

export async function searchCompressed(
  body: Readable,
  decoder: Transform,
  matcher: SecretMatcher<string>,
): Promise<SearchedDownload> {
  const source: AsyncIterator<Buffer> = body[Symbol.asyncIterator]();
  const waiting: Buffer[] = [];
  let [received, hasSecret] = [0, false];
  const search = new StreamReplacer(matcher, () => {
    hasSecret = true;
    return "";
  });
  const failed = new Promise<never>((_, reject) => decoder.on("error", reject));
  failed.catch(() => {});
  decoder.on("data", (piece: Buffer) => search.push(piece));

  /** False at the end. */
  async function searchNext(): Promise<boolean> {
    const { done, value: part } = await source.next();
    if (done) {
      search.end();
      return false;
    }
    // Bytes after the end of the compressed data are not unpacked.
    if (!decoder.readableEnded) await Promise.race([new Promise((resolve) => decoder.write(part, resolve)), failed]);
    await setImmediate();
    received += part.length;
    waiting.push(part);
    return true;
  }

  const timeUp = setTimeout(HELD_MS, false, { ref: false });
  let next = searchNext();
  while ((await Promise.race([next, timeUp])) && !hasSecret && received < HELD_BYTES) next = searchNext();

  async function* asReceived(): AsyncGenerator<Buffer> {
    await next;
    yield* waiting;
    yield* { [Symbol.asyncIterator]: () => source };
  }

  /** A part waits while what it unpacks to ends with what could start a secret. */
  async function* onceSearched(): AsyncGenerator<Buffer> {
    for (;;) {
      if (!hasSecret && !search.isHolding) yield* waiting.splice(0);
      const hasMore = await next;
      if (hasSecret) throw new Error("the download holds a secret");
      if (!hasMore || !search.isHolding) yield* waiting.splice(0);
      if (!hasMore) return;
      next = searchNext();
    }
  }

  next.catch(() => {});
  const bytes = Readable.from(hasSecret ? asReceived() : onceSearched(), { objectMode: false });
  return { bytes: bytes.on("close", () => decoder.destroy()), hasSecret };
}
