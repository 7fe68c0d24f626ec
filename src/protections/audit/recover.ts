// What an append does when the log is not as the last one left it: it is new, a writer died, or it is broken.
import { ftruncateSync, openSync, renameSync, writeFileSync } from "node:fs";
import type { UserError } from "../../base/errors";
import { listFolder, statOf } from "../../system/files";
import { brokenLogError, rememberBreak } from "./break";
import { followChain } from "./chain";
import { EMPTY_HEAD, headText } from "./head";
import { activeFile, firstRecordIn, headFile, startedMarkerFile } from "./layout";
import { withSegments } from "./segments";
import { missingHeadBreak } from "./verify";
import { type Writer, writeRecord } from "./writer";

export function recordBreak(folder: string, reason: string): UserError {
  rememberBreak(folder, reason);
  return brokenLogError(reason);
}

/** Creates the head of a new log, and opens it. */
export function startLog(folder: string): number {
  const hasRecords = Boolean(statOf(activeFile(folder))?.size) || listFolder(folder).some(firstRecordIn);
  const broken = missingHeadBreak(folder, hasRecords);
  if (broken) throw recordBreak(folder, broken.reason);
  const draft = `${headFile(folder)}.new`;
  writeFileSync(draft, headText(EMPTY_HEAD), { mode: 0o600 });
  renameSync(draft, headFile(folder));
  return openSync(headFile(folder), "r+");
}

/** Adopts the records that the head had not caught up with, drops a torn line, and records the repair. */
export function recover(writer: Writer, hasEvicted: boolean): void {
  const { folder, head } = writer;
  const start = { seq: head.seq || 1, prev: head.seq === 0 ? head.base : undefined, offset: head.offset };
  const walk = withSegments(folder, head.file, (segments) => followChain(segments, start, head));
  if (walk.broken) throw recordBreak(folder, `its end does not match record ${head.seq}, the last one written`);
  if (head.seq === 0) writeFileSync(startedMarkerFile(folder), "", { mode: 0o600 });

  writer.head = { ...head, ...walk.last };
  writer.position = walk.isInActiveFile ? writer.head.end : 0;
  if (!hasEvicted && walk.tornBytes === 0) return;
  // Written over the torn line before the rest is cut off, so that no crash leaves a repair unrecorded.
  writeRecord(writer, { event: "repair", launch: null, lock: hasEvicted, bytes: walk.tornBytes }, false);
  ftruncateSync(writer.fd, writer.position);
}
