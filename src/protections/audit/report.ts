import { count, listOf, printable } from "../../base/text";
import { fold, WIDTH } from "../../report/text";

/** A record as it was read. The file may have been edited, so no field's type is taken on trust. */
export type Row = { readonly time: string; readonly event: string } & Readonly<Record<string, unknown>>;

export const LAUNCH_WIDTH = 8;
const MOST_WITHHELD = 12;

const columns = (time: string, launch: string, event: string): string =>
  `${time.padEnd(19)}  ${launch.padEnd(LAUNCH_WIDTH)}  ${event.padEnd(8)}  `;

export const AUDIT_HEADING = `${columns("Time", "Launch", "Event")}Details`;

/** A launch's lists start further left than its other details, to leave room for long names. */
const LIST_INDENT = 21;
const DETAIL_INDENT = columns("", "", "").length;

export const text = (value: unknown): string => (typeof value === "string" ? value : (JSON.stringify(value) ?? "?"));
export const names = (value: unknown): string[] => (Array.isArray(value) ? value.map(text) : []);

export function localTime(time: string): string {
  const date = new Date(time);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 19).replace("T", " ");
}

function details(row: Row): string {
  const field = (name: string): string => text(row[name]);
  const tool = (): string => `${field("server")} ${field("tool")}${row.origin ? ` at ${field("origin")}` : ""}`;
  const level = row.level ? `, level ${field("level")}` : "";
  const rules = names(row.rules).join(", ");
  const repairs = [
    row.lock && "freed a dead writer's lock",
    row.bytes && `dropped a torn line of ${field("bytes")} bytes`,
  ];
  const byEvent: Record<string, () => string> = {
    launch: () => `${field(row.agent ? "agent" : "program")}, profile ${field("profile")}${level}`,
    exit: () => (row.signal ? `signal ${field("signal")}` : `code ${field("code")}`),
    scan: () => `${field("verdict")}, ${row.ran ? "let through" : "stopped"}${rules && `: ${rules}`}`,
    request: () => `#${field("id")} ${field("route")}`,
    response: () => `#${field("id")} ${field("route")}: ${field("status")} in ${field("ms")} ms`,
    mask: () => `#${field("id")} ${listOf(names(row.names)) || listOf(names(row.shapes))}`,
    restore: () => `${listOf(names(row.names))} in ${field("file")}`,
    allow: () =>
      `${row.removed ? "took back " : ""}${listOf(names(row.names))} in ${row.folder ? field("folder") : "every project"}`,
    host: () => `${field("host")}${row.allowed ? "" : ": refused"}`,
    grant: () =>
      `${field("name")}: ${field("method")}${row.host ? ` at ${field("host")}` : ""}${row.allowed ? "" : ", refused"}`,
    keep: () => `${field("action")} ${listOf(names(row.paths), MOST_WITHHELD)}`,
    unlogged: () => `${field("count")} more records of ${field("what")}`,
    call: () => `#${field("id")} ${tool()}`,
    result: () => `#${field("id")} ${tool()}: ${field("outcome")} in ${field("ms")} ms`,
    repair: () => repairs.filter(Boolean).join(", "),
    prune: () => `deleted the records up to ${field("through")}`,
    archive: () => `the ${row.intact ? "intact" : "broken"} log went to ${field("folder")}`,
  };
  return Object.hasOwn(byEvent, row.event) ? (byEvent[row.event]?.() ?? "") : "";
}

/** Folds at spaces, and cuts a path or a name that is too long for a line. */
function fit(content: string, indent: number): string {
  const safe = printable(content);
  const room = WIDTH - indent;
  if (safe.length <= room) return safe;
  return fold(safe.replace(new RegExp(`\\S{${room}}(?=\\S)`, "g"), "$& "), indent);
}

function launchLines(row: Row, variable: string | undefined): string[] {
  const withheld = names(row.withheld);
  // The variable that was asked for is never among those left out.
  const ordered = [...withheld.filter((it) => it === variable), ...withheld.filter((it) => it !== variable)];
  const lists = [
    ["folder", text(row.folder)],
    ["passed", listOf(names(row.passed))],
    ["brokered", listOf(names(row.brokered))],
    ["withheld", listOf(ordered, MOST_WITHHELD)],
  ] as const;
  return lists
    .filter(([, content]) => content !== "")
    .map(([label, content]) => `${" ".repeat(LIST_INDENT)}${label.padEnd(10)}${fit(content, LIST_INDENT + 10)}`);
}

export function auditRow(row: Row, variable?: string): string {
  const launch = printable(text(row.launch ?? "-")).slice(0, LAUNCH_WIDTH);
  const start = columns(localTime(row.time), launch, printable(row.event).slice(0, 8));
  const first = (start + fit(details(row), DETAIL_INDENT)).trimEnd();
  return row.event === "launch" ? [first, ...launchLines(row, variable)].join("\n") : first;
}

export const intactSummary = ({ records, files }: { records: number; files: number }): string =>
  records === 0
    ? "nothing has been logged yet"
    : `the chain is intact: ${count(records, "record")} in ${count(files, "file")}`;
