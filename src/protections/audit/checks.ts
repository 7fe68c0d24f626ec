import { UserError } from "../../base/errors";
import { stateFolder } from "../../config/locations";
import { failed, passed } from "../../report/check";
import type { ProtectionCheck } from "../check";
import { ARCHIVE_REMEDY } from "./break";
import { auditFolder } from "./layout";
import { intactSummary } from "./report";
import { verifyLog } from "./verify";

const chain: ProtectionCheck = {
  id: "audit.chain",
  run({ host }) {
    try {
      const { broken, ...found } = verifyLog(auditFolder(stateFolder(host)));
      if (!broken) return passed(intactSummary(found));
      const { reason, file, line } = broken;
      return failed("the audit log is broken", ARCHIVE_REMEDY, [{ message: reason, file, line }]);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      return failed("the audit log cannot be checked", error.remedy, [{ message: error.message }]);
    }
  },
};

export const AUDIT_CHECKS = [chain];
