// Reads the bytes back out of what xxd, hexdump and od print.

export interface DumpLine {
  /** Where the line's bytes and its text column are in the text. */
  readonly start: number;
  readonly end: number;
  /** Where its bytes are among the dump's. */
  readonly from: number;
  readonly to: number;
}

export interface Dump {
  readonly bytes: Buffer;
  readonly lines: readonly DumpLine[];
}

/** It starts with a line's end, which makes the search of other text several times quicker. */
const LOOKS_LIKE_DUMP =
  /\n(?:(?:[\da-f]{6,8}:?)?(?:(?: {1,2}[\da-f]{2}(?:[\da-f]{2})?){6}|(?: {3}\S){4})|[\da-f]{60}\n)/;

/** An offset, and then bytes in hexadecimal or as od's characters. Or else a line of `xxd -p`. */
const LINE =
  /^([\da-f]{6,8}:?)?(?:((?: {1,2}[\da-f]{2}(?:[\da-f]{2})?(?![^ \n])){1,32})(?: {2}.*)?|((?: {3}.| {2}\\.| \d{3}){1,32}))$|^((?:[\da-f]{2}){1,32})$/gm;

const BYTES_BEFORE_TEXT_COLUMN = 16;

function bytesOf([, offset = "", hex, characters, plain = ""]: RegExpMatchArray): Buffer {
  if (characters) return Buffer.from(characters.replace(/.{3}(.)/g, (cell, last) => (cell[2] === " " ? last : "\n")));
  if (!hex) return Buffer.from(plain, "hex");
  const bytes = Buffer.from(hex.replaceAll(" ", ""), "hex");
  if (offset.endsWith(":")) return bytes.subarray(0, BYTES_BEFORE_TEXT_COLUMN);
  // Only xxd prints pairs of bytes in their order. The others print little-endian numbers.
  return /^( +\w{4})+$/.test(hex) ? bytes.swap16() : bytes;
}

export function dumpIn(text: string): Dump | undefined {
  if (!LOOKS_LIKE_DUMP.test(`\n${text.slice(0, 80)}`) && !LOOKS_LIKE_DUMP.test(text)) return undefined;
  const bytes = Buffer.alloc(text.length);
  const lines: DumpLine[] = [];
  let from = 0;
  for (const match of text.matchAll(LINE)) {
    const to = from + bytesOf(match).copy(bytes, from);
    const start = match.index + (match[4] ? 0 : (match[1]?.length ?? 0) + 1);
    lines.push({ start, end: match.index + match[0].length, from, to });
    from = to;
  }
  return { bytes: bytes.subarray(0, from), lines };
}
