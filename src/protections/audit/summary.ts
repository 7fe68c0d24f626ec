// `audit show`'s one line for each launch.
import { printable } from "../../base/text";
import { WIDTH } from "../../report/text";
import { type Query, queryLog } from "./query";
import { LAUNCH_WIDTH, localTime, names, type Row, text } from "./report";

interface Summary {
  readonly time: string;
  /** Unknown if the launch's first record has been deleted. */
  command: string;
  profile: string;
  passed: number;
  withheld: number;
  blocked: number;
  /** What became of the variable that was asked about. */
  readonly fates: string[];
  end: string;
}

const NAME_WIDTH = 10;

const cut = (content: string, width: number): string =>
  content.length > width ? `${content.slice(0, width - 2)}..` : content.padEnd(width);

const columns = (time: string, launch: string, command: string, profile: string): string =>
  `${time.padEnd(16)}  ${launch.padEnd(LAUNCH_WIDTH)}  ${cut(command, NAME_WIDTH)} ${cut(profile, NAME_WIDTH)} `;

export const SUMMARY_HEADING = `${columns("Time", "Launch", "Command", "Profile")}Outcome`;

const isBlocked = (row: Row): boolean => row.ran === false || row.allowed === false;

function add(summary: Summary, row: Row, variable: string | undefined): void {
  const note = (field: string, fate: string): void => {
    if (names(row[field]).includes(variable ?? "") && !summary.fates.includes(fate)) summary.fates.push(fate);
  };
  if (isBlocked(row)) summary.blocked++;
  if (row.event === "exit") summary.end = row.signal ? text(row.signal) : `exit ${text(row.code)}`;
  if (row.event === "mask") note("names", "masked");
  if (row.event === "restore") note("names", "restored");
  if (row.event === "keep")
    Object.assign(summary, { command: "keep", profile: "-", end: `${text(row.files)} ${text(row.action)}` });
  if (row.event !== "launch") return;
  summary.command = row.agent ? text(row.agent) : text(row.program).replace(/.*[\\/]/s, "");
  summary.profile = text(row.profile);
  summary.passed = names(row.passed).length;
  summary.withheld = names(row.withheld).length;
  for (const field of ["passed", "brokered", "withheld"]) note(field, field);
}

function lineOf(launch: string, { time, command, profile, passed, withheld, blocked, fates, end }: Summary): string {
  const id = printable(launch).slice(0, LAUNCH_WIDTH);
  const start = columns(localTime(time).slice(0, 16), id, printable(command), printable(profile));
  const amount = (number: number, what: string): string[] => (number > 0 ? [`${number} ${what}`] : []);
  const variables = fates.length > 0 ? fates : [...amount(passed, "passed"), ...amount(withheld, "withheld")];
  // The most telling part comes first, since the last ones are left out if the line is full.
  const parts = [...amount(blocked, "blocked"), ...variables, ...(end ? [printable(end)] : [])];
  while (parts.length > 1 && start.length + parts.join(", ").length > WIDTH) parts.pop();
  return (start + parts.join(", ")).slice(0, WIDTH).trimEnd();
}

/** A line for each launch that has a matching record, oldest first. Here `last` counts launches. */
export function summariseLog(folder: string, { last, ...filters }: Query): { lines: string[]; unreadable: number } {
  const matching = new Set<string>();
  const unreadable = queryLog(folder, filters, ({ launch }) => {
    if (typeof launch === "string") matching.add(launch);
  });
  const chosen = new Set([...matching].slice(last === undefined ? 0 : -last));
  const summaries = new Map<string, Summary>();
  // A filter can leave out a launch's first or last record, so the log is read again without one.
  queryLog(folder, {}, (record) => {
    const { launch, time } = record;
    if (launch === null || !chosen.has(launch)) return;
    const empty = { time, command: "?", profile: "?", passed: 0, withheld: 0, blocked: 0, fates: [], end: "" };
    const summary = summaries.get(launch) ?? empty;
    summaries.set(launch, summary);
    add(summary, { ...record }, filters.variable);
  });
  return { lines: [...summaries].map(([launch, summary]) => lineOf(launch, summary)), unreadable };
}
