// What `keep` shows as one item: a file, or a folder with many changes, such as an installed package. It is pure.
import { isUnder, pathAndFoldersAbove } from "../../../base/paths";
import type { PendingChange } from "./change";

export interface Group {
  readonly path: string;
  readonly changes: readonly PendingChange[];
}

const MOST_LISTED = 20;

function byNextName(folder: string, changes: readonly PendingChange[]): Map<string, PendingChange[]> {
  const parts = new Map<string, PendingChange[]>();
  for (const change of changes) {
    const end = change.path.indexOf("/", folder.length + 1);
    const path = end < 0 ? change.path : change.path.slice(0, end);
    const part = parts.get(path) ?? [];
    part.push(change);
    parts.set(path, part);
  }
  return parts;
}

/** A folder that is only made goes with the first file in it. `roots` are never shown as one item. */
export function groupChanges(
  changes: readonly PendingChange[],
  roots: readonly string[],
  isRealFolder: (path: string) => boolean,
): Group[] {
  const neverGrouped = new Set(["", ...roots.flatMap(pathAndFoldersAbove)]);

  function groupsAt(path: string, all: readonly PendingChange[]): Group[] {
    const own = all.filter((it) => it.path === path);
    const inside = all.filter((it) => it.path !== path);
    if (inside.length === 0) return own.map((change) => ({ path, changes: [change] }));
    const parts = [...byNextName(path, inside)];
    const groups = parts.flatMap(([at, part]) => groupsAt(at, part));
    const isNewTree = parts.length > 1 && inside.length > MOST_LISTED && !isRealFolder(path);
    const isWhole = groups.length > MOST_LISTED || isNewTree || own.some(({ kind }) => kind !== "folder");
    if (isWhole && !neverGrouped.has(path)) return [{ path, changes: all }];
    return groups.map((group, index) => (index === 0 ? { ...group, changes: [...own, ...group.changes] } : group));
  }
  return groupsAt("", changes);
}

/** The changes at or below the paths, and the folders that must be made for them. */
export function changesAt(changes: readonly PendingChange[], paths: readonly string[]): PendingChange[] {
  return changes.filter((change) =>
    paths.some((path) => isUnder(path, change.path) || (change.kind === "folder" && isUnder(change.path, path))),
  );
}
