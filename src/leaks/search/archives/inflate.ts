import type { Gunzip } from "node:zlib";
import { ByteReader } from "./byte-reader";
import type { Allowance, Member } from "./member";

/** Only a search that meets a compressed file pays for loading it. */
export const zlib = (): typeof import("node:zlib") => process.getBuiltinModule("node:zlib");

const OUTPUT_BYTES = 2 ** 18;
const [HAS_EXTRA, HAS_NAME, HAS_COMMENT] = [4, 8, 16];

/** Consumes only the compressed data, whose end nothing but the decompressor knows. */
async function feed(reader: ByteReader, engine: Gunzip): Promise<void> {
  for (let chunk = await reader.peek(); chunk.length > 0; chunk = await reader.peek()) {
    const before = engine.bytesWritten;
    await new Promise((resolve) => engine.write(chunk, resolve));
    const used = engine.bytesWritten - before;
    reader.skip(used);
    if (used < chunk.length || engine.destroyed) return;
  }
  engine.end();
}

export async function* inflate(
  reader: ByteReader,
  format: "Gunzip" | "Inflate" | "InflateRaw",
  allowance: Allowance,
): AsyncGenerator<Buffer> {
  const engine = zlib()[`create${format}`]({ chunkSize: OUTPUT_BYTES });
  const feeding = feed(reader, engine).catch((error) => engine.destroy(error));
  try {
    for await (const chunk of engine) {
      allowance.spend(chunk.length);
      yield chunk;
    }
  } catch (error) {
    // What came out before the damage may hold a secret.
    const rest = engine.read();
    if (rest) yield rest;
    throw error;
  }
  await feeding;
}

/** The header's optional fields, among them the name of the original file. */
function gzipNotes(head: Buffer): string {
  const flags = head[3] ?? 0;
  let end = flags & HAS_EXTRA ? 12 + head.readUInt16LE(10) : 10;
  for (const flag of [HAS_NAME, HAS_COMMENT]) if (flags & flag) end = head.indexOf(0, end) + 1 || head.length;
  return head.toString("utf8", 10, end);
}

export async function* openGzip(reader: ByteReader, allowance: Allowance): AsyncGenerator<Member> {
  yield { notes: gzipNotes(await reader.peek(4096)), content: inflate(reader, "Gunzip", allowance) };
}

/** Git stores a loose object in this way, with its type and size before the content. */
export async function* openZlib(reader: ByteReader, allowance: Allowance): AsyncGenerator<Member> {
  const inner = new ByteReader(inflate(reader, "Inflate", allowance));
  inner.skip(/^blob \d+\0/.exec((await inner.peek(32)).toString("latin1", 0, 32))?.[0].length ?? 0);
  yield { content: inner.chunks() };
}
