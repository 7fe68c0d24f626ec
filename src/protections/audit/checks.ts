import { UserError } from "../../base/errors";
import { stateFolder } from "../../config/locations";
import { failed, passed, type Verdict } from "../../report/check";
import type { ProtectionCheck } from "../check";
import { ARCHIVE_REMEDY } from "./break";
import { auditFolder } from "./layout";
import { intactSummary } from "./report";
import type { AuditSettings } from "./settings";
import { verifyLog } from "./verify";
import { checkWritable } from "./writable";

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
