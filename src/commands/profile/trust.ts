import { UserError } from "../../base/errors";
import { printable } from "../../base/text";
import { approve, forgetApprovals, wasEverApproved } from "../../config/approvals";
import { findProjectFile, PROJECT_FILE } from "../../config/project";
import { agentMarker, loadConfiguration, resolveProfile } from "../../launch/profile";
import { print } from "../../report/text";
import { readHost } from "../../system/host";
import { confirm, isTerminal, isYes, pipedAnswer } from "../../system/terminal";
import { refuseInsideAgent, review } from "../approval";

const PATIENCE_MS = 5000;

/** A script with no input has agreed by running the command. Any answer, a piped one too, must be a yes. */
async function agrees(): Promise<boolean> {
  if (isTerminal(0)) return confirm("Approve this file?");
  return isYes((await pipedAnswer(PATIENCE_MS)) ?? "yes");
}

export async function trust({ yes }: { readonly yes?: boolean }): Promise<void> {
  const host = readHost();
  refuseInsideAgent(agentMarker(host), "profile trust");
  const env = new Map([...host.env].filter(([name]) => name !== "ENVGATE_CONFIG"));
  const configuration = await loadConfiguration({ ...host, env }, {});
  const { project, definitions } = configuration;
  if (!project) throw new UserError(`there is no ${PROJECT_FILE} here to approve.`, "envgate profile init writes one.");
  for (const name of project.layers.keys()) resolveProfile({ name }, definitions);
  if (project.choice) resolveProfile(project.choice, definitions);
  print([review(host, project, configuration)]);
  if (!yes && !(await agrees())) {
    print(["Not approved, since the answer was not yes."]);
    process.exitCode = 1;
    return;
  }
  approve(host, project.path, project.bytes);
  print(["Approved. envgate profile untrust takes that back."]);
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
