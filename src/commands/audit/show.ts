import { UserError } from "../../base/errors";
import { count } from "../../base/text";
import { stateFolder } from "../../config/locations";
import { ARCHIVE_REMEDY, knownBreak } from "../../protections/audit/break";
import { auditFolder } from "../../protections/audit/layout";
import { type Query, queryLog } from "../../protections/audit/query";
import { AUDIT_HEADING, auditRow } from "../../protections/audit/report";
import { SUMMARY_HEADING, summariseLog } from "../../protections/audit/summary";
import { style } from "../../report/style";
import { print, toJson } from "../../report/text";
import { readHost } from "../../system/host";
import { say } from "../../system/messages";
import { isTerminal, write } from "../../system/terminal";

export interface ShowOptions extends Pick<Query, "launch" | "agent" | "variable"> {
  readonly json?: boolean;
  readonly details?: boolean;
  readonly since?: string;
  readonly until?: string;
  readonly last?: string | number;
}

const UNIT_SECONDS: Readonly<Record<string, number>> = { s: 1, m: 60, h: 3600, d: 86_400, w: 604_800 };
const BATCH_LENGTH = 65_536;

/** A date alone is the whole of that local day. */
function parseTime(flag: "since" | "until", given: string | undefined): number | undefined {
  if (given === undefined) return undefined;
  const [, amount, unit = ""] = /^(\d+)([smhdw])$/.exec(given.trim()) ?? [];
  if (amount) return Date.now() - Number(amount) * (UNIT_SECONDS[unit] ?? 0) * 1000;
  const [, day = "", clock] = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d\S*))?$/.exec(given.trim()) ?? [];
  const time = Date.parse(`${day}T${clock ?? (flag === "since" ? "00:00" : "23:59:59.999")}`);
  // Date.parse would take 30 February for a day in March.
  if (day && !Number.isNaN(time) && new Date(day).toISOString().startsWith(day)) return time;
  throw new UserError(
    `--${flag} is not a time.`,
    "Give an age (30m, 12h, 7d), or a date (2025-03-01, 2025-03-01T14:30).",
  );
}

function parseQuery({ launch, agent, variable, ...options }: ShowOptions): Query {
  if (options.last !== undefined && !/^0*[1-9]\d*$/.test(String(options.last))) {
    throw new UserError("--last is not a positive whole number.", "For example: envgate audit show --last 20");
  }
  const last = options.last === undefined ? undefined : Number(options.last);
  const [since, until] = [parseTime("since", options.since), parseTime("until", options.until)];
  if (since !== undefined && until !== undefined && since > until) {
    throw new UserError("--since is later than --until.", "Swap them.");
  }
  return { launch, agent, variable, since, until, last };
}

const isFiltered = (query: Query): boolean => Object.values(query).some((it) => it !== undefined);

/** Each of these two returns the number of lines that are not records. */
function showLaunches(folder: string, query: Query): number {
  const { lines, unreadable } = summariseLog(folder, query);
  const hint = isTerminal(1) ? ["", "For names and every record: envgate audit show --details --launch ID"] : [];
  const none = isFiltered(query) ? "No launch matches." : "No launch is recorded.";
  print(lines.length > 0 ? [style.bold(SUMMARY_HEADING), ...lines, ...hint] : [none]);
  return unreadable;
}

function showRecords(folder: string, query: Query, options: ShowOptions): number {
  let pending = options.json ? '{\n  "version": 1,\n  "records": [' : "";
  let shown = 0;
  const unreadable = queryLog(folder, query, (record) => {
    if (options.json) pending += `${shown === 0 ? "" : ","}\n    ${toJson(record).replace(/\n */g, " ")}`;
    else
      pending += `${shown === 0 ? `${style.bold(AUDIT_HEADING)}\n` : ""}${auditRow({ ...record }, query.variable)}\n`;
    shown++;
    if (pending.length < BATCH_LENGTH) return;
    write(1, pending);
    pending = "";
  });
  if (options.json) pending += "\n  ]\n}\n";
  else if (shown === 0) pending = isFiltered(query) ? "No record matches.\n" : "There are no records.\n";
  write(1, pending);
  return unreadable;
}

export async function show(options: ShowOptions): Promise<void> {
  const query = parseQuery(options);
  const folder = auditFolder(stateFolder(readHost()));
  const unreadable =
    options.json || options.details ? showRecords(folder, query, options) : showLaunches(folder, query);
  const broken = knownBreak(folder);
  if (broken) say(`warning: the audit log is broken: ${broken}.`, ARCHIVE_REMEDY);
  if (unreadable > 0) say(`warning: left out ${count(unreadable, "unreadable line")}.`, "Run: envgate audit verify");
}
