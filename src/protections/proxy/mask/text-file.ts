// Reads a user's file as text and writes it back, with every byte that was not edited as it was.
import { appendFileSync, chmodSync, truncateSync, writeFileSync } from "node:fs";
import { LARGEST_FILE } from "../../../credentials/file";
import { entryAt, stampOf, tryReadBytes, writeAtomically } from "../../../system/files";
import { decodeVerbatim, encodeVerbatim } from "../../../system/text";

export interface TextFile {
  readonly text: string;
  readonly changedAt: number;
  /** False if the file has changed since it was read. */
  replace(text: string): boolean;
}

/** The file grows before any byte of it changes, so a full disk leaves it as it was. */
function overwrite(path: string, oldLength: number, content: Buffer): void {
  try {
    appendFileSync(path, content.subarray(oldLength));
  } catch (error) {
    truncateSync(path, oldLength);
    throw error;
  }
  writeFileSync(path, content, { flag: "r+" });
  truncateSync(path, content.length);
}

/** Undefined for a link, and for a file that is missing, too large or no text. */
export function openText(path: string): TextFile | undefined {
  const stats = entryAt(path);
  const bytes = stats?.isFile() ? tryReadBytes(path, LARGEST_FILE) : undefined;
  if (!stats || !bytes) return undefined;
  const decoded = decodeVerbatim(bytes);
  if (decoded.includes("\0")) return undefined;
  // A file that decoding would change, such as one in Latin-1, is handled byte for byte.
  const isIntact = encodeVerbatim(bytes, decoded).equals(bytes);
  return {
    text: isIntact ? decoded : bytes.toString("latin1"),
    changedAt: stats.ctimeMs,
    replace(text) {
      if (stampOf(entryAt(path)) !== stampOf(stats)) return false;
      const content = isIntact ? encodeVerbatim(bytes, text) : Buffer.from(text, "latin1");
      // A new file would lose the other links and the owner.
      if (stats.nlink > 1 || stats.uid !== (process.getuid?.() ?? stats.uid)) overwrite(path, bytes.length, content);
      else {
        writeAtomically(path, content);
        chmodSync(path, stats.mode);
      }
      return true;
    },
  };
}
