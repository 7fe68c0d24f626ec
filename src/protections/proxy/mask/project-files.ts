// Finds the project's credential files again at each request, listing only the folders that have changed.
import { type Dirent, readdirSync } from "node:fs";
import { join } from "node:path";
import { fileKind, mayHoldSecret } from "../../../policy/detect/files";
import { statOf } from "../../../system/files";

export const MOST_FOLDERS = 10_000;

/** Other people's code, whose test keys are no secrets. */
const SKIPPED = /^(node_modules|\.git|\.hg|\.svn|site-packages|__pycache__|\.cache)$/;

/** A folder that changed this recently could change again with the same time stamp. */
const SETTLED_MS = 2000;

interface Listing {
  /** Undefined if it must be listed again. */
  readonly changedAt: number | undefined;
  readonly files: readonly string[];
  readonly folders: readonly string[];
}

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
  } catch {
    return [];
  }
}

function list(folder: string, changedAt: number): Listing {
  const files: string[] = [];
  const folders: string[] = [];
  for (const entry of entriesOf(folder)) {
    const { name } = entry;
    if (name === ".git") files.push(join(folder, name, "config"));
    else if (entry.isDirectory()) folders.push(...(SKIPPED.test(name) ? [] : [join(folder, name)]));
    else if (mayHoldSecret(name) || (isInDotFolder(folder) && fileKind(join(folder, name))))
      files.push(join(folder, name));
  }
  return { changedAt: Date.now() - changedAt > SETTLED_MS ? changedAt : undefined, files, folders };
}

/** Programs keep a project's settings in folders such as `.claude` and `.bundle`. */
const isInDotFolder = (folder: string): boolean => /[\\/]\.[^\\/]+$/.test(folder);

export class ProjectFiles {
  #listings = new Map<string, Listing>();
  /** The project has more folders than are searched. */
  isCutShort = false;

  constructor(readonly root: string) {}

  /** Nearest the root first. */
  find(): string[] {
    const listings = new Map<string, Listing>();
    const queue = [this.root];
    for (const folder of queue) {
      if (listings.size === MOST_FOLDERS) break;
      const changedAt = statOf(folder)?.ctimeMs ?? 0;
      const known = this.#listings.get(folder);
      const listing = known?.changedAt === changedAt ? known : list(folder, changedAt);
      listings.set(folder, listing);
      for (const inner of listing.folders) queue.push(inner);
    }
    this.isCutShort ||= queue.length > MOST_FOLDERS;
    this.#listings = listings;
    return [...listings.values()].flatMap(({ files }) => files);
  }
}
