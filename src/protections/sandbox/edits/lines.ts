// Differences between lists of lines, and two sets of them applied together.

/** The lines from `start` up to `end` of the earlier text became `lines`, which begin at `at` in the later text. */
export interface Change {
  readonly start: number;
  readonly end: number;
  readonly at: number;
  readonly lines: readonly string[];
}

/** Past this many pairs of lines, all between the first and the last difference counts as one change. */
const MOST_COMPARISONS = 16_000_000;

/** The indexes of the lines that both have, in order. */
export function commonLines(a: readonly string[], b: readonly string[]): [number, number][] {
  const shortest = Math.min(a.length, b.length);
  let [head, tail] = [0, 0];
  while (head < shortest && a[head] === b[head]) head++;
  while (head + tail < shortest && a.at(-1 - tail) === b.at(-1 - tail)) tail++;
  const pairs = Array.from({ length: head }, (_, index): [number, number] => [index, index]);
  const [rows, columns] = [a.length - head - tail, b.length - head - tail];
  if (rows * columns <= MOST_COMPARISONS) {
    const lengths = new Uint16Array((rows + 1) * (columns + 1));
    const longest = (i: number, j: number): number => lengths[i * (columns + 1) + j] ?? 0;
    for (let i = rows - 1; i >= 0; i--)
      for (let j = columns - 1; j >= 0; j--)
        lengths[i * (columns + 1) + j] =
          a[head + i] === b[head + j] ? longest(i + 1, j + 1) + 1 : Math.max(longest(i + 1, j), longest(i, j + 1));
    for (let i = 0, j = 0; i < rows && j < columns; ) {
      if (a[head + i] === b[head + j]) pairs.push([head + i++, head + j++]);
      else if (longest(i + 1, j) >= longest(i, j + 1)) i++;
      else j++;
    }
  }
  for (let left = tail; left > 0; left--) pairs.push([a.length - left, b.length - left]);
  return pairs;
}

export function changesBetween(a: readonly string[], b: readonly string[]): Change[] {
  const changes: Change[] = [];
  let [start, at] = [0, 0];
  for (const [end, until] of [...commonLines(a, b), [a.length, b.length] as const]) {
    if (end > start || until > at) changes.push({ start, end, at, lines: b.slice(at, until) });
    [start, at] = [end + 1, until + 1];
  }
  return changes;
}

export const firstWord = (line = ""): string | undefined => /[\w.-]+/.exec(line.replace(/^\s*(export|-) /, ""))?.[0];

/** Lines that kept their first word become changes of their own, so that neighbours do not conflict. */
function splitByLine(base: readonly string[], change: Change): Change[] {
  const words = (lines: readonly string[]): string[] => lines.map((line) => firstWord(line) ?? line);
  const pairs = commonLines(words(base.slice(change.start, change.end)), words(change.lines));
  const parts: Change[] = [];
  let [from, to] = [0, 0];
  function cutAt(i: number, j: number): void {
    const lines = change.lines.slice(to, j);
    if (i > from || j > to)
      parts.push({ start: change.start + from, end: change.start + i, at: change.at + to, lines });
    [from, to] = [i, j];
  }
  for (const [i, j] of pairs) {
    cutAt(i, j);
    cutAt(i + 1, j + 1);
  }
  cutAt(change.end - change.start, change.lines.length);
  return parts;
}

/** Applies the changes of both to `base`. Where both changed a line, `preferred` wins. */
export function mergeLines(
  base: readonly string[],
  other: readonly string[],
  preferred: readonly string[],
): { lines: string[]; hasConflict: boolean } {
  const changesIn = (lines: readonly string[]): Change[] =>
    changesBetween(base, lines).flatMap((change) => splitByLine(base, change));
  const winning = changesIn(preferred);
  const identity = ({ start, end, lines }: Change): string => [start, end, ...lines].join("\n");
  const made = new Set(winning.map(identity));
  const wanted = changesIn(other).filter((change) => !made.has(identity(change)));
  const possible = wanted.filter(({ start, end }) => !winning.some((it) => it.start < end && start < it.end));
  const parts: (readonly string[])[] = [];
  let done = 0;
  for (const change of [...possible, ...winning].sort((a, b) => a.start - b.start || a.end - b.end)) {
    parts.push(base.slice(done, change.start), change.lines);
    done = change.end;
  }
  return { lines: [...parts.flat(), ...base.slice(done)], hasConflict: possible.length < wanted.length };
}
