// Bytes to text and back. A byte order mark says which encoding a file has, and a file without one is UTF-8.
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";

/** A file's text without its byte order mark, and with each line's own ending. A damaged byte becomes U+FFFD. */
export const decodeVerbatim = (bytes: Buffer): string =>
  new TextDecoder(getBOMEncoding(bytes) ?? "utf-8").decode(bytes);

/** The reverse of `decodeVerbatim`: in the encoding of `original`, and with its byte order mark. */
export function encodeVerbatim(original: Buffer, text: string): Buffer {
  const encoding = getBOMEncoding(original);
  if (encoding === null) return Buffer.from(text);
  if (encoding === "utf-8") return Buffer.from(`\uFEFF${text}`);
  const littleEndian = Buffer.from(`\uFEFF${text}`, "utf16le");
  return encoding === "utf-16le" ? littleEndian : littleEndian.swap16();
}

/** A file's text, with every line ending as `\n`. */
export const decodeText = (bytes: Buffer): string => decodeVerbatim(bytes).replace(/\r\n?/g, "\n");

/** The reverse of `decodeText`, in the form that `original` was saved in. */
export function encodeLike(original: Buffer, text: string): Buffer {
  const hasCarriageReturns = decodeVerbatim(original).includes("\r");
  return encodeVerbatim(original, hasCarriageReturns ? text.replaceAll("\n", "\r\n") : text);
}
