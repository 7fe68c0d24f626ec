import { fsyncSync, renameSync, unlinkSync } from "node:fs";
import { listFolder, syncPath } from "../../system/files";
import { type Head, writeHead } from "./head";
import { activeFile, firstRecordIn, rotatedName } from "./layout";
import { type AuditRecord, parseRecord, verifiedHash } from "./record";
import { eachLine, type Segment, withSegments } from "./segments";
import { reopenActive, type Writer, writeRecord } from "./writer";

function saveHead(writer: Writer, change: Partial<Head>): void {
  writer.head = { ...writer.head, ...change };
  writeHead(writer.headFd, writer.head);
  fsyncSync(writer.headFd);
}

export function rotate(writer: Writer, keepMs: number): void {
  const { folder, head } = writer;
  fsyncSync(writer.fd);
  saveHead(writer, { due: head.due || Date.now() + keepMs });
  renameSync(activeFile(folder), `${folder}/${rotatedName(head.file)}`);
  reopenActive(writer);
  syncPath(folder);
}

function firstRecordOf(segment: Segment): AuditRecord | undefined {
  let record: AuditRecord | undefined;
  eachLine(segment, 0, (line) => {
    if (verifiedHash(line)) record = parseRecord(line);
    return false;
  });
  return record;
}

/** A file's age counts from the first record of the next, which also holds the hash that the remaining chain starts from. */
export function prune(writer: Writer, keepMs: number): void {
  const { folder } = writer;
  const successors = withSegments(folder, writer.head.first, (segments) => segments.slice(1).map(firstRecordOf));
  let oldestKept: AuditRecord | undefined;
  let due = 0;
  for (const record of successors) {
    // A damaged record is left, with all after it, for `audit verify` to name.
    const expiry = (record ? Date.parse(record.time) : Date.now()) + keepMs;
    if (!record || expiry > Date.now()) {
      due = expiry;
      break;
    }
    oldestKept = record;
  }
  if (oldestKept) {
    writeRecord(writer, { event: "prune", launch: null, through: oldestKept.seq - 1 }, true);
    // Readers ignore files from before `first`, so a crash before they are deleted does no harm.
    saveHead(writer, { first: oldestKept.seq, base: oldestKept.prev });
  }
  for (const name of listFolder(folder)) if (firstRecordIn(name) < writer.head.first) unlinkSync(`${folder}/${name}`);
  saveHead(writer, { due });
}
