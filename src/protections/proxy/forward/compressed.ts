// Passes a compressed download on as the same bytes, each part once what it unpacks to has been searched.
import { Readable, type Transform } from "node:stream";
import { setImmediate } from "node:timers/promises";

/** Up to here nothing has been sent, so a reply with a secret can still be unpacked and masked. */
const HELD_BYTES = 2 ** 20;
/** A part waits until this much has been unpacked after it, since it could end with the start of a secret. */
const LAG_BYTES = 65_536;

export interface SearchedDownload {
  readonly bytes: Readable;
  /** The caller must unpack and mask it. A secret that comes later cuts the download off. */
  readonly hasSecret: boolean;
}

/** `isFound` is given each piece that is unpacked, and says whether any so far had a secret. */
export async function searchCompressed(
  body: Readable,
  decoder: Transform,
  isFound: (piece: Buffer) => boolean,
): Promise<SearchedDownload> {
  const source: AsyncIterator<Buffer> = body[Symbol.asyncIterator]();
  const waiting: { part: Buffer; unpackedEnd: number }[] = [];
  let [unpacked, received, hasSecret] = [0, 0, false];
  const failed = new Promise<never>((_, reject) => decoder.on("error", reject));
  failed.catch(() => {});
  decoder.on("data", (piece: Buffer) => {
    unpacked += piece.length;
    hasSecret ||= isFound(piece);
  });

  /** False at the end. */
  async function searchNext(): Promise<boolean> {
    const { done, value: part } = await source.next();
    if (done) return false;
    // Bytes after the end of the compressed data are not unpacked.
    if (!decoder.readableEnded) await Promise.race([new Promise((resolve) => decoder.write(part, resolve)), failed]);
    await setImmediate();
    received += part.length;
    waiting.push({ part, unpackedEnd: unpacked });
    return true;
  }

  let hasMore = true;
  while (hasMore && !hasSecret && received < HELD_BYTES) hasMore = await searchNext();

  async function* asReceived(): AsyncGenerator<Buffer> {
    yield* waiting.map(({ part }) => part);
    yield* { [Symbol.asyncIterator]: () => source };
  }

  async function* onceSearched(): AsyncGenerator<Buffer> {
    while (hasMore) {
      const ready = waiting.filter(({ unpackedEnd }) => decoder.readableEnded || unpackedEnd + LAG_BYTES <= unpacked);
      yield* waiting.splice(0, ready.length).map(({ part }) => part);
      hasMore = await searchNext();
      if (hasSecret) throw new Error("the download holds a secret");
    }
    yield* waiting.map(({ part }) => part);
  }

  const bytes = Readable.from(hasSecret ? asReceived() : onceSearched(), { objectMode: false });
  return { bytes: bytes.on("close", () => decoder.destroy()), hasSecret };
}
