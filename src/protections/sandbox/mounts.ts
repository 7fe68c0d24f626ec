// A table of mounts under construction. Each step adds only what changes the outcome of the steps before it.
import { dirname } from "node:path";
import { UserError } from "../../base/errors";
import { isVisible, isWritable, type Mount } from "./layout";
import { entryAt } from "./links";

/** bubblewrap takes 9,000 arguments. */
const MOST_MOUNTS = 2500;

const outermostFirst = (paths: readonly string[]): string[] => [...new Set(paths)].sort((a, b) => a.length - b.length);

const foldersAbove = (path: string): string[] => (path === "/" ? [] : [dirname(path), ...foldersAbove(dirname(path))]);

export class MountTable {
  readonly mounts: Mount[] = [];

  add(mount: Mount): void {
    if (this.mounts.push(mount) <= MOST_MOUNTS) return;
    throw new UserError(
      `the sandbox would need more than ${MOST_MOUNTS} mounts here.`,
      "Put folders with many .env files under sandbox.hide.",
    );
  }

  show(paths: readonly string[]): void {
    for (const path of outermostFirst(paths)) if (!isVisible(this.mounts, path)) this.add({ kind: "read", path });
  }

  /** One that does not exist yet is taken for a folder. */
  hide(paths: readonly string[]): void {
    for (const path of outermostFirst(paths)) {
      if (!isVisible(this.mounts, path)) continue;
      this.add({ kind: entryAt(path)?.isDirectory() === false ? "hide-file" : "hide-folder", path });
    }
  }

  makeReadOnly(paths: readonly string[]): void {
    for (const path of outermostFirst(paths)) if (isWritable(this.mounts, path)) this.add({ kind: "read", path });
  }

  /** A folder that could be renamed would take what is mounted inside it along, and leave its name free. */
  pinAbove(paths: readonly string[]): void {
    for (const path of new Set(paths.flatMap(foldersAbove))) {
      if (isWritable(this.mounts, path) && !this.mounts.some((mount) => mount.path === path))
        this.add({ kind: "pin", path });
    }
  }

  /** Makes again the links that lie where nothing is shown. */
  link(links: readonly Mount[]): void {
    for (const link of new Map(links.map((it) => [it.path, it])).values())
      if (!isVisible(this.mounts, link.path)) this.add(link);
  }
}
