// Where the check at exit keeps what it takes out of a project: under envgate's state folder, beyond `git add -A`.
import { chmodSync, cpSync, mkdirSync, rmSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { entryAt, listFolder, makePrivateFolder, tryReadText, writeAtomically } from "../../../system/files";
import { randomHex } from "../../../system/random";
import { type Baseline, type FileState, stateOf, withoutSecrets } from "./baseline";

const RECORD = "left-in-place.json";
const OWNERS_RIGHTS = 0o700;

/** What one check left at each path that it changed. Null if it left nothing. */
type LeftInPlace = Record<string, FileState | null>;

const parentOf = ({ stateFolder }: Pick<Baseline, "stateFolder">): string => join(stateFolder, "set-aside", "v1");

const timeStamp = (time: number): string => new Date(time).toISOString().replaceAll(":", "");

/** The agent may have taken away the owner's rights to a folder. Returns whether it gave any back. */
export function unlock(folder: string): boolean {
  const mode = entryAt(folder)?.mode;
  if (mode === undefined || (mode & OWNERS_RIGHTS) === OWNERS_RIGHTS) return false;
  try {
    chmodSync(folder, mode | OWNERS_RIGHTS);
    return entryAt(folder)?.mode !== mode;
  } catch {
    return false;
  }
}

/** The baseline's files, corrected by the checks that ended since. It may have recorded what another launch planted. */
export function trustedFiles(baseline: Baseline): Baseline["files"] {
  const files = { ...baseline.files };
  const later = listFolder(parentOf(baseline)).filter((name) => name >= timeStamp(baseline.startedAt));
  for (const name of later) {
    const record: LeftInPlace = JSON.parse(tryReadText(join(parentOf(baseline), name, RECORD)) ?? "{}");
    for (const [path, state] of Object.entries(record)) {
      if (!state) delete files[path];
      else if (state.signature !== files[path]?.signature) files[path] = state;
    }
  }
  return files;
}

export class SetAside {
  readonly #folder: string;
  readonly #leftInPlace: LeftInPlace = {};

  constructor(baseline: Pick<Baseline, "stateFolder">) {
    this.#folder = join(parentOf(baseline), `${timeStamp(Date.now())}-${randomHex(2)}`);
  }

  /** A path for a working copy, which the caller removes. */
  scratchFile(): string {
    makePrivateFolder(this.#folder);
    return join(this.#folder, "scratch");
  }

  /** Keeps what is at `path`, and puts `replacement` there. Gives the path of the copy. */
  replace(path: string, replacement: Pick<FileState, "content" | "isLink" | "mode"> | undefined): string {
    const copy = join(this.#folder, path);
    const entry = entryAt(path);
    unlock(dirname(path));
    if (entry?.isFile()) chmodSync(path, entry.mode | 0o400);
    if (entry?.isFile() || entry?.isDirectory() || entry?.isSymbolicLink()) {
      // Only for a copy: where there is nothing to keep, the way may lead through a link that was set aside.
      makePrivateFolder(dirname(copy));
      cpSync(path, copy, { recursive: true, verbatimSymlinks: true });
    }
    rmSync(path, { recursive: true, force: true });
    if (replacement?.content !== undefined) {
      const bytes = Buffer.from(replacement.content, "latin1");
      mkdirSync(dirname(path), { recursive: true });
      if (replacement.isLink) symlinkSync(bytes, path);
      else writeAtomically(path, bytes, replacement.mode);
    }
    const left = stateOf(path);
    this.#leftInPlace[path] = left ? withoutSecrets(path, left) : null;
    writeAtomically(join(this.#folder, RECORD), JSON.stringify(this.#leftInPlace));
    return copy;
  }

  /** Removes the folder if only working copies were made in it. */
  close(): void {
    if (Object.keys(this.#leftInPlace).length === 0) rmSync(this.#folder, { recursive: true, force: true });
  }
}
