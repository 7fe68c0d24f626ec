/** Offsets into a file's text. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

export type Escapes = "backslash" | "entities";

/** A value and its key. The span is the value as it is written, without its quotes. */
export interface Field extends Span {
  readonly name: string;
  /** As the file's own program reads it. */
  readonly value: string;
  /** The key of the table that it is in. */
  readonly parent?: string | undefined;
  readonly escapes?: Escapes | undefined;
  /** A number, whose replacement needs quotes. */
  readonly isNumber?: boolean;
  /** It may be a sentence, as in a comment. */
  readonly isDoubtful?: boolean;
}

/** A secret, and what is to stand in its place if that is not the usual text. */
export interface Finding extends Span {
  readonly name: string | undefined;
  readonly value: string;
  readonly standIn?: string | undefined;
  /** What its own shape shows it to be, such as `github-token`. */
  readonly shape?: string | undefined;
}

/** A secret that is written as it is. */
export const found = (value: string, start: number, name?: string): Finding => ({
  name,
  value,
  start,
  end: start + value.length,
});

export const shifted = <Item extends Span>(item: Item, by: number): Item => ({
  ...item,
  start: item.start + by,
  end: item.end + by,
});

export const byPosition = (a: Span, b: Span): number => a.start - b.start || b.end - a.end;

const ESCAPE: Record<Escapes, RegExp> = {
  backslash: /\\(?:u([\da-fA-F]{4})|\r?\n[ \t]*|([nrt"'\\/$`:=#! ]))/g,
  entities: /&(?:#x([\da-fA-F]{1,4})|(amp|lt|gt|quot|apos|#\d{1,5}));/g,
};

const NAMED: Record<string, string> = { n: "\n", r: "\r", t: "\t", amp: "&", lt: "<", gt: ">", quot: '"', apos: "'" };

function characterOf(hex: string | undefined, name = ""): string {
  if (hex) return String.fromCharCode(Number.parseInt(hex, 16));
  return /^#\d/.test(name) ? String.fromCharCode(Number(name.slice(1))) : (NAMED[name] ?? name);
}

export const unescaped = (raw: string, escapes: Escapes | undefined): string =>
  escapes && raw.includes(escapes === "backslash" ? "\\" : "&")
    ? raw.replace(ESCAPE[escapes], (_, hex, name) => characterOf(hex, name))
    : raw;

/** For each character of the unescaped text and for its end, the offset in `raw`. */
export function rawOffsets(raw: string, escapes: Escapes): number[] {
  const offsets: number[] = [];
  let at = 0;
  for (const match of raw.matchAll(ESCAPE[escapes])) {
    while (at < match.index) offsets.push(at++);
    if (characterOf(match[1], match[2]) !== "") offsets.push(at);
    at += match[0].length;
  }
  while (at <= raw.length) offsets.push(at++);
  return offsets;
}

/** The field for a value that starts at `at` and is written with `quotes` quote characters on each side. */
export function fieldAt(name: string, written: string, at: number, quotes = 0, escapes?: Escapes): Field {
  const raw = written.slice(quotes, written.length - quotes);
  return { name, value: unescaped(raw, escapes), start: at + quotes, end: at + quotes + raw.length, escapes };
}

/** The matches of a sticky pattern that start at some of the offsets, and do not overlap. */
export function* matchesAt(pattern: RegExp, text: string, offsets: readonly number[]): Generator<RegExpExecArray> {
  let readUpTo = 0;
  for (const at of offsets) {
    const match = at >= readUpTo && matchAt(pattern, text, at);
    if (!match) continue;
    readUpTo = at + match[0].length;
    yield match;
  }
}

export function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

/** Quicker than `matchAt`, since it builds no match. */
export function startsAt(pattern: RegExp, text: string, at: number): boolean {
  pattern.lastIndex = at;
  return pattern.test(text);
}
