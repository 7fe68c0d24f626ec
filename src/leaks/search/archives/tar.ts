import type { ByteReader } from "./byte-reader";
import type { Member } from "./member";
import { ReadBytes } from "./read-bytes";

const HEADER_BYTES = 512;

export async function* openTar(reader: ByteReader): AsyncGenerator<Member> {
  const { extract } = await import("tar-stream");
  const { Readable } = process.getBuiltinModule("node:stream");
  const entries = extract();
  // The library drops padding, global headers and what it cannot parse, and all of them can hold a secret.
  const read = new ReadBytes();
  const source = Readable.from(read.record(reader.chunks()), { objectMode: false });
  source.on("error", (error) => entries.destroy(error)).pipe(entries as unknown as NodeJS.WritableStream);
  try {
    for await (const entry of entries) {
      const header = entry.header as typeof entry.header & { byteOffset: number };
      const { name, linkname, uname, gname, type, size = 0, byteOffset } = header;
      // The last member's padding, and this one's extended headers.
      const before = read.takeUntil(byteOffset - HEADER_BYTES);
      read.skip(HEADER_BYTES + (type === "directory" ? 0 : size));
      const notes = [linkname, uname, gname, before.length > 0 ? Buffer.concat(before) : ""].join("\n");
      yield { name, notes, content: entry as AsyncIterable<Buffer> };
    }
  } catch (error) {
    source.destroy();
    yield { rest: read.takeUntil() };
    throw error;
  } finally {
    source.destroy();
  }
  yield { rest: read.takeUntil() };
}
