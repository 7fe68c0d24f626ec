import { printable } from "../../base/text";
import type { DoctorReport, Status } from "../check";
import { acceptedIn, fromRoot, type Problem, problemsOf } from "./problems";

const STATUSES: readonly Status[] = ["fail", "warn", "pass", "skip"];

/** The runner decodes `%0A` and its kin, and obeys the older `##[command]` anywhere in a line. */
export const commandData = (text: string): string => printable(text).replaceAll("%", "%25").replaceAll("##[", "##\\[");

const property = (text: string): string => commandData(text).replace(/[:,]/g, encodeURIComponent);

function annotation(report: DoctorReport, { check, level, lines, file, line }: Problem): string {
  // GitHub can mark only a file of the repository. The message names any other.
  const path = file && fromRoot(report, file);
  const properties = [`title=${property(`envgate ${check.id}`)}`, path && `file=${property(path)}`];
  if (path && line) properties.push(`line=${line}`);
  return `::${level} ${properties.filter(Boolean).join(",")}::${lines.map(commandData).join("%0A")}`;
}

export function toGithub(report: DoctorReport): string {
  const totals = STATUSES.map((status) => `${report.checks.filter((it) => it.status === status).length} ${status}`);
  const annotations = problemsOf(report).map((problem) => annotation(report, problem));
  const notices = acceptedIn(report).map((text) => `::notice title=envgate::${commandData(text)}`);
  return [...annotations, ...notices, `envgate doctor: ${totals.join(", ")}\n`].join("\n");
}
