// Reads a request's body and undoes its compression. What cannot be read cannot be masked, and is refused.
import type { IncomingMessage } from "node:http";
import { errorCode } from "../../../base/errors";
import { MIB } from "../../../system/files";
import { codingsIn, MOST_CODINGS } from "../forward/encodings";

/** Above what the vendors accept. It holds before and after decompression. */
export const LARGEST_BODY = 64 * MIB;

export class UnreadableBody extends Error {
  constructor(
    readonly status: number,
    cause: string,
  ) {
    super(`the request was not sent, since it cannot be masked: ${cause}. To send it unmasked: --no-mask`);
  }
}

const tooLarge = (): UnreadableBody =>
  new UnreadableBody(413, `its body is over the limit of ${LARGEST_BODY / MIB} MiB`);

function collector(): { add(chunk: Uint8Array): void; result(): Buffer } {
  const chunks: Uint8Array[] = [];
  let length = 0;
  return {
    add(chunk) {
      length += chunk.length;
      if (length > LARGEST_BODY) throw tooLarge();
      chunks.push(chunk);
    },
    result: () => Buffer.concat(chunks),
  };
}

export async function readBody(request: IncomingMessage): Promise<Buffer> {
  try {
    if (Number(request.headers["content-length"]) > LARGEST_BODY) throw tooLarge();
    const body = collector();
    for await (const chunk of request.iterator({ destroyOnReturn: false })) body.add(chunk);
    return body.result();
  } finally {
    // A client reads the refusal only once it has sent the rest.
    request.resume();
  }
}

async function decodeZstd(bytes: Buffer): Promise<Buffer> {
  const { Decompress } = await import("fzstd");
  const body = collector();
  new Decompress(body.add).push(bytes, true);
  return body.result();
}

async function decode(bytes: Buffer, coding: string): Promise<Buffer> {
  const zlib = process.getBuiltinModule("node:zlib");
  const limit = { maxOutputLength: LARGEST_BODY };
  try {
    if (/^((x-)?gzip|deflate)$/.test(coding)) return zlib.unzipSync(bytes, limit);
    if (coding === "br") return zlib.brotliDecompressSync(bytes, limit);
    if (coding === "zstd") return await decodeZstd(bytes);
  } catch (error) {
    if (error instanceof UnreadableBody || errorCode(error) === "ERR_BUFFER_TOO_LARGE") throw tooLarge();
    throw new UnreadableBody(400, `its body is not valid ${coding}`);
  }
  throw new UnreadableBody(415, `its content-encoding, ${coding.slice(0, 20)}, is not gzip, deflate, br or zstd`);
}

export async function decodeBody(body: Buffer, contentEncoding: string | undefined): Promise<Buffer> {
  const codings = codingsIn(contentEncoding);
  if (codings.length > MOST_CODINGS) throw new UnreadableBody(415, `it has over ${MOST_CODINGS} content-encodings`);
  let bytes = body;
  for (const coding of codings.reverse()) bytes = await decode(bytes, coding);
  return bytes;
}
