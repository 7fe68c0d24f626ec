import { count, printable } from "../../base/text";
import { ACCEPTED_ROW, type Check, type DoctorReport, type Status } from "../check";
import { style } from "../style";
import { fold, toJson } from "../text";
import { describe } from "./problems";

const ORDER: Status[] = ["fail", "warn", "skip", "pass"];
const COLOURS = { fail: style.red, warn: style.yellow, skip: style.dim, pass: style.green };
const MOST_FINDINGS = 20;

function row(
  report: DoctorReport,
  { id, status, summary, remedy, findings }: Check,
  idWidth: number,
  colour: boolean,
): string[] {
  const label = colour ? COLOURS[status](status) : status;
  if (status === "pass" || status === "skip") return [`${label}  ${id.padEnd(idWidth)}  ${fold(summary, idWidth + 8)}`];
  const [advice = "", ...toCopy] = remedy.split("\n");
  const more = findings.length - MOST_FINDINGS;
  return [
    `${label}  ${fold(`${id}: ${summary}`, 6)}`,
    ...findings.slice(0, MOST_FINDINGS).map((finding) => `        ${fold(describe(report, finding), 8)}`),
    ...(more > 0 ? [`        and ${more} more (--json lists them)`] : []),
    ...(remedy ? [`      → ${fold(advice, 8)}`] : []),
    ...toCopy.map((line) => `          ${printable(line)}`),
    "",
  ];
}

/** A CI runner obeys these in any log, and names and paths may hold them. */
export const withoutRunnerCommands = (text: string): string =>
  text.replaceAll("##[", "##\\[").replace(/^(\s*)::/gm, "$1\\::");

export function toText(report: DoctorReport, colour = false, showsPasses = true): string {
  const { checks } = report;
  const having = (status: Status): Check[] => checks.filter((check) => check.status === status);
  // What `--ignore` accepts must not go unseen in a job's log.
  const shown = ORDER.flatMap(having).filter(
    ({ id, status }) => showsPasses || status !== "pass" || id === ACCEPTED_ROW,
  );
  const idWidth = Math.max(...shown.map(({ id }) => id.length));
  const rows = shown.flatMap((check) => row(report, check, idWidth, colour));
  const totals = `${having("fail").length} failed, ${count(having("warn").length, "warning")}, ${having("pass").length} passed`;
  const hint = shown.length < checks.length ? " (--all lists them)" : "";
  const body = withoutRunnerCommands(rows.join("\n").trimEnd());
  return `${body && `${body}\n\n`}${totals}${hint}.\n`;
}

export const toJsonReport = ({ checks }: DoctorReport): string =>
  `${toJson({ version: 1, ok: checks.every(({ status }) => status !== "fail"), checks }).replaceAll("##[", "##\\u005b")}\n`;
