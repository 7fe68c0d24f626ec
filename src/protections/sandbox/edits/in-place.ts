// Replacing a file by a rename would drop the mount that covers it, so it is written in place.
import { fstatSync, fsyncSync, ftruncateSync, rmSync, writeSync } from "node:fs";
import { tryReadBytes, writeAtomically } from "../../../system/files";

function writeAt(fd: number, bytes: Buffer, position: number): void {
  for (let done = 0; done < bytes.length; ) done += writeSync(fd, bytes, done, bytes.length - done, position + done);
}

/** Between any two steps the file has the old text or the new, with at most some line breaks after it. */
export function overwrite(fd: number, content: Buffer): void {
  const { size } = fstatSync(fd);
  const padding = Buffer.alloc(Math.abs(content.length - size), "\n");
  try {
    // A full disk fails here, before anything is changed.
    if (content.length > size) writeAt(fd, padding, size);
  } catch (error) {
    ftruncateSync(fd, size);
    throw error;
  }
  writeAt(fd, content.length < size ? Buffer.concat([content, padding]) : content, 0);
  ftruncateSync(fd, content.length);
}

/** A write of several pages can be cut short, so `earlier` is at `backup` until the write is complete. */
export function overwriteWithBackup(fd: number, content: Buffer, earlier: Buffer, backup: string): void {
  writeAtomically(backup, earlier);
  try {
    overwrite(fd, content);
  } catch (error) {
    if (tryReadBytes(`/proc/self/fd/${fd}`)?.equals(earlier)) rmSync(backup);
    throw error;
  }
  fsyncSync(fd);
  rmSync(backup);
}
