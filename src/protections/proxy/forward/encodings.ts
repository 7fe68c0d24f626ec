// Undoes compression, since a compressed body cannot be searched for a key.
import type { IncomingHttpHeaders } from "node:http";
import type { Transform } from "node:stream";

/** No real server stacks more, and each costs memory. */
export const MOST_CODINGS = 4;

export const codingsIn = (header = ""): string[] =>
  header
    .toLowerCase()
    .split(/[\s,]+/)
    .filter((coding) => coding && coding !== "identity");

/** The streams that a body must go through, in order. Undefined if a coding is unknown. */
export function decodersFor(headers: IncomingHttpHeaders): Transform[] | undefined {
  const transfer = codingsIn(headers["transfer-encoding"]);
  // Node has undone this one, and only if it comes last.
  if (/(^|,)\s*chunked$/i.test(headers["transfer-encoding"] ?? "")) transfer.pop();
  const applied = [...codingsIn(headers["content-encoding"]), ...transfer];
  if (applied.length === 0) return [];
  if (applied.length > MOST_CODINGS || !applied.every((it) => /^((x-)?gzip|deflate|br)$/.test(it))) return undefined;
  const zlib = process.getBuiltinModule("node:zlib");
  return applied.reverse().map((coding) => (coding === "br" ? zlib.createBrotliDecompress() : zlib.createUnzip()));
}
