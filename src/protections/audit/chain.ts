// Following the chain: all of it for `audit verify`, or from the head's record after a crash.
import type { Break } from "./break";
import type { Head, Place } from "./head";
import { prevOf, seqOf, verifiedHash } from "./record";
import { eachLine, type Segment } from "./segments";

export interface Start {
  readonly seq: number;
  /** Undefined to take the first record's word for it. */
  readonly prev: string | undefined;
  readonly offset: number;
}

export interface Walk {
  /** The last record that is sound. */
  readonly last: Place | undefined;
  readonly isInActiveFile: boolean;
  /** The length of an unfinished last line. */
  readonly tornBytes: number;
  readonly broken: Break | undefined;
}

const missing = (from: number, to: number): string =>
  from === to ? `record ${from} is missing` : `records ${from} to ${to} are missing`;

/** What is wrong with the line that should be record `seq`. */
function faultOf(line: Buffer, hash: string | undefined, seq: number, prev: string | undefined): Break | undefined {
  if (hash === undefined) return { record: seq, reason: `record ${seq} was edited` };
  const found = seqOf(line);
  if (Number.isNaN(found)) return { record: seq, reason: `record ${seq} is in a format that this envgate cannot read` };
  if (found > seq) return { record: seq, reason: `${missing(seq, found - 1)} or out of order` };
  if (found < seq) return { record: seq, reason: `record ${found} is where record ${seq} should be` };
  if (prev === undefined || prevOf(line) === prev) return undefined;
  // The earlier record was given a new hash to match its edit, or this one is from another chain.
  const record = Math.max(seq - 1, 1);
  return { record, reason: `record ${record} was rewritten, or the link to it was` };
}

export function followChain(segments: readonly Segment[], start: Start, head: Head): Walk {
  let { seq, prev } = start;
  let file = head.file;
  let last: Place | undefined;
  let isInActiveFile = false;
  let tornBytes = 0;
  let broken: Break | undefined;

  for (const [index, segment] of segments.entries()) {
    let lineNumber = 1;
    tornBytes = eachLine(segment, index === 0 ? start.offset : 0, (line, offset) => {
      const hash = verifiedHash(line);
      broken = faultOf(line, hash, seq, prev);
      if (!broken && seq === head.seq && hash !== head.hash) {
        broken = { record: seq, reason: `record ${seq} was rewritten, and perhaps those before it` };
      }
      if (broken || hash === undefined) return false;
      if (offset === 0) file = seq;
      last = { seq, hash, file, offset, end: offset + line.length + 1 };
      isInActiveFile = segment.isActive;
      prev = hash;
      seq++;
      lineNumber++;
      return true;
    });
    if (tornBytes > 0 && (!segment.isActive || seq <= head.seq)) {
      broken = { record: seq, reason: `record ${seq} is cut short` };
    }
    if (broken) {
      return { last, isInActiveFile, tornBytes: 0, broken: { ...broken, file: segment.path, line: lineNumber } };
    }
  }
  if (seq <= head.seq) broken = { record: seq, reason: `${missing(seq, head.seq)} from the end` };
  return { last, isInActiveFile, tornBytes, broken };
}
