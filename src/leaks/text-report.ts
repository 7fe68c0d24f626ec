// What `envgate leaks` prints for people.
import { type Host, tilde } from "../base/host";
import type { DoctorReport, Finding } from "../report/check";
import { describe } from "../report/formats/problems";
import { withoutRunnerCommands } from "../report/formats/text";
import { style } from "../report/style";
import { fold } from "../report/text";
import { seenInWords } from "./transcripts/rotation";

const LABEL_WIDTH = 11;

const field = (label: string, text: string): string => `  ${label}`.padEnd(LABEL_WIDTH) + fold(text, LABEL_WIDTH);

function linesOf(host: Host, report: DoctorReport, finding: Finding): string[] {
  const { secret, line } = finding;
  const file = finding.file && tilde(host, finding.file);
  if (!secret) return [`  ${fold(describe(report, finding).replace(finding.file ?? "", file ?? ""), 4)}`];
  return [
    style.bold(fold(secret.title, 0)),
    field("kept in", secret.keptIn.join(", ") || "no place that envgate knows"),
    ...secret.seenBy.map((seen) => field("seen by", seenInWords(seen))),
    field("newest", `${file}${line ? `:${line}` : ""}`),
    "",
  ];
}

const asSentence = (text: string): string => `${text.charAt(0).toUpperCase()}${text.slice(1)}`;

export function leaksText(host: Host, report: DoctorReport): string {
  const paragraphs = report.checks.map(({ summary, remedy, findings }) => {
    const heading = fold(`${asSentence(summary)}${findings.length > 0 ? ":" : "."}`, 0);
    const list = findings.flatMap((finding) => linesOf(host, report, finding)).join("\n");
    return [heading, list.trimEnd(), fold(remedy, 0)].filter(Boolean).join("\n\n");
  });
  return `${withoutRunnerCommands(paragraphs.join("\n\n"))}\n`;
}
