// Puts a scrubbed copy in a transcript's place. At any moment the file is whole: the old one or the new.
import { chmodSync, chownSync, linkSync, mkdtempSync, renameSync, rmSync, type Stats, utimesSync } from "node:fs";
import { dirname, join } from "node:path";
import { entryAt, stampOf, syncPath } from "../../system/files";
import { isDatabase } from "../search/database";
import type { Transcript } from "../transcripts/locate";
import { writeScrubbedDatabase } from "./database";
import type { Filler } from "./filler";
import { CannotScrub } from "./refusal";
import { writeScrubbedText } from "./text";

/** How the folders for drafts are named. One is left behind if envgate is killed. */
const DRAFTS_PREFIX = ".envgate-scrub-";

/** Agents order their conversations by the time of the last change. */
function putInPlace(draft: string, path: string, original: Stats): void {
  chmodSync(draft, original.mode);
  if (entryAt(draft)?.uid !== original.uid) chownSync(draft, original.uid, original.gid);
  utimesSync(draft, original.atimeMs / 1000, original.mtimeMs / 1000);
  syncPath(draft);
  renameSync(draft, path);
  syncPath(dirname(path));
}

/** Throws if it leaves the file as it is. */
export function scrubFile({ path, otherPaths }: Pick<Transcript, "path" | "otherPaths">, filler: Filler): void {
  const original = entryAt(path);
  if (!original?.isFile()) throw new CannotScrub("it is no longer a file");
  const stamp = (): string => [path, `${path}-wal`].map((file) => stampOf(entryAt(file))).join();
  const before = stamp();
  // Beside the file, since a rename is atomic only within one file system.
  const drafts = mkdtempSync(join(dirname(path), DRAFTS_PREFIX));
  const [draft, merged] = [join(drafts, "scrubbed"), join(drafts, "merged")];
  try {
    const isSqlite = isDatabase(path);
    if (isSqlite) writeScrubbedDatabase(path, draft, merged, filler);
    else writeScrubbedText(path, draft, filler);
    // A full disk may show only now, and must do so before anything is replaced.
    syncPath(draft);
    if (stamp() !== before) throw new CannotScrub("it was written to during the scrub");
    // The old log must never meet the scrubbed database, and cannot go before its changes are in the old one.
    if (entryAt(merged)) putInPlace(merged, path, original);
    for (const ending of isSqlite ? ["-wal", "-shm", "-journal"] : []) rmSync(path + ending, { force: true });
    putInPlace(draft, path, original);
    for (const other of otherPaths.filter((it) => entryAt(it)?.ino === original.ino)) {
      linkSync(path, draft);
      renameSync(draft, other);
    }
  } finally {
    rmSync(drafts, { recursive: true, force: true });
  }
}
