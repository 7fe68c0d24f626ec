import { UserError } from "../../base/errors";
import { printable } from "../../base/text";
import { approve, forgetApprovals, wasEverApproved } from "../../config/approvals";
import { findProjectFile, PROJECT_FILE } from "../../config/project";
import { agentMarker, loadConfiguration, resolveProfile } from "../../launch/profile";
import { print } from "../../report/text";
import { readHost } from "../../system/host";
import { refuseInsideAgent, review } from "../approval";

export async function trust(): Promise<void> {
  const host = readHost();
  refuseInsideAgent(agentMarker(host), "profile trust");
  const env = new Map([...host.env].filter(([name]) => name !== "ENVGATE_CONFIG"));
  const configuration = await loadConfiguration({ ...host, env }, {});
  const { project, definitions } = configuration;
  if (!project) throw new UserError(`there is no ${PROJECT_FILE} here to approve.`, "envgate profile init writes one.");
  for (const name of project.layers.keys()) resolveProfile({ name }, definitions);
  if (project.choice) resolveProfile(project.choice, definitions);
  approve(host, project.path, project.bytes);
  print([review(host, project, configuration), "Approved. envgate profile untrust takes that back."]);
}

export function untrust(): void {
  const host = readHost();
  // It would silence the warning that an approved file is gone.
  refuseInsideAgent(agentMarker(host), "profile untrust");
  const { file, vanished } = findProjectFile(host);
  const path = vanished ?? file;
  const wasApproved = path !== undefined && wasEverApproved(host, path);
  if (wasApproved) forgetApprovals(host, path);
  print([wasApproved ? printable(`Forgot every approval of ${path}.`) : "Nothing here was approved."]);
}
