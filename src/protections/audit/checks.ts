import { closeSync, openSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { UserError } from "../../base/errors";
import { stateFolder } from "../../config/locations";
import { failed, passed, type Verdict } from "../../report/check";
import { isMissing } from "../../system/files";
import { checkLock } from "../../system/lock";
import { randomHex } from "../../system/random";
import type { ProtectionCheck } from "../check";
import { ARCHIVE_REMEDY } from "./break";
import { activeFile, auditFolder, headFile, LOG_NAME, lockFile } from "./layout";
import { intactSummary } from "./report";
import type { AuditSettings } from "./settings";
import { verifyLog } from "./verify";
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

/** Throws the UserError that an append would, without adding a record. */
function checkWritable(folder: string): void {
  try {
    tryWriting(nearestExisting(folder));
    for (const file of [headFile(folder), activeFile(folder)]) if (!isMissing(file)) closeSync(openSync(file, "r+"));
    checkLock(lockFile(folder), LOG_NAME);
  } catch (error) {
    throw unwritableError(folder, error);
  }
}

/** `summary` is for a check that throws. */
function attempt(summary: string, check: () => Verdict): Verdict {
  try {
    return check();
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return failed(summary, error.remedy, [{ message: error.message }]);
  }
}

function checkChain(folder: string): Verdict {
  const { broken, ...found } = verifyLog(folder);
  if (!broken) return passed(intactSummary(found));
  const { reason, file, line } = broken;
  return failed("the audit log is broken", ARCHIVE_REMEDY, [{ message: reason, file, line }]);
}

const chain: ProtectionCheck<AuditSettings> = {
  id: "audit.chain",
  run({ host, launch }) {
    const folder = auditFolder(stateFolder(host));
    const verdict = attempt("the audit log cannot be checked", () => checkChain(folder));
    if (verdict.status !== "pass" || launch?.facts.profile.audit === "off") return verdict;
    return attempt("nothing can be logged", () => {
      checkWritable(folder);
      return verdict;
    });
  },
};

export const AUDIT_CHECKS = [chain];
