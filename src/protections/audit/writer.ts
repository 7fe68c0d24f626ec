import { closeSync, constants, fdatasyncSync, openSync, writeSync } from "node:fs";
import { toUserError, UserError } from "../../base/errors";
import { type Head, writeHead } from "./head";
import { activeFile } from "./layout";
import { LONGEST_LINE, type LogEvent, serializeRecord } from "./record";

/** The log while its lock is held. */
export interface Writer {
  readonly folder: string;
  readonly headFd: number;
  /** The active file. */
  fd: number;
  head: Head;
  /** Where the next record goes. */
  position: number;
}

export function unwritableError(folder: string, error: unknown): UserError {
  const remedy = "Check its permissions and free space, or set XDG_STATE_HOME to another place.";
  return toUserError(error, `cannot write the audit log in ${folder}`, remedy);
}

export const openActive = (folder: string): number =>
  openSync(activeFile(folder), constants.O_RDWR | constants.O_CREAT, 0o600);

export function reopenActive(writer: Writer): void {
  const old = writer.fd;
  writer.fd = openActive(writer.folder);
  writer.position = 0;
  closeSync(old);
}

export function writeRecord(writer: Writer, event: LogEvent, durable: boolean): void {
  const { fd, head, position: offset } = writer;
  const seq = head.seq + 1;
  const { line, hash } = serializeRecord(event, seq, head.hash);
  const bytes = Buffer.from(line);
  if (bytes.length > LONGEST_LINE) {
    throw new UserError("the record is too long for the audit log.", "Launch with fewer variables.");
  }
  for (let done = 0; done < bytes.length; ) done += writeSync(fd, bytes, done, bytes.length - done, offset + done);
  if (durable) fdatasyncSync(fd);
  writer.position = offset + bytes.length;
  writer.head = { ...head, seq, hash, file: offset === 0 ? seq : head.file, offset, end: writer.position };
  writeHead(writer.headFd, writer.head);
}
