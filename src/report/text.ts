import { printable } from "../base/text";
import { write } from "../system/terminal";

export const WIDTH = 80;

/** Folds at spaces, for text that starts at column `indent`. */
export function fold(text: string, indent: number): string {
  const lines = [""];
  for (const word of printable(text).split(" ")) {
    const line = lines.pop() ?? "";
    if (line === "") lines.push(word);
    else if (indent + line.length + word.length < WIDTH) lines.push(`${line} ${word}`);
    else lines.push(line, word);
  }
  return lines.join(`\n${" ".repeat(indent)}`);
}

const WIDEST_COLUMN = 38;

const isTooWide = (text: string): boolean => text.split("\n").some((line) => line.length > WIDTH);

/** Aligned columns, the last one folded. It goes on lines of its own if it does not fit beside the others. */
export function table(rows: readonly (readonly string[])[], indent = 2): string[] {
  const cells = rows.map((row) => row.map(printable));
  const widthOf = (column: number): number =>
    cells.reduce((widest, row) => Math.max(widest, Math.min(row[column]?.length ?? 0, WIDEST_COLUMN)), 0) + 2;
  const widths = (cells[0] ?? []).slice(0, -1).map((_, column) => widthOf(column));
  return cells.map((row) => {
    const start = " ".repeat(indent) + widths.map((width, column) => `${row[column]}  `.padEnd(width)).join("");
    const last = row.at(-1) ?? "";
    const beside = (start + fold(last, Math.min(start.length, WIDTH - 24))).trimEnd();
    if (row.length === 1 || !isTooWide(beside)) return beside;
    const below = `${start.trimEnd()}\n${" ".repeat(indent + 4)}${fold(last, indent + 4)}`;
    return isTooWide(below) ? beside : below;
  });
}

export const print = (lines: readonly string[]): void => write(1, `${lines.join("\n")}\n`);

/** JSON.stringify leaves C1 controls and direction marks raw, and a terminal obeys those too. */
export const toJson = (document: unknown): string =>
  JSON.stringify(document, null, 2).replace(
    /[\u007f-\u009f\u200e\u200f\u2028-\u202e\u2066-\u2069]/g,
    (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
