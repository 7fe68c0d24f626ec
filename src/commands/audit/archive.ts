import { AGENTS } from "../../agents/table";
import { archiveLog } from "../../audit/archive";
import { agentMarker } from "../../policy/choose";
import { tilde } from "../../policy/host";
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
