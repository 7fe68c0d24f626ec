// Whether a record could be appended now, found out without adding one.
import { closeSync, openSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { isMissing } from "../../system/files";
import { checkLock } from "../../system/lock";
import { randomHex } from "../../system/random";
import { activeFile, headFile, LOG_NAME, lockFile } from "./layout";
import { unwritableError } from "./writer";

const nearestExisting = (path: string): string =>
  isMissing(path) && dirname(path) !== path ? nearestExisting(dirname(path)) : path;

/** Permissions do not show a full disk, so this writes a file. */
function tryWriting(folder: string): void {
  const file = join(folder, `.envgate-trial-${randomHex(4)}`);
  try {
    writeFileSync(file, "\n", { flag: "wx", mode: 0o600 });
  } finally {
    if (!isMissing(file)) rmSync(file);
  }
}

/** Throws the UserError that an append would. */
export function checkWritable(folder: string): void {
  try {
    tryWriting(nearestExisting(folder));
    for (const file of [headFile(folder), activeFile(folder)]) if (!isMissing(file)) closeSync(openSync(file, "r+"));
    checkLock(lockFile(folder), LOG_NAME);
  } catch (error) {
    throw unwritableError(folder, error);
  }
}
