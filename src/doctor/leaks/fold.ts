// Folding gives every spelling of a text the same bytes. It undoes percent and JSON escapes, to any depth, and leaves
// out white space, `+` and NUL, which covers forms, wrapped lines and UTF-16. Values and files are folded alike.
import type { Window } from "./window";

const [NEWLINE, PERCENT, BACKSLASH, LETTER_U] = [0x0a, 0x25, 0x5c, 0x75];
const [ORDINARY, OMITTED, OPENS_ESCAPE] = [0, 1, 2];
/** How many bytes after its `%` or `\` an escape may end. */
const LONGEST_ESCAPE = 5;

const tableOf = (entry: (char: string) => number): Int8Array =>
  Int8Array.from({ length: 256 }, (_, byte) => entry(String.fromCharCode(byte)));

const KINDS = tableOf((char) => {
  if ("\0\b\t\n\f\r +".includes(char)) return OMITTED;
  return "%\\".includes(char) ? OPENS_ESCAPE : ORDINARY;
});
const DIGITS = tableOf((char) => "0123456789abcdef".indexOf(char.toLowerCase()));
const NAMES_A_SPACE = tableOf((char) => Number("btnfr".includes(char)));

/** Negative unless both bytes are hexadecimal digits. */
const hexPair = (bytes: Uint8Array, at: number): number =>
  ((DIGITS[bytes[at] as number] as number) << 4) | (DIGITS[bytes[at + 1] as number] as number);

/** Each half of a surrogate pair is written by itself, so a value's escaped spelling is searched for too. */
function appendWide(out: Uint8Array, length: number, unit: number): number {
  const lead =
    unit < 0x800
      ? append(out, length, 0xc0 | (unit >> 6))
      : append(out, append(out, length, 0xe0 | (unit >> 12)), 0x80 | ((unit >> 6) & 0x3f));
  return append(out, lead, 0x80 | (unit & 0x3f));
}

/** Adds a byte, undoes any escape that it completes, and returns the new length. */
function append(out: Uint8Array, length: number, first: number): number {
  let end = length;
  let byte = first;
  while (KINDS[byte] !== OMITTED) {
    if (end > 0 && out[end - 1] === BACKSLASH && byte !== LETTER_U && KINDS[byte] === ORDINARY) {
      while (end > 0 && out[end - 1] === BACKSLASH) end--;
      if (NAMES_A_SPACE[byte]) return end;
    }
    out[end++] = byte;
    if (end >= 3 && out[end - 3] === PERCENT) {
      byte = hexPair(out, end - 2);
      if (byte < 0) return end;
      end -= 3;
    } else if (end >= 6 && out[end - 6] === BACKSLASH && out[end - 5] === LETTER_U) {
      byte = (hexPair(out, end - 4) << 8) | hexPair(out, end - 2);
      if (byte < 0) return end;
      end -= 6;
      if (byte >= 0x80) return appendWide(out, end, byte);
    } else return end;
  }
  return end;
}

/** Folds `raw` from `start` on to the end of `folded`, and notes the lines of both. */
export function foldInto(folded: Window, raw: Window, start: number): void {
  const [source, out, end] = [raw.bytes, folded.bytes, raw.length];
  let length = folded.length;
  let lines = 0;
  // Most bytes are far from any escape, and are only copied.
  let carefulUntil = length + LONGEST_ESCAPE;
  for (let at = start; at < end; at++) {
    const byte = source[at] as number;
    const kind = KINDS[byte];
    if (kind === ORDINARY) {
      if (length >= carefulUntil) out[length++] = byte;
      else length = append(out, length, byte);
    } else if (kind === OPENS_ESCAPE) {
      out[length++] = byte;
      carefulUntil = length + LONGEST_ESCAPE;
    } else if (byte === NEWLINE) {
      raw.lineStarts[lines] = at + 1;
      folded.lineStarts[lines++] = length;
    }
  }
  folded.length = length;
  folded.lineCount = raw.lineCount = lines;
}

/** A value's folded form, less an unfinished escape at its end, which would join with whatever follows it. */
export function foldValue(value: Buffer): Buffer {
  const out = Buffer.alloc(value.length);
  const length = value.reduce((end, byte) => append(out, end, byte), 0);
  const unfinished = /(\\{1,8}(u[\da-f]{0,3})?|%[\da-f]?)$/i.exec(out.toString("latin1", 0, length));
  return out.subarray(0, unfinished?.index ?? length);
}
