import { approve } from "../config/approvals";
import type { ProjectFile } from "../config/load";
import { unapproved } from "../launch/gather";
import { maskerFor } from "../policy/detect/mask";
import { UserError } from "../policy/errors";
import type { Host } from "../policy/host";
import { reviewOf } from "../report/settings";
import { printable } from "../report/text";
import { confirm, isTerminal, write } from "../system/terminal";

export function review(host: Host, { path, choice, layers }: ProjectFile): string {
  const note =
    choice && ["shell", "permissive"].includes(choice.name) ? "   (loosens: it passes your credentials)" : "";
  const lines = [
    ...(choice ? [printable(`chooses the profile ${choice.name}${note}`)] : []),
    ...[...layers].flatMap(([name, own]) => own.flatMap((layer) => reviewOf(name, layer))),
  ];
  const body = (lines.length > 0 ? lines : ["sets nothing"]).map((line) => `  ${line}\n`).join("");
  return maskerFor(host.env)(`${printable(path)}\n${body}`);
}

export function refuseInsideAgent(marker: string | undefined, action: string): void {
  if (!marker) return;
  throw new UserError(`${action} is refused inside an agent (${marker} is set).`, "Run it from your own terminal.");
}

/** Returns only if the user approved the file there and then. */
export function offerApproval(host: Host, project: ProjectFile, marker: string | undefined): void {
  write(2, review(host, project));
  const canAsk = !marker && isTerminal(0) && isTerminal(2);
  if (!canAsk || !confirm(`Approve this ${project.approval} file?`)) throw unapproved(project);
  approve(host, project.path, project.bytes);
}
