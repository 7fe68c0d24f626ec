import { closeSync } from "node:fs";
import { orUndefined } from "../../base/errors";
import { isMissing } from "../../system/files";
import { type Break, knownBreak, rememberBreak } from "./break";
import { followChain } from "./chain";
import { EMPTY_HEAD, type Head, readHead } from "./head";
import { headFile, startedMarkerFile } from "./layout";
import { openIfPresent, withSegments } from "./segments";

export interface Verification {
  /** How many records are sound, up to the break if there is one. */
  readonly records: number;
  readonly files: number;
  readonly first: number | null;
  readonly last: number | null;
  /** The last sound record's hash, which vouches for all before it. */
  readonly hash: string | null;
  /** The length of an unfinished last line, which the next append repairs. */
  readonly tornBytes: number;
  readonly broken: Break | undefined;
}

export function tryReadHead(folder: string): Head | "missing" | "damaged" {
  const fd = openIfPresent(headFile(folder));
  if (fd === undefined) return "missing";
  const head = orUndefined(() => readHead(fd));
  closeSync(fd);
  return head ?? "damaged";
}

/** Why having no head is a break, unless there never was a log. */
export function missingHeadBreak(folder: string, hasFiles: boolean): Break | undefined {
  if (hasFiles) return { record: null, reason: "its head file is missing, so its ends cannot be checked" };
  return isMissing(startedMarkerFile(folder)) ? undefined : { record: 1, reason: "the whole log was deleted" };
}

function verifyOnce(folder: string): Verification {
  // The head before the files, so that an append in between leaves it behind and not ahead.
  const found = tryReadHead(folder);
  const head = typeof found === "string" ? EMPTY_HEAD : found;
  return withSegments(folder, head.first, (segments) => {
    const nothing = { records: 0, files: segments.length, first: null, last: null, hash: null, tornBytes: 0 };
    const hasRecords = segments.some(({ size }) => size > 0);
    if (found === "missing") return { ...nothing, broken: missingHeadBreak(folder, hasRecords) };
    if (found === "damaged") return { ...nothing, broken: { record: null, reason: "its head file is damaged" } };
    const { last, tornBytes, broken } = followChain(segments, { seq: head.first, prev: head.base, offset: 0 }, head);
    const range = last && { records: last.seq - head.first + 1, first: head.first, last: last.seq, hash: last.hash };
    return { ...nothing, ...range, tornBytes, broken };
  });
}

/** Checks the whole chain, and remembers a break so that appends stop. It takes no lock, so no launch waits for it. */
export function verifyLog(folder: string): Verification {
  let result = verifyOnce(folder);
  // A repair or a pruning during the read can look like a break, but not like the same one twice.
  for (let earlier: string | undefined; result.broken && result.broken.reason !== earlier; ) {
    earlier = result.broken.reason;
    result = verifyOnce(folder);
  }
  if (result.broken) {
    rememberBreak(folder, result.broken.reason);
    return result;
  }
  const known = knownBreak(folder);
  return known ? { ...result, broken: { record: null, reason: `an earlier check found that ${known}` } } : result;
}
