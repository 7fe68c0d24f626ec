import { count } from "../../base/text";
import type { Check, DoctorReport, Status } from "../check";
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
  const more = findings.length - MOST_FINDINGS;
  return [
    `${label}  ${fold(`${id}: ${summary}`, 6)}`,
    ...findings.slice(0, MOST_FINDINGS).map((finding) => `        ${fold(describe(report, finding), 8)}`),
    ...(more > 0 ? [`        and ${more} more (--json lists them)`] : []),
    ...(remedy ? [`      → ${fold(remedy, 8)}`] : []),
    "",
  ];
}

export function toText(report: DoctorReport, colour = false): string {
  const { checks } = report;
  const having = (status: Status): Check[] => checks.filter((check) => check.status === status);
  const idWidth = Math.max(...checks.map(({ id }) => id.length));
  const rows = ORDER.flatMap(having).flatMap((check) => row(report, check, idWidth, colour));
  const totals = `${having("fail").length} failed, ${count(having("warn").length, "warning")}, ${having("pass").length} passed.`;
  // A CI runner obeys these in any log, and names and paths may hold them.
  const body = rows
    .join("\n")
    .trimEnd()
    .replaceAll("##[", "##\\[")
    .replace(/^(\s*)::/gm, "$1\\::");
  return `${body}\n\n${totals}\n`;
}

export const toJsonReport = ({ checks }: DoctorReport): string =>
  `${toJson({ version: 1, ok: checks.every(({ status }) => status !== "fail"), checks }).replaceAll("##[", "##\\u005b")}\n`;
