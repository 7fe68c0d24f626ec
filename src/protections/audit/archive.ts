import { renameSync, rmSync } from "node:fs";
import { basename } from "node:path";
import { orUndefined, toUserError } from "../../base/errors";
import { isMissing } from "../../system/files";
import { lock, unlock } from "../../system/lock";
import { appendEvent } from "./append";
import { LOG_NAME, lockFile, startedMarkerFile } from "./layout";
import { verifyLog } from "./verify";

function setAside(folder: string, target: string): void {
  lock(lockFile(folder), LOG_NAME);
  let place = folder;
  try {
    // The marker goes first and the rest in one step, so that a crash leaves the old log or none.
    rmSync(startedMarkerFile(folder), { force: true });
    renameSync(folder, target);
    place = target;
  } finally {
    unlock(lockFile(place));
  }
}

/** Moves the log aside and starts one that says so. Returns where it went, or undefined if there is no log. */
export function archiveLog(folder: string): string | undefined {
  if (isMissing(folder) && isMissing(startedMarkerFile(folder))) return undefined;
  // A log that cannot even be read is one to set aside.
  const intact = orUndefined(() => !verifyLog(folder).broken) ?? false;
  const target = `${folder}-${new Date().toISOString().replace(/[-:]/g, "")}`;
  try {
    setAside(folder, target);
  } catch (error) {
    throw toUserError(
      error,
      `cannot move ${folder} aside`,
      "Check its permissions, and those of the folder that holds it.",
    );
  }
  appendEvent(folder, { event: "archive", launch: null, folder: basename(target), intact }, true);
  return target;
}
