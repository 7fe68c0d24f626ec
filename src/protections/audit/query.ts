import { type AuditRecord, parseRecord } from "./record";
import { eachLine, type Segment, withSegments } from "./segments";
import { tryReadHead } from "./verify";

export interface Query {
  /** The start of a launch's id. */
  readonly launch?: string;
  readonly agent?: string;
  readonly variable?: string;
  readonly since?: number;
  readonly until?: number;
  readonly last?: number;
}

/** Most launches end unseen, so their ids are forgotten by number: after between this many and twice this many. */
const REMEMBERED_LAUNCHES = 50_000;

function matcher({ launch, agent, variable, since, until }: Query): (record: AuditRecord) => boolean {
  let older = new Set<string | null>();
  let newer = new Set<string | null>();
  const isOfChosenLaunch = (record: AuditRecord): boolean => {
    if (record.event !== "launch") {
      // A name in a .env file is in no launch's lists.
      const isMasked = agent === undefined && "names" in record && [record.names].flat().includes(variable ?? "");
      return isMasked || newer.has(record.launch) || older.has(record.launch);
    }
    if (agent !== undefined && record.agent !== agent) return false;
    if (variable !== undefined && ![record.passed, record.brokered, record.withheld].flat().includes(variable))
      return false;
    if (newer.size >= REMEMBERED_LAUNCHES) {
      older = newer;
      newer = new Set();
    }
    newer.add(record.launch);
    return true;
  };
  return (record) =>
    (launch === undefined || (typeof record.launch === "string" && record.launch.startsWith(launch))) &&
    ((agent === undefined && variable === undefined) || isOfChosenLaunch(record)) &&
    (since === undefined || Date.parse(record.time) >= since) &&
    (until === undefined || Date.parse(record.time) <= until);
}

function scan(segments: readonly Segment[], query: Query, visit: (record: AuditRecord) => void): number {
  const matches = matcher(query);
  let unreadable = 0;
  for (const segment of segments) {
    eachLine(segment, 0, (line) => {
      const record = parseRecord(line);
      if (!record) unreadable++;
      else if (matches(record)) visit(record);
      return true;
    });
  }
  return unreadable;
}

/** Visits the matching records, oldest first. Returns the number of lines that are not records. */
export function queryLog(folder: string, query: Query, visit: (record: AuditRecord) => void): number {
  const head = tryReadHead(folder);
  return withSegments(folder, typeof head === "string" ? 1 : head.first, (segments) => {
    // Counting first keeps memory constant however large `last` is.
    let surplus = -(query.last ?? 0);
    if (query.last !== undefined) scan(segments, query, () => surplus++);
    return scan(segments, query, (record) => {
      if (surplus-- <= 0) visit(record);
    });
  });
}
