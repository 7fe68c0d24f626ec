import { pipeline, type Writable } from "node:stream";
import type { AgentSetup } from "../agents/agent";
import { isTable } from "../base/data";

type Rewrite = NonNullable<AgentSetup["rewrite"]>;

/** A line that needs no change goes on byte for byte. */
function rewritten(line: Buffer, rewrite: Rewrite): Buffer {
  try {
    const message: unknown = JSON.parse(line.toString());
    const changed = [message].flat().filter((it) => isTable(it) && rewrite(it));
    return changed.length > 0 ? Buffer.from(`${JSON.stringify(message)}\n`) : line;
  } catch {
    return line;
  }
}

/** Feeds the child envgate's own input, which is newline-delimited JSON-RPC. */
export function relayInput(rewrite: Rewrite): (input: Writable) => void {
  async function* lines(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    let parts: Buffer[] = [];
    for await (let chunk of chunks) {
      for (let end = chunk.indexOf(10); end >= 0; end = chunk.indexOf(10)) {
        yield rewritten(Buffer.concat([...parts, chunk.subarray(0, end + 1)]), rewrite);
        parts = [];
        chunk = chunk.subarray(end + 1);
      }
      if (chunk.length > 0) parts.push(chunk);
    }
    if (parts.length > 0) yield rewritten(Buffer.concat(parts), rewrite);
  }
  return (input) => pipeline(process.stdin, lines, input, () => {});
}
