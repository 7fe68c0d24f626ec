import { AGENTS } from "../../agents";
import { tilde } from "../../base/host";
import { agentMarker } from "../../policy/choose";
import { archiveLog } from "../../protections/audit/archive";
import { fold, print } from "../../report/text";
import { readHost } from "../../system/host";
import { refuseInsideAgent } from "../approval";
import { auditFolder } from "./folder";

export async function archive(): Promise<void> {
  const host = readHost();
  refuseInsideAgent(agentMarker(host, AGENTS), "audit archive");
  const target = archiveLog(auditFolder(host));
  print([
    fold(target ? `Started a new log. The old one is in ${tilde(host, target)}` : "There is no log to archive.", 0),
  ]);
}
