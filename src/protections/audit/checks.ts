import { join } from "node:path";
import { UserError } from "../../base/errors";
import { stateFolder } from "../../config/locations";
import type { CheckDefinition } from "../../doctor/subject";
import { intactSummary } from "../../report/audit";
import { failed, passed } from "../../report/check";
import { ARCHIVE_REMEDY } from "./break";
import { verifyLog } from "./verify";

export const auditCheck: CheckDefinition = {
  id: "audit.chain",
  run({ host }) {
    try {
      const { broken, ...found } = verifyLog(join(stateFolder(host), "audit"));
      if (!broken) return passed(intactSummary(found));
      const { reason, file, line } = broken;
      return failed("the audit log is broken", ARCHIVE_REMEDY, [{ message: reason, file, line }]);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      return failed("the audit log cannot be checked", error.remedy, [{ message: error.message }]);
    }
  },
};
