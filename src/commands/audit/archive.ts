import { tilde } from "../../base/host";
import { stateFolder } from "../../config/locations";
import { agentMarker } from "../../launch/profile";
import { archiveLog } from "../../protections/audit/archive";
import { auditFolder } from "../../protections/audit/layout";
import { fold, print } from "../../report/text";
import { readHost } from "../../system/host";
import { refuseInsideAgent } from "../approval";

export async function archive(): Promise<void> {
  const host = readHost();
  refuseInsideAgent(agentMarker(host), "audit archive");
  const target = archiveLog(auditFolder(stateFolder(host)));
  print([
    fold(target ? `Started a new log. The old one is in ${tilde(host, target)}` : "There is no log to archive.", 0),
  ]);
}
