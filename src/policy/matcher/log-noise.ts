// What terminals and CI systems add to a log, and so put in the middle of a secret. Each function gives the offset
// after it, or `at` if it is not there. They read bytes, since a regular expression on every line is too slow.

export const ESCAPE = 0x1b;

const byteOf = (char: string): number => char.charCodeAt(0);
const [BELL, TAB, NEWLINE, SPACE, COLON, OPEN, CLOSE] = [0x07, 0x09, 0x0a, 0x20, 0x3a, 0x5b, 0x5d];
const LONGEST_CODE = 512;
const LONGEST_STAMP = 48;
/** An offset, 16 bytes in hexadecimal and two spaces come before the same bytes as text. */
const XXD_TEXT_COLUMN = 51;

const setOf = (chars: string): Uint8Array =>
  Uint8Array.from({ length: 256 }, (_, byte) => Number(chars.includes(String.fromCharCode(byte))));

const IN_STAMP = setOf("0123456789:.,/+-TZ");
const IN_PARAMETERS = setOf("0123456789:;?");
const STARTS_TEXT_CODE = setOf("]_");
const IS_OUTPUT_OR_ERROR = setOf("OE");

/** `at` follows an escape character: a colour, a character set, a link or Buildkite's time. */
export function afterTerminalCode(bytes: Buffer, at: number, end: number): number {
  const limit = Math.min(end, at + LONGEST_CODE);
  const first = bytes[at] as number;
  let next = at + 1;
  if (first === OPEN || first === byteOf("(")) {
    while (next < limit && IN_PARAMETERS[bytes[next] as number]) next++;
    return next < limit && (bytes[next] as number) >= byteOf("@") ? next + 1 : at;
  }
  if (!STARTS_TEXT_CODE[first]) return at;
  for (; next < limit && bytes[next] !== NEWLINE; next++) {
    if (bytes[next] === BELL) return next + 1;
    if (bytes[next] === ESCAPE) return bytes[next + 1] === byteOf("\\") ? Math.min(end, next + 2) : at;
  }
  return at;
}

/** After the time, GitLab writes the stream as `01O`, and container runtimes as `stdout F`. */
function afterStreamName(bytes: Buffer, at: number, end: number): number {
  if (at + 4 <= end && bytes[at] === byteOf("0") && IS_OUTPUT_OR_ERROR[bytes[at + 2] as number])
    return bytes[at + 3] === SPACE || bytes[at + 3] === byteOf("+") ? at + 4 : at;
  const mayBeRuntime = at + 9 <= end && bytes[at] === byteOf("s") && bytes[at + 6] === SPACE;
  return mayBeRuntime && /^std(out|err) [FP] /.test(bytes.toString("latin1", at, at + 9)) ? at + 9 : at;
}

/** A time of day, perhaps with a date before it and brackets around it. */
function afterTimeStamp(bytes: Buffer, at: number, end: number): number {
  const limit = Math.min(end, at + LONGEST_STAMP);
  const start = bytes[at] === OPEN ? at + 1 : at;
  let next = start;
  let colons = 0;
  for (; next < limit; next++) {
    const byte = bytes[next] as number;
    const endsDate = byte === SPACE && colons === 0 && next - start === "2000-01-01".length;
    if (!IN_STAMP[byte] && !endsDate) break;
    if (byte === COLON) colons++;
  }
  // Bytes in hexadecimal with colons between them have more.
  if (colons < 2 || colons > 3 || next >= limit) return at;
  if (start > at) return bytes[next] === CLOSE ? next + 1 : at;
  if (bytes[next] === ESCAPE) return next;
  return bytes[next] === SPACE || bytes[next] === TAB ? afterStreamName(bytes, next + 1, end) : at;
}

/** `at` is the start of a line. */
export function afterLinePrefix(bytes: Buffer, at: number, end: number): number {
  const next = afterTimeStamp(bytes, at, end);
  const text = next + XXD_TEXT_COLUMN;
  if (text > end || bytes[next + 8] !== COLON || bytes[text - 1] !== SPACE) return next;
  return /^[\da-f]{8}: [\da-f ]{39} {2}$/i.test(bytes.toString("latin1", next, text)) ? text : next;
}
