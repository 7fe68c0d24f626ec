// Folding gives every spelling of a text the same bytes. It undoes percent and JSON escapes, to any depth, and leaves
// out white space, `+` and NUL, which covers forms, wrapped lines and UTF-16. Values and files are folded alike.
import type { Window } from "./window";

const [NEWLINE, PERCENT, BACKSLASH, LETTER_U] = [0x0a, 0x25, 0x5c, 0x75];
/** The first two are also how far a byte moves the output on. */
const [OMITTED, ORDINARY, OPENS_ESCAPE, ENDS_LINE] = [0, 1, 2, 3];
/** How many bytes after its `%` or `\` an escape may end. */
const LONGEST_ESCAPE = 5;

const tableOf = (entry: (char: string) => number): Int8Array =>
  Int8Array.from({ length: 256 }, (_, byte) => entry(String.fromCharCode(byte)));

const KINDS = tableOf((char) => {
  if (char === "\n") return ENDS_LINE;
  if ("\0\b\t\f\r +".includes(char)) return OMITTED;
  return "%\\".includes(char) ? OPENS_ESCAPE : ORDINARY;
});
const DIGITS = tableOf((char) => "0123456789abcdef".indexOf(char.toLowerCase()));
const NAMES_A_SPACE = tableOf((char) => Number("btnfr".includes(char)));
/** What a backslash and this byte fold to, or -1 where that depends on what follows. */
const AFTER_BACKSLASH = tableOf((char) => {
  const byte = char.charCodeAt(0);
  if (NAMES_A_SPACE[byte]) return 0;
  return KINDS[byte] === ORDINARY && byte !== LETTER_U && byte < 0x80 ? byte : -1;
});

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
  while (KINDS[byte] !== OMITTED && byte !== NEWLINE) {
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

/** The quick way for most bytes: folds up to a line's end or an unusual escape, and returns where it stopped. */
function foldSimple(folded: Window, raw: Window, start: number): number {
  const source = raw.view;
  const out = folded.view;
  const kinds = KINDS;
  const last = raw.length - 4;
  let length = folded.length;
  let at = start;
  while (at <= last) {
    const word = source.getInt32(at, true);
    out.setInt32(length, word, true);
    // Marks the first byte that is a backslash or comes before the comma, as all but the ordinary ones do.
    const zeroIfBackslash = word ^ 0x5c5c5c5c;
    const marks = (((word - 0x2c2c2c2c) & ~word) | ((zeroIfBackslash - 0x01010101) & ~zeroIfBackslash)) & 0x80808080;
    if (marks === 0) {
      at += 4;
      length += 4;
      continue;
    }
    const clean = (31 - Math.clz32(marks & -marks)) >> 3;
    at += clean;
    length += clean;
    let byte = (word >>> (clean << 3)) & 0xff;
    if (byte === 0x20) {
      at++;
      continue;
    }
    let width = 1;
    if (at > last) break;
    if (byte === PERCENT) {
      byte = hexPair(raw.bytes, at + 1);
      width = 3;
    } else if (byte === BACKSLASH) {
      byte = AFTER_BACKSLASH[source.getUint8(at + 1)] as number;
      width = 2;
    }
    if (byte < 0) break;
    const kind = kinds[byte] as number;
    if (kind > 1) break;
    out.setUint8(length, byte);
    at += width;
    length += kind;
  }
  folded.length = length;
  return at;
}

/** Folds `raw` from `start` on to the end of `folded`, and notes the lines of both. */
export function foldInto(folded: Window, raw: Window, start: number): void {
  let carefulUntil = folded.length + LONGEST_ESCAPE;
  for (let at = start; at < raw.length; at++) {
    if (folded.length >= carefulUntil) at = foldSimple(folded, raw, at);
    if (at === raw.length) return;
    const byte = raw.bytes[at] as number;
    if (byte === NEWLINE) {
      raw.lineStarts[raw.lineCount++] = at + 1;
      folded.lineStarts[folded.lineCount++] = folded.length;
    } else {
      folded.length = append(folded.bytes, folded.length, byte);
      if (byte === PERCENT || byte === BACKSLASH) carefulUntil = folded.length + LONGEST_ESCAPE;
    }
  }
}

/** A value's folded form, less an unfinished escape at its end, which would join with whatever follows it. */
export function foldValue(value: Buffer): Buffer {
  const out = Buffer.alloc(value.length);
  const length = value.reduce((end, byte) => append(out, end, byte), 0);
  const unfinished = /(\\{1,8}(u[\da-f]{0,3})?|%[\da-f]?)$/i.exec(out.toString("latin1", 0, length));
  return out.subarray(0, unfinished?.index ?? length);
}
