// Prompt histories and the like, which all projects append to. The agent gets this project's lines.
import { appendFileSync, closeSync, openSync, readSync } from "node:fs";
import type { SharedLog } from "../../../../agents/guard";
import { isTable } from "../../../../base/data";
import { redact } from "../../../../policy/detect/redact";
import { MIB, statOf } from "../../../../system/files";
import { sha256 } from "../../../../system/hash";
import { inRealFolder } from "./places";
import type { Written } from "./written";

/** These keep the start quick. */
const LONGEST_READ = MIB / 4;
const MOST_LINES = 200;

function readTail(path: string): string {
  const stats = statOf(path);
  if (!stats?.isFile()) return "";
  const tail = Buffer.alloc(Math.min(stats.size, LONGEST_READ));
  const fd = openSync(path, "r");
  try {
    return tail.toString("utf8", 0, readSync(fd, tail, 0, tail.length, stats.size - tail.length));
  } finally {
    closeSync(fd);
  }
}

function ownLines(log: SharedLog, text: string, conversations: ReadonlySet<string>): string[] {
  return text.split("\n").filter((line) => {
    try {
      const entry: unknown = JSON.parse(line);
      return isTable(entry) && log.isOwn(entry, conversations);
    } catch {
      return false;
    }
  });
}

const joined = (lines: readonly string[]): string => lines.map((line) => `${line}\n`).join("");

/** The agent's copy, and the digests of its lines. */
export function copyLog(log: SharedLog, conversations: ReadonlySet<string>): { text: string; digests: string[] } {
  const text = redact(joined(ownLines(log, readTail(log.path), conversations).slice(-MOST_LINES)));
  return { text, digests: text.split("\n").map(sha256) };
}

export function saveLog(
  log: SharedLog,
  digests: readonly string[],
  conversations: ReadonlySet<string>,
  written: Written,
): void {
  const known = new Set(digests);
  const lines = ownLines(log, String(written.read(inRealFolder(log.path)) ?? ""), conversations);
  const added = lines.filter((line) => !known.has(sha256(line)));
  if (added.length > 0) appendFileSync(log.path, joined(added), { mode: 0o600 });
}
