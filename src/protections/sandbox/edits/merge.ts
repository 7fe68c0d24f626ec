// Merges the edits of a redacted copy into the real file's bytes. It is pure.
import { redactFile } from "../../../credentials/content";
import { LARGEST_OTHER_FILE } from "../../../credentials/file";
import { decodeVerbatim, encodeVerbatim } from "../../../system/text";
import { commonLines, mergeLines } from "./lines";
import { restoreSecrets } from "./restore";
import type { Redaction } from "./withheld";

/** The secrets come from `current`, so one that the user has replaced meanwhile never comes back. */
export interface Versions {
  /** The redacted copy before the edits. */
  readonly base: Buffer;
  readonly edited: Buffer;
  /** The real file. */
  readonly current: Buffer;
}

export interface Merged {
  /** What the real file is to hold. It has every secret of `current`, and redacts to a text without them. */
  readonly content: Buffer;
  /** What was not applied and why, as clauses for the user. They hold no secret. */
  readonly problems: readonly string[];
}

const textOf = (bytes: Buffer): string => decodeVerbatim(bytes).replaceAll("\r\n", "\n");

/** Unchanged lines keep their bytes, and the others get the file's encoding and first line ending. */
function savedLike(current: Buffer, text: string): Buffer | undefined {
  const verbatim = decodeVerbatim(current);
  const ending = /\r?\n/.exec(verbatim)?.[0] ?? "\n";
  const mark = encodeVerbatim(current, "");
  const split = (whole: string): string[] => whole.split(/(?<=\n)/);
  const encode = (line: string): Buffer => encodeVerbatim(current, line).subarray(mark.length);
  const isUtf16 = mark.length === 2;
  const saved = isUtf16
    ? split(verbatim).map(encode)
    : split(current.toString("latin1", mark.length)).map((line) => Buffer.from(line, "latin1"));
  const lines = split(text);
  const unchanged = new Map(commonLines(lines, split(textOf(current))));
  // This character stands for bytes in an encoding that is not known.
  if (lines.some((line, index) => line.includes("\uFFFD") && !unchanged.has(index))) return undefined;
  const encoded = lines.map((line, index) => saved[unchanged.get(index) ?? -1] ?? encode(line.replace("\n", ending)));
  return Buffer.concat([mark, ...encoded]);
}

export function mergeEdits(redaction: Redaction, { base, edited, current }: Versions): Merged {
  const refused = (reason: string): Merged => ({ content: current, problems: [`no edit was applied, as ${reason}`] });
  if (edited.equals(base)) return { content: current, problems: [] };
  const real = textOf(current);
  const redacted = redactFile(redaction.readAs, real, redaction.keep);
  if (redacted === undefined) return refused("the file can no longer be redacted");
  const merged = mergeLines(textOf(base).split("\n"), textOf(edited).split("\n"), redacted.split("\n"));
  const restored = restoreSecrets(redaction, real, merged.lines.join("\n"));
  if (!restored) return refused("a secret would have been lost, misplaced or exposed");
  const content = savedLike(current, restored.text);
  if (!content) return refused("a changed line is not valid Unicode");
  // A later launch might not search a larger one.
  if (content.length > LARGEST_OTHER_FILE && current.length <= LARGEST_OTHER_FILE)
    return refused("the file would be over 1 MiB");
  const problems = [
    restored.keptKeys.length > 0 && `kept ${restored.keptKeys.join(", ")} unchanged, to protect the secret`,
    restored.hasStrayPlaceholder && "a new line has a placeholder where you must fill in a value",
    merged.hasConflict && "kept your own change to a line that the agent changed too",
  ];
  return { content, problems: problems.filter((problem) => problem !== false) };
}
