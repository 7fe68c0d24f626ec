import type { ByteReader } from "./byte-reader";
import type { Member } from "./member";

export async function* openTar(reader: ByteReader): AsyncGenerator<Member> {
  const { extract } = await import("tar-stream");
  const { Readable } = process.getBuiltinModule("node:stream");
  const entries = extract();
  const source = Readable.from(reader.chunks(), { objectMode: false });
  source.on("error", (error) => entries.destroy(error)).pipe(entries as unknown as NodeJS.WritableStream);
  try {
    for await (const entry of entries) {
      const { name, linkname, uname, gname, pax } = entry.header;
      const extended = Object.entries(pax ?? {}).flatMap(([key, value]) => (key === "path" ? [] : [key, value]));
      const notes = [linkname, uname, gname, ...extended].join("\n");
      yield { name, notes, content: entry as AsyncIterable<Buffer> };
    }
  } finally {
    source.destroy();
  }
}
