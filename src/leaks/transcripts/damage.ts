import { readHead } from "../../system/files";
import type { Transcript } from "./locate";

const EDGE_BYTES = 256;

export const isJsonLines = (path: string): boolean => /\.(jsonl|ndjson)$/.test(path);

export const holdsJson = (path: string): boolean => isJsonLines(path) || path.endsWith(".json");

/**
 * Whether a file of JSON starts or ends as none can, as after a crash or a full disk. Parsing all of it would halve the
 * sweep's speed, so only a scrub does that.
 */
export function isDamaged({ path, size }: Transcript): boolean {
  if (!holdsJson(path)) return false;
  const [start, end] = [0, Math.max(0, size - EDGE_BYTES)].map((from) =>
    readHead(path, EDGE_BYTES, from).toString().trim(),
  );
  return (start !== "" && !/^[{[]/.test(start ?? "")) || (end !== "" && !/[}\]]$/.test(end ?? ""));
}
