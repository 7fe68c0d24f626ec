// A change to one file, and how it is made without harm to what is there.
import { chmodSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { toUserError, UserError } from "../base/errors";
import { MIB, realPathOf, statOf, tryReadBytes, writeAtomically } from "../system/files";
import { isWritable } from "./user-file";

export interface Change {
  readonly path: string;
  /** Undefined for no file. */
  readonly before: Buffer | undefined;
  readonly after: Buffer | undefined;
  /** For a file that is envgate's alone, which is replaced whole. */
  readonly ownMode?: number;
  /** What the user is shown. A change without one is part of another. */
  readonly summary?: string;
}

/** Something that setup leaves to the user. */
export interface ManualStep {
  readonly path: string;
  /** Follows the file's name. */
  readonly text: string;
  /** To copy, so never folded. */
  readonly lines?: readonly string[];
}

export const currentBytes = (path: string): Buffer | undefined => tryReadBytes(path, 8 * MIB);

export const sameBytes = (a: Buffer | undefined, b: Buffer | undefined): boolean => (a && b ? a.equals(b) : a === b);

/** The user may have edited a file while the question was on the screen. */
export function requireUnchanged(changes: readonly Change[]): void {
  const changed = changes.find(({ path, before }) => !sameBytes(before, currentBytes(path)));
  if (changed) throw new UserError(`${changed.path} has just changed, so nothing was done.`, "Run the command again.");
}

function writeUserFile(path: string, bytes: Buffer): void {
  const real = realPathOf(path) ?? path;
  const stats = statOf(real);
  // A new file in its place would lose the owner and the other hard links.
  const canReplace = stats?.nlink === 1 && stats.uid === process.getuid?.() && isWritable(dirname(real));
  if (canReplace) {
    writeAtomically(real, bytes);
    chmodSync(real, stats.mode);
  } else {
    writeFileSync(real, bytes);
  }
}

export function applyChange({ path, after, ownMode }: Change): void {
  try {
    if (after) mkdirSync(dirname(path), { recursive: true });
    if (!after) rmSync(path, { force: true });
    else if (ownMode === undefined) writeUserFile(path, after);
    else writeAtomically(path, after, ownMode);
  } catch (error) {
    throw toUserError(
      error,
      `cannot change ${path}`,
      "Mend that and run the command again, or run: envgate setup --undo",
    );
  }
}
