// The canonical form of a record, which docs/audit.md specifies.

import { strictJson } from "../../base/data";
import { sha256 } from "../../system/hash";
import type { AuditEvent } from "../events";

/** What the log says about itself. */
export type MaintenanceEvent = { readonly launch: null } & (
  | { readonly event: "repair"; readonly lock: boolean; readonly bytes: number }
  | { readonly event: "prune"; readonly through: number }
  | { readonly event: "archive"; readonly folder: string; readonly intact: boolean }
);

export type LogEvent = ({ readonly launch: string } & AuditEvent) | MaintenanceEvent;

export type AuditRecord = LogEvent & {
  readonly version: number;
  readonly seq: number;
  readonly time: string;
  readonly prev: string;
  readonly hash: string;
};

export const NO_HASH = "0".repeat(64);
export const NEWLINE = 0x0a;
/** Readers hold a line at a time, so this bounds their memory. */
export const LONGEST_LINE = 8 * 2 ** 20;

const OPENING = '{"version":1,"seq":';
const HASH_MEMBER_LENGTH = ',"hash":""}'.length + 64;
const PREV_MEMBER_LENGTH = ',"prev":""'.length + 64;
const CLOSING_BRACE = 0x7d;
const COMMA = 0x2c;

export function serializeRecord(event: LogEvent, seq: number, prev: string): { line: string; hash: string } {
  const body = JSON.stringify({ version: 1, seq, time: new Date().toISOString(), ...event, prev });
  const hash = sha256(body);
  return { line: `${body.slice(0, -1)},"hash":"${hash}"}\n`, hash };
}

/** The hash of a line (without its newline), if it is the one that the line states. */
export function verifiedHash(line: Buffer): string | undefined {
  const cut = line.length - HASH_MEMBER_LENGTH;
  if (line[cut] !== COMMA) return undefined;
  // Closing the object in place saves a copy of every line.
  line[cut] = CLOSING_BRACE;
  const hash = sha256(line.subarray(0, cut + 1));
  line[cut] = COMMA;
  return line.toString("latin1", cut) === `,"hash":"${hash}"}` ? hash : undefined;
}

/** NaN if the line is not of this format's version. */
export function seqOf(line: Buffer): number {
  const start = line.toString("latin1", 0, OPENING.length + 16);
  return start.startsWith(OPENING) ? Number.parseInt(start.slice(OPENING.length), 10) : Number.NaN;
}

export function prevOf(line: Buffer): string {
  const end = line.length - HASH_MEMBER_LENGTH;
  return line.toString("latin1", end - PREV_MEMBER_LENGTH + ',"prev":"'.length, end - 1);
}

/** Undefined for a line that is not a record. It says nothing of the chain. */
export function parseRecord(line: Buffer): AuditRecord | undefined {
  const record = Object(strictJson(line.toString()));
  const hasTime = typeof record.time === "string" && Date.parse(record.time) >= 0;
  return Number.isInteger(record.seq) && typeof record.event === "string" && hasTime ? record : undefined;
}
