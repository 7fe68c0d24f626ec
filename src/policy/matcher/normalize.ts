// Normalising gives every spelling of a text the same bytes. It undoes percent, JSON and HTML escapes, to any depth,
// and leaves out white space, `+` and NUL, which covers forms, wrapped lines and UTF-16. Secrets and the text that is
// searched are normalised alike.
import { afterLinePrefix, afterTerminalCode, ESCAPE } from "./log-noise";
import type { Window } from "./window";

const [NEWLINE, PERCENT, AMPERSAND, SEMICOLON, BACKSLASH, LETTER_U] = [0x0a, 0x25, 0x26, 0x3b, 0x5c, 0x75];
/** The first two are also how far a byte moves the output on. */
const [OMITTED, ORDINARY, OPENS_ESCAPE, ENDS_LINE] = [0, 1, 2, 3];
/** How many bytes after its first an escape may end. */
const LONGEST_ESCAPE = 9;
const NAMED_ENTITIES: Readonly<Record<string, string>> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'" };
/** An escape that what follows could complete. */
const UNFINISHED_ESCAPE = /(\\{1,8}(u[\da-f]{0,3})?|%[\da-f]?|&(#\w{0,7}|[algq][a-z]{0,3})?)$/i;

const tableOf = (entry: (char: string) => number): Int8Array =>
  Int8Array.from({ length: 256 }, (_, byte) => entry(String.fromCharCode(byte)));

const KINDS = tableOf((char) => {
  if (char === "\n") return ENDS_LINE;
  if ("\0\b\t\f\r +".includes(char)) return OMITTED;
  return "%&\\".includes(char) ? OPENS_ESCAPE : ORDINARY;
});
const KINDS_IN_LOG = KINDS.map((kind, byte) => (byte === ESCAPE ? OPENS_ESCAPE : kind));
const DIGITS = tableOf((char) => "0123456789abcdef".indexOf(char.toLowerCase()));
const NAMES_A_SPACE = tableOf((char) => Number("btnfr".includes(char)));
const IS_NEVER_ESCAPED = tableOf((char) => Number(/[\w.\x80-\xff-]/.test(char)));
/** After an ampersand, this byte starts no entity, as in most queries of a URL. */
const RULES_OUT_ENTITY = tableOf((char) => Number(/\w/.test(char) && !/[algq]/i.test(char)));
/** What a backslash and this byte become, or -1 where that depends on what follows. */
const AFTER_BACKSLASH = tableOf((char) => {
  const byte = char.charCodeAt(0);
  if (NAMES_A_SPACE[byte]) return 0;
  return KINDS[byte] === ORDINARY && byte !== LETTER_U && byte < 0x80 ? byte : -1;
});

/** Negative unless both bytes are hexadecimal digits. */
const hexPair = (bytes: Uint8Array, at: number): number =>
  ((DIGITS[bytes[at] as number] as number) << 4) | (DIGITS[bytes[at + 1] as number] as number);

/** The HTML entity that ends at `end`, if there is one. */
function entityBefore(out: Buffer, end: number): { start: number; text: string } | undefined {
  const from = Math.max(0, end - LONGEST_ESCAPE - 1);
  if (!out.subarray(from, end).includes(AMPERSAND)) return undefined;
  const match = /&(?:#(\d+|x[\da-f]+)|(amp|lt|gt|quot|apos));$/i.exec(out.toString("latin1", from, end));
  if (!match) return undefined;
  const [, number, name = ""] = match;
  const code = Number(`0${number}`);
  const text = code <= 0x10ffff ? String.fromCodePoint(code) : NAMED_ENTITIES[name];
  return text === undefined ? undefined : { start: from + match.index, text };
}

/** Each half of a surrogate pair is written by itself, so a value's escaped spelling is searched for too. */
function utf8Of(unit: number): number[] {
  if (unit < 0x80) return [unit];
  const last = 0x80 | (unit & 0x3f);
  return unit < 0x800 ? [0xc0 | (unit >> 6), last] : [0xe0 | (unit >> 12), 0x80 | ((unit >> 6) & 0x3f), last];
}

/** `before` is where the byte would have gone, had backslashes not been dropped. */
type OnWrite = (position: number, before: number, byte: number) => void;

function appendAll(out: Buffer, length: number, bytes: Iterable<number>, onWrite?: OnWrite): number {
  let end = length;
  for (const byte of bytes) end = append(out, end, byte, onWrite);
  return end;
}

/** Adds a byte, undoes any escape that it completes, and returns the new length. */
function append(out: Buffer, length: number, byte: number, onWrite?: OnWrite): number {
  if (KINDS[byte] === OMITTED || byte === NEWLINE) return length;
  let end = length;
  if (end > 0 && out[end - 1] === BACKSLASH && byte !== LETTER_U && KINDS[byte] === ORDINARY) {
    while (end > 0 && out[end - 1] === BACKSLASH) end--;
    if (NAMES_A_SPACE[byte]) return end;
  }
  onWrite?.(end, length, byte);
  out[end++] = byte;
  if (end >= 3 && out[end - 3] === PERCENT) {
    const decoded = hexPair(out, end - 2);
    if (decoded >= 0) return append(out, end - 3, decoded, onWrite);
  }
  if (end >= 6 && out[end - 6] === BACKSLASH && out[end - 5] === LETTER_U) {
    const unit = (hexPair(out, end - 4) << 8) | hexPair(out, end - 2);
    if (unit >= 0) return appendAll(out, end - 6, utf8Of(unit), onWrite);
  }
  const entity = byte === SEMICOLON ? entityBefore(out, end) : undefined;
  return entity ? appendAll(out, entity.start, Buffer.from(entity.text), onWrite) : end;
}

/** The quick way for most bytes: goes on up to a line's end or an unusual escape, and returns where it stopped. */
function normalizeSimple(normal: Window, raw: Window, start: number, kinds: Int8Array): number {
  const source = raw.view;
  const out = normal.view;
  const last = raw.length - 4;
  let length = normal.length;
  let at = start;
  while (at <= last) {
    const word = source.getInt32(at, true);
    const first = kinds[word & 0xff] as number;
    const second = kinds[(word >> 8) & 0xff] as number;
    const third = kinds[(word >> 16) & 0xff] as number;
    const fourth = kinds[word >>> 24] as number;
    // Each byte is written, and the next one overwrites it if it is omitted. A branch for spaces would often be mispredicted.
    if ((first | second | third | fourth) <= ORDINARY) {
      out.setUint8(length, word);
      out.setUint8(length + first, word >> 8);
      length += first + second;
      out.setUint8(length, word >> 16);
      out.setUint8(length + third, word >> 24);
      length += third + fourth;
      at += 4;
      continue;
    }
    let byte = word & 0xff;
    for (let kind = first; kind <= ORDINARY; kind = kinds[byte] as number) {
      out.setUint8(length, byte);
      length += kind;
      byte = source.getUint8(++at);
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
    const isPlainAmpersand = byte === AMPERSAND && RULES_OUT_ENTITY[source.getUint8(at + width)];
    const kind = isPlainAmpersand ? ORDINARY : (kinds[byte] as number);
    if (kind > 1) break;
    out.setUint8(length, byte);
    at += width;
    length += kind;
  }
  normal.length = length;
  return at;
}

/** `at` follows an escape character that ends `normal`. Leaves out the code that it starts, and says where to go on. */
function dropTerminalCode(normal: Window, raw: Window, at: number): number {
  const next = afterTerminalCode(raw.bytes, at, raw.length);
  if (next === at) return at;
  normal.length--;
  const isLineStart = normal.length === (normal.lineStarts[normal.lineCount - 1] ?? 0);
  return isLineStart ? afterLinePrefix(raw.bytes, next, raw.length) : next;
}

/**
 * Normalises `raw` from `start` on to the end of `normal`, and notes the lines of both. In a log it also leaves out
 * colour codes and time stamps, unless one is split between two calls.
 */
export function normalizeInto(normal: Window, raw: Window, start: number, isLog = false): void {
  const kinds = isLog ? KINDS_IN_LOG : KINDS;
  const startsLine = start === 0 || raw.bytes[start - 1] === NEWLINE;
  const first = isLog && startsLine ? afterLinePrefix(raw.bytes, start, raw.length) : start;
  let carefulUntil = normal.length + LONGEST_ESCAPE;
  for (let at = first; at < raw.length; at++) {
    if (normal.length >= carefulUntil) at = normalizeSimple(normal, raw, at, kinds);
    if (at === raw.length) return;
    const byte = raw.bytes[at] as number;
    if (byte === NEWLINE) {
      raw.lineStarts[raw.lineCount++] = at + 1;
      normal.lineStarts[normal.lineCount++] = normal.length;
      if (isLog) at = afterLinePrefix(raw.bytes, at + 1, raw.length) - 1;
    } else {
      normal.length = append(normal.bytes, normal.length, byte);
      if (KINDS[byte] === OPENS_ESCAPE) carefulUntil = normal.length + LONGEST_ESCAPE;
      if (isLog && normal.bytes[normal.length - 1] === ESCAPE) at = dropTerminalCode(normal, raw, at + 1) - 1;
    }
  }
}

/** The length of `normal` without an unfinished escape at its end. */
export function finishedLength(normal: Buffer): number {
  const from = Math.max(0, normal.length - 2 * LONGEST_ESCAPE);
  const unfinished = UNFINISHED_ESCAPE.exec(normal.toString("latin1", from));
  return unfinished ? from + unfinished.index : normal.length;
}

/** An unfinished escape at a value's end is left out, since it would join with whatever follows the value. */
export function normalizeValue(value: Buffer): Buffer {
  const out = Buffer.alloc(value.length);
  const normal = out.subarray(0, appendAll(out, 0, value));
  return normal.subarray(0, finishedLength(normal));
}

export interface Normalized {
  readonly bytes: Buffer;
  /** For each of those bytes, where its spelling starts and ends in the original. */
  readonly starts: Uint32Array;
  readonly ends: Uint32Array;
}

/** Slower than `normalizeInto`, and says where each byte came from. */
export function normalizeWithOffsets(raw: Buffer): Normalized {
  const out = Buffer.allocUnsafe(raw.length);
  const starts = new Uint32Array(raw.length);
  const ends = new Uint32Array(raw.length);
  let length = 0;
  let at = 0;
  let carefulUntil = 0;
  const onWrite: OnWrite = (position, before, byte) => {
    // A byte that replaces an escape starts where the escape did.
    let start = before >= length ? at : (starts[before] as number);
    // A dropped backslash is part of its spelling only if it escapes it, which one in a path or at a line's end does not.
    if (!IS_NEVER_ESCAPED[byte] || raw[start] === BACKSLASH) {
      for (let back = before - 1; back >= position && ends[back] === start; back--) start = starts[back] as number;
    }
    starts[position] = start;
    ends[position] = at + 1;
  };
  for (; at < raw.length; at++) {
    const byte = raw[at] as number;
    const kind = KINDS[byte];
    if (kind === ORDINARY && length >= carefulUntil) {
      starts[length] = at;
      ends[length] = at + 1;
      out[length++] = byte;
      continue;
    }
    length = append(out, length, byte, onWrite);
    if (kind === OPENS_ESCAPE) carefulUntil = length + LONGEST_ESCAPE;
  }
  return { bytes: out.subarray(0, length), starts, ends };
}
