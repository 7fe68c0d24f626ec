// Tells a format by its content, since an image's layers are named after their digests.
import { openGzip, openZlib } from "./inflate";
import type { Opener } from "./member";
import { openTar } from "./tar";
import { END_RECORD, LOCAL_HEADER, openZip } from "./zip";

/** Enough for a tar header, and for the script at the start of an executable jar. */
export const HEAD_BYTES = 16_384;

const END_RECORD_BYTES = 22;
/** Enough for a zip's last record and a comment of 1 KiB. */
export const TAIL_BYTES = END_RECORD_BYTES + 1024;

/** A Java module is a zip after these bytes. */
const JMOD = "4a4d0100";

/** How files start, in hexadecimal. */
const OPENERS: readonly (readonly [RegExp, Opener])[] = [
  [/^1f8b08/, openGzip],
  [/^504b(0304|0506|0708)/, openZip],
  [/^78(01|9c|da)/, openZlib],
];

const UNOPENED = Object.entries({
  compress: /^1f9d/,
  bzip2: /^425a683\d/,
  xz: /^fd377a585a/,
  zstd: /^28b52ffd/,
  lz4: /^04224d18/,
  "7z": /^377abcaf/,
  rar: /^526172211a/,
  "git pack": /^5041434b0000/,
  "git bundle": /^2320763[23]206769742062/,
  ar: /^213c617263683e/,
  rpm: /^edabeedb/,
  cabinet: /^4d53434600000000/,
  squashfs: /^68737173.{6}00/,
  PDF: /^255044462d/,
  "OpenSSL encryption": /^53616c7465645f5f/,
  "age encryption": /^6167652d656e6372797074696f6e2e/,
});

/**
 * zlib's signature is also the number 376, with which any binary file may start. What follows then reads as a stored
 * block, whose length must be followed by its complement.
 */
const hasWrongStoredLength = (head: Buffer): boolean =>
  head.length >= 7 && (head.readUInt8(2) & 0b110) === 0 && (head.readUInt16LE(3) ^ head.readUInt16LE(5)) !== 0xffff;

export function openerOf(head: Buffer): Opener | undefined {
  if (/^7573746172(00|202000)/.test(head.toString("hex", 257, 265))) return openTar;
  const start = head.toString("hex", 0, 4);
  if (start === JMOD && head.toString("latin1", 4, 8) === LOCAL_HEADER) return openZip;
  if (start.startsWith("2321") && head.subarray(0, HEAD_BYTES).includes(`\n${LOCAL_HEADER}`)) return openZip;
  if (start.startsWith("78") && hasWrongStoredLength(head)) return undefined;
  return OPENERS.find(([signature]) => signature.test(start))?.[1];
}

/** The name of a format whose bytes do not show what it holds, and that envgate cannot open. */
export function unopenedFormat(name: string, head: Buffer): string | undefined {
  const start = head.toString("hex", 0, 16);
  return UNOPENED.find(([, signature]) => signature.test(start))?.[0] ?? /\.(br|lzma)$/.exec(name)?.[1];
}

/** As a self-extracting program does, and a zip whose start is damaged. */
export function endsLikeZip(tail: Buffer): boolean {
  if (tail.length < END_RECORD_BYTES) return false;
  const at = tail.lastIndexOf(END_RECORD, tail.length - END_RECORD_BYTES);
  return at >= 0 && at + END_RECORD_BYTES + tail.readUInt16LE(at + 20) === tail.length;
}
