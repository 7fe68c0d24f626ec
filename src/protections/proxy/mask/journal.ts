// What a launch needs to put values back. It is saved as it grows, so that a later launch can finish for one that was
// killed. It holds values, so it is encrypted with the user's key, and removed at exit.
import { createCipheriv, createDecipheriv, createHmac, randomBytes } from "node:crypto";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { orUndefined } from "../../../base/errors";
import { listFolder, MIB, statOf, tryReadBytes, writeAtomically } from "../../../system/files";
import { isGone, ownName } from "../../../system/lock-owner";
import type { MaskedValue, Occurrences } from "./restore";

export interface Journal {
  readonly project: string;
  readonly startedAt: number;
  readonly isConfined: boolean;
  /** By tag. */
  readonly values: Record<string, MaskedValue>;
  /** By real path, the files that have held any of them. */
  readonly files: Record<string, Occurrences>;
}

const CIPHER = "aes-256-gcm";
const [NONCE_BYTES, TAG_BYTES] = [12, 16];

const cipherKey = (key: string): Buffer => createHmac("sha256", `journal ${key}`).digest();

export const journalsIn = (maskFolder: string): string => join(maskFolder, "launches");

export const ownJournalPath = (maskFolder: string): string => join(journalsIn(maskFolder), ownName());

export function saveJournal(path: string, journal: Journal, key: string): void {
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv(CIPHER, cipherKey(key), nonce);
  const sealed = [cipher.update(JSON.stringify(journal)), cipher.final()];
  writeAtomically(path, Buffer.concat([nonce, cipher.getAuthTag(), ...sealed]));
}

export const removeJournal = (path: string): void => orUndefined(() => rmSync(path));

function readJournal(path: string, key: string): Journal | undefined {
  const bytes = tryReadBytes(path, 256 * MIB) ?? Buffer.of();
  return orUndefined(() => {
    const decipher = createDecipheriv(CIPHER, cipherKey(key), bytes.subarray(0, NONCE_BYTES));
    decipher.setAuthTag(bytes.subarray(NONCE_BYTES, NONCE_BYTES + TAG_BYTES));
    const plain = Buffer.concat([decipher.update(bytes.subarray(NONCE_BYTES + TAG_BYTES)), decipher.final()]);
    return JSON.parse(plain.toString());
  });
}

/** The journals of launches that were killed. `journal` is undefined if the file is damaged. */
export function abandonedJournals(maskFolder: string, key: string): { path: string; journal: Journal | undefined }[] {
  const folder = journalsIn(maskFolder);
  return listFolder(folder)
    .filter((owner) => !owner.endsWith(".tmp") && isGone(owner, statOf(join(folder, owner))?.mtimeMs ?? 0))
    .map((owner) => ({ path: join(folder, owner), journal: readJournal(join(folder, owner), key) }));
}
