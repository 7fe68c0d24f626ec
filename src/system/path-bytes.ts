// A file's name is bytes, which need not be UTF-8. In such a name, each byte above 127 is kept as a lone surrogate,
// so that a path is always a string and no byte is lost.
import { isUtf8 } from "node:buffer";

const OFFSET = 0xdc00;

export const ESCAPED_BYTE = /([\udc80-\udcff])/u;

export function pathFromBytes(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  return Array.from(bytes, (byte) => String.fromCharCode(byte < 0x80 ? byte : OFFSET + byte)).join("");
}

/** What to hand to node:fs. */
export function pathBytes(path: string): string | Buffer {
  if (process.platform === "win32" || !ESCAPED_BYTE.test(path)) return path;
  const bytesOf = (part: string): Buffer =>
    ESCAPED_BYTE.test(part) ? Buffer.of(part.charCodeAt(0) - OFFSET) : Buffer.from(part);
  return Buffer.concat(path.split(ESCAPED_BYTE).map(bytesOf));
}
