// A break that was found is remembered, since an append looks only at the tail.
import { orUndefined, UserError } from "../../base/errors";
import { isMissing, tryReadText, writeAtomically } from "../../system/files";
import { breakFile } from "./layout";

export interface Break {
  /** The first record that is wrong or missing, if that can be told. */
  readonly record: number | null;
  readonly reason: string;
  readonly file?: string;
  readonly line?: number;
}

export const ARCHIVE_REMEDY = "envgate audit archive sets this log aside and starts a new one.";

export function knownBreak(folder: string): string | undefined {
  if (isMissing(breakFile(folder))) return undefined;
  return tryReadText(breakFile(folder))?.trim() || "its cause was not kept";
}

/** If this cannot be written, nothing can be appended either, and the caller reports the break. */
export const rememberBreak = (folder: string, reason: string): void =>
  orUndefined(() => writeAtomically(breakFile(folder), `${reason}\n`));

export const brokenLogError = (reason: string): UserError =>
  new UserError(
    `the audit log is broken: ${reason}.`,
    "envgate audit verify says where; envgate audit archive starts a new log.",
  );
