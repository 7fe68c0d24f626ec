import { write } from "../system/terminal";

export const WIDTH = 80;

/** Names and paths come from users and repositories; none may move the cursor, recolour or reorder the text. */
export function printable(text: string): string {
  // Compiling the Unicode classes takes milliseconds.
  if (!/[^ -~]/.test(text)) return text;
  return text.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Cs}]/gu, (char) => `\\u{${char.codePointAt(0)?.toString(16)}}`);
}

export const count = (amount: number, noun: string): string => `${amount} ${noun}${amount === 1 ? "" : "s"}`;

export function listOf(names: readonly string[], most = Number.POSITIVE_INFINITY): string {
  const rest = names.length - most;
  return rest > 1 ? `${names.slice(0, most).join(", ")} and ${rest} more` : names.join(", ");
}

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

/** Aligned columns, the last one folded. */
export function table(rows: readonly (readonly string[])[], indent = 2): string[] {
  const cells = rows.map((row) => row.map(printable));
  const widthOf = (column: number): number =>
    cells.reduce((widest, row) => Math.max(widest, Math.min(row[column]?.length ?? 0, WIDEST_COLUMN)), 0) + 2;
  const widths = (cells[0] ?? []).slice(0, -1).map((_, column) => widthOf(column));
  return cells.map((row) => {
    const start = " ".repeat(indent) + widths.map((width, column) => `${row[column]}  `.padEnd(width)).join("");
    return (start + fold(row.at(-1) ?? "", Math.min(start.length, WIDTH - 24))).trimEnd();
  });
}

export const print = (lines: readonly string[]): void => write(1, `${lines.join("\n")}\n`);

/** JSON.stringify leaves C1 controls and direction marks raw, and a terminal obeys those too. */
export const toJson = (document: unknown): string =>
  JSON.stringify(document, null, 2).replace(
    /[\u007f-\u009f\u200e\u200f\u2028-\u202e\u2066-\u2069]/g,
    (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );

/** One line on standard error, with an optional second for the remedy. */
export function say(message: string, remedy?: string): void {
  write(2, `envgate: ${printable(message)}\n${remedy ? `  ${printable(remedy)}\n` : ""}`);
}

export const warn = (message: string): void => say(`warning: ${message}`);
