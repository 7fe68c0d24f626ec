import type { Readable } from "node:stream";

/** Calls `onLine` for each line. One over the limit is not kept: `onOversized` gets only its start and its end. */
export function readLines(
  stream: Readable,
  limit: number,
  onLine: (line: string) => void,
  onOversized: (edges: string) => void,
): void {
  const EDGE = 200;
  let parts: Buffer[] = [];
  let size = 0;
  const take = (part: Buffer): void => {
    size += part.length;
    parts.push(part);
    if (size <= limit) return;
    const whole = Buffer.concat(parts);
    parts = [Buffer.from(whole.subarray(0, EDGE)), Buffer.from(whole.subarray(-EDGE))];
  };
  stream.on("data", (data: Buffer) => {
    let chunk = data;
    for (let end = chunk.indexOf(10); end >= 0; end = chunk.indexOf(10)) {
      take(chunk.subarray(0, end));
      const line = Buffer.concat(parts).toString();
      const isWhole = size <= limit;
      parts = [];
      size = 0;
      chunk = chunk.subarray(end + 1);
      if (!isWhole) onOversized(line);
      else if (line.trim() !== "") onLine(line);
    }
    if (chunk.length > 0) take(chunk);
  });
}

/** The id of a JSON-RPC message that is too large to parse. Senders put it first or last. */
export function idAtEdges(edges: string): string | number | null {
  const id = (/^\{(?:\s*"(?:jsonrpc|method)"\s*:\s*"[^"]*"\s*,)*\s*"id"\s*:\s*(\d+|"[\w.:-]*")/.exec(edges) ??
    /"id"\s*:\s*(\d+|"[\w.:-]*")(?:\s*,\s*"jsonrpc"\s*:\s*"2\.0")?\s*\}\s*$/.exec(edges))?.[1];
  if (id === undefined) return null;
  return id.startsWith('"') ? id.slice(1, -1) : Number(id);
}
