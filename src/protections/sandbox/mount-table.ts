// A table of mounts under construction. Each step adds only what changes the outcome of the steps before it.
import { basename } from "node:path";
import { UserError } from "../../base/errors";
import { entryAt } from "./links";
import { isVisible, isWritable, type Mount, pathAndFoldersAbove } from "./mounts";

/** bubblewrap takes 9,000 arguments. */
const MOST_MOUNTS = 2500;

const outermostFirst = (paths: readonly string[]): string[] => [...new Set(paths)].sort((a, b) => a.length - b.length);

function tooManyMounts(mounts: readonly Mount[]): UserError {
  const counts = new Map<string, number>();
  for (const { path } of mounts) counts.set(basename(path), (counts.get(basename(path)) ?? 0) + 1);
  const [commonest] = [...counts].sort((a, b) => b[1] - a[1])[0] ?? [];
  const example = mounts.findLast(({ path }) => basename(path) === commonest)?.path;
  return new UserError(
    `there are too many paths to protect here: over ${MOST_MOUNTS} mounts, for paths such as ${example}.`,
    "Put the folder that holds them under sandbox.hide.",
  );
}

export class MountTable {
  readonly mounts: Mount[] = [];
  readonly #byPath = new Map<string, Mount[]>();

  constructor(readonly isInOverlay?: (path: string) => boolean) {}

  add(mount: Mount): void {
    this.#byPath.set(mount.path, [...(this.#byPath.get(mount.path) ?? []), mount]);
    if (this.mounts.push(mount) > MOST_MOUNTS) throw tooManyMounts(this.mounts);
  }

  /** The mounts at a path and above it, so that a question takes no longer in a large table. */
  #above = (path: string): Mount[] => pathAndFoldersAbove(path).flatMap((it) => this.#byPath.get(it) ?? []);

  isVisible = (path: string): boolean => isVisible(this.#above(path), path, this.isInOverlay);

  isWritable = (path: string): boolean => isWritable(this.#above(path), path);

  show(paths: readonly string[]): void {
    for (const path of outermostFirst(paths)) if (!this.isVisible(path)) this.add({ kind: "read", path });
  }

  /** One that does not exist yet is taken for a folder. */
  hide(paths: readonly string[]): void {
    for (const path of outermostFirst(paths)) {
      if (!this.isVisible(path)) continue;
      if (entryAt(path)?.isDirectory() === false) this.add({ kind: "hide-file", path });
      else this.add({ kind: "hide-folder", path });
    }
  }

  makeReadOnly(paths: readonly string[]): void {
    for (const path of outermostFirst(paths)) if (this.isWritable(path)) this.add({ kind: "read", path });
  }

  /** A folder that could be renamed would take what is mounted inside it along, and leave its name free. */
  pinAbove(paths: readonly string[]): void {
    for (const path of new Set(paths.flatMap((it) => pathAndFoldersAbove(it).slice(1)))) {
      if (this.isWritable(path) && !this.#byPath.has(path)) this.add({ kind: "pin", path });
    }
  }

  /** Makes again the links that lie where nothing is shown. */
  link(links: readonly Mount[]): void {
    for (const link of new Map(links.map((it) => [it.path, it])).values())
      if (!this.isVisible(link.path)) this.add(link);
  }
}
