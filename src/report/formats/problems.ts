import { basename, isAbsolute, relative, sep } from "node:path";
import { ACCEPTED_ROW, type Check, type DoctorReport, type Finding } from "../check";

export const isProblem = ({ status }: Check): boolean => status === "fail" || status === "warn";

export const failsRun = (report: DoctorReport, { status }: Check): boolean =>
  status === "fail" || (status === "warn" && report.warningsFail);

export const acceptedIn = ({ checks }: DoctorReport): string[] =>
  checks.filter(({ id }) => id === ACCEPTED_ROW).map(({ summary }) => summary);

/** The path from the root with forward slashes, or undefined for a file outside it. */
export function fromRoot({ root }: DoctorReport, file: string): string | undefined {
  const path = relative(root, file);
  return isAbsolute(path) || path.split(sep)[0] === ".." ? undefined : path.replaceAll(sep, "/") || ".";
}

/** The name must start the message or follow a folder: a file may be called `archive`, and so may a word. */
function namesPlace(message: string, file: string, line: number | undefined): boolean {
  const endings = line ? [`:${line}`, `: line ${line}`] : [""];
  const names = endings.map((ending) => basename(file) + ending);
  return names.some((name) => message.includes(sep + name) || `${message}:`.startsWith(`${name}:`));
}

/** A finding as one line that makes sense away from its row: it gains the place and the name if it lacks them. */
export function describe(report: DoctorReport, { message, file, line, variable }: Finding): string {
  const suffix = line ? `:${line}` : "";
  const place = file && !namesPlace(message, file, line) && (fromRoot(report, file) ?? file) + suffix;
  return [place, variable && !message.includes(variable) && variable, message].filter(Boolean).join(": ");
}

export interface Problem {
  readonly check: Check;
  readonly finding: Finding | undefined;
  readonly level: "error" | "warning";
  /** What is wrong, then how to mend it. Not yet escaped. */
  readonly lines: readonly string[];
  readonly file: string | undefined;
  readonly line: number | undefined;
}

/** One for each finding of a check that warned or failed, or one for the check if it has no findings. */
export function problemsOf(report: DoctorReport): Problem[] {
  return report.checks.filter(isProblem).flatMap((check) =>
    (check.findings.length > 0 ? check.findings : [undefined]).map((finding) => ({
      check,
      finding,
      level: failsRun(report, check) ? "error" : "warning",
      lines: [finding ? describe(report, finding) : "", check.summary, ...check.remedy.split("\n")].filter(Boolean),
      file: finding?.file ?? report.configFile,
      line: finding?.file ? finding.line : undefined,
    })),
  );
}
