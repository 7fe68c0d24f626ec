// Where and when one secret occurs in one file.

export const MOST_LINES = 5;

export interface Tally {
  /** The first few. */
  readonly lines: number[];
  /** How many lines have it. */
  count: number;
  lastLine: number;
  /** The times that those lines state, in milliseconds. Undefined stands for a line that states none. */
  readonly times: Set<number | undefined>;
  /** Only a part of it that could be an ordinary word was found. */
  isOnlyWord: boolean;
}

export const emptyTally = (): Tally => ({ lines: [], count: 0, lastLine: 0, times: new Set(), isOnlyWord: true });

/** With a backslash before it, the key is in a text that the record only quotes. */
const TIME = /(?<!\\)"(?:timestamp|ts)": ?(?:"([^"]{10,40})"|(\d{9,13})\b)/;

/** Smaller numbers count seconds. */
const LEAST_MILLISECONDS = 1e11;

/** When a transcript's record was written, to the second. */
function timeIn(record: string): number | undefined {
  const [, date = "", digits] = TIME.exec(record) ?? [];
  const number = Number(digits);
  const time = digits ? number * (number < LEAST_MILLISECONDS ? 1000 : 1) : Date.parse(date);
  return Number.isNaN(time) ? undefined : time - (time % 1000);
}

/** Lines must come in order. One that was counted already is left out. */
export function countLine(tally: Tally, line: number, textOf: (line: number) => string): void {
  if (line <= tally.lastLine) return;
  tally.lastLine = line;
  if (++tally.count <= MOST_LINES) tally.lines.push(line);
  tally.times.add(timeIn(textOf(line)));
}
