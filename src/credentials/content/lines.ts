// Lines of a text, without what a tool printed before each.

/** A line number as `cat -n`, Claude and OpenCode print it, grep's file and line, or a diff's sign. */
const PREFIX = /^(?: {0,8}\d{1,7}(?:\t|→|: ?|\| ?|-(?=\D))|[\w./-]{1,200}?[:-]\d{1,7}[:-])?(?:[+-](?!-))?/;

/** No setting's line is longer, and the bound keeps the search of one huge line linear. */
const LONGEST_HEAD = 240;

export interface Line {
  /** The offset of `content`. */
  readonly start: number;
  readonly content: string;
  /** Where the following line starts. */
  readonly next: number;
}

export const withoutPrefix = (line: string): string => line.slice(PREFIX.exec(line)?.[0].length);

/** The end of what the line has before an offset. */
export function headOf(text: string, at: number): string {
  const before = text.slice(Math.max(0, at - LONGEST_HEAD), at);
  return before.slice(before.lastIndexOf("\n") + 1);
}

export function lineFrom(text: string, at: number): Line {
  const newline = text.indexOf("\n", at);
  const end = newline < 0 ? text.length : newline;
  const whole = text.slice(at, text[end - 1] === "\r" ? end - 1 : end);
  const content = withoutPrefix(whole);
  return { start: at + whole.length - content.length, content, next: end + 1 };
}

export function* linesFrom(text: string, at: number): Generator<Line> {
  for (let next = at; next < text.length; ) {
    const line = lineFrom(text, next);
    yield line;
    next = line.next;
  }
}
