import { UserError } from "../base/errors";
import type { Host } from "../base/host";
import { printable } from "../base/text";
import { approve } from "../config/approvals";
import { type Configuration, mergeDefinitions, type ProjectFile } from "../config/load";
import { resolveProfile, type Selection, unapproved } from "../launch/profile";
import { maskerFor } from "../policy/detect/mask";
import { profileNames } from "../policy/profile";
import { looseningOf, reviewOf, reviewOfDoctor } from "../report/settings";
import { confirm, isTerminal, write } from "../system/terminal";

/** What applies here with the file and without it. A file can loosen a lot by naming one of the user's own profiles. */
function effectOf(project: ProjectFile, { files, choices, definitions, settings }: Configuration): string[] {
  const unchosen = { name: "default" };
  const without = mergeDefinitions(files.filter((file) => file !== project));
  const earlier = choices.find((choice) => choice !== project.choice && profileNames(without).includes(choice.name));
  const loosened = looseningOf(
    settings,
    resolveProfile(earlier ?? unchosen, without),
    resolveProfile(choices[0] ?? unchosen, definitions),
  );
  return loosened.length === 0
    ? []
    : ["loosens what applies here now:", ...loosened.map((line) => printable(`  ${line}`))];
}

export function review(host: Host, project: ProjectFile, configuration: Configuration): string {
  const { path, choice, layers } = project;
  const lines = [
    ...(choice ? [printable(`chooses the profile ${choice.name}`)] : []),
    ...[...layers].flatMap(([name, own]) => own.flatMap((layer) => reviewOf(name, layer))),
    ...reviewOfDoctor(project.doctor),
    ...effectOf(project, configuration),
  ];
  if (lines.some((line) => line.includes("[secret]")))
    lines.push("[secret] hides what looks like one: read the file if in doubt");
  const body = (lines.length > 0 ? lines : ["sets nothing"]).map((line) => `  ${line}\n`).join("");
  return maskerFor(host.env)(`${printable(path)}\n${body}`);
}

export function refuseInsideAgent(marker: string | undefined, action: string): void {
  if (!marker) return;
  throw new UserError(`${action} is refused inside an agent (${marker} is set).`, "Run it from your own terminal.");
}

/** Returns only if the user approved the file there and then. */
export function offerApproval(host: Host, project: ProjectFile, { marker, configuration }: Selection): void {
  write(2, review(host, project, configuration));
  const canAsk = !marker && isTerminal(0) && isTerminal(2);
  if (!canAsk || !confirm(`Approve this ${project.approval} file?`)) throw unapproved(project);
  approve(host, project.path, project.bytes);
}
