// The marked block in a start-up file. Pure.

const BEGIN = "# >>> envgate setup >>>";
const END = "# <<< envgate setup <<<";

/** Holds at most one line, so that a lost end mark never takes the user's lines with it. */
const BLOCK = new RegExp(String.raw`^${BEGIN}\r?\n(.*envgate.*\r?\n)?${END}(\r?\n)?`, "m");

export const hasBlock = (text: string): boolean => BLOCK.test(text);

export const hasBlockMark = (text: string): boolean => text.includes(BEGIN) || text.includes(END);

/** The whole text if it has no block, since a new one goes at the end. */
export const textBeforeBlock = (text: string): string => text.slice(0, BLOCK.exec(text)?.index);

/** What goes between a file's text and a block at its end. */
export function gapAfter(text: string, eol: string): string {
  if (text === "") return "";
  return text.endsWith("\n") ? eol : eol + eol;
}

/** A new block goes at the end, after whatever else sets PATH. One that is there stays in its place. */
export function withBlock(text: string, line: string, eol: string): string {
  const block = [BEGIN, line, END, ""].join(eol);
  return hasBlock(text) ? text.replace(BLOCK, () => block) : text + gapAfter(text, eol) + block;
}

export function withoutBlock(text: string, gap: string): string {
  const match = BLOCK.exec(text);
  if (!match) return text;
  const [before, after] = [text.slice(0, match.index), text.slice(match.index + match[0].length)];
  const trimmed = before.endsWith(gap) ? before.slice(0, before.length - gap.length) : before;
  const wasUnterminated = /\n.*\n/s.test(gap);
  if (trimmed.endsWith("\n") || trimmed === "") return trimmed + after;
  // What the user added after the block must not join the line before it.
  if (wasUnterminated && trimmed !== before) return trimmed + (after && gap.slice(gap.length / 2)) + after;
  return before + after;
}
