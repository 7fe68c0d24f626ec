// A sandbox's list of mounts, and questions about it. Every path here is real: it holds no link.

/**
 * At one path, a later kind wins. A `pin` is a writable folder that cannot be renamed. An `overlay` takes writes
 * that never reach the real path, and a `copy` is a file with its secrets replaced.
 */
const KINDS = ["scratch", "overlay", "write", "pin", "read", "link", "copy", "hide-folder", "hide-file"] as const;

export interface Mount {
  readonly kind: (typeof KINDS)[number];
  readonly path: string;
  /** What a link says, or the path that is mounted in place of the real one. */
  readonly target?: string;
  /** For a hidden folder: it cannot be entered. An empty one would look to git as if its files were deleted. */
  readonly isLocked?: boolean;
}

export const isUnder = (folder: string, path: string): boolean =>
  path.startsWith(folder) && (path.length === folder.length || path[folder.length] === "/" || folder === "/");

export const isUnderAny = (folders: readonly string[], path: string): boolean =>
  folders.some((folder) => isUnder(folder, path));

export function pathAndFoldersAbove(path: string): string[] {
  const paths = [path];
  for (let end = path.lastIndexOf("/"); end > 0; end = path.lastIndexOf("/", end - 1)) paths.push(path.slice(0, end));
  return path === "/" ? paths : [...paths, "/"];
}

export const inOrder = (mounts: readonly Mount[]): Mount[] =>
  mounts.toSorted((a, b) => a.path.length - b.path.length || KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind));

/** The mount that decides what is at a path. */
export const mountAt = (mounts: readonly Mount[], path: string): Mount | undefined =>
  inOrder(mounts.filter((mount) => mount.kind !== "link" && isUnder(mount.path, path))).at(-1);

/** `isInOverlay` says which paths an overlay shows. */
export function isVisible(mounts: readonly Mount[], path: string, isInOverlay?: (path: string) => boolean): boolean {
  const kind = mountAt(mounts, path)?.kind ?? "";
  return kind === "overlay" ? isInOverlay?.(path) === true : ["read", "write", "pin"].includes(kind);
}

export const isWritable = (mounts: readonly Mount[], path: string): boolean =>
  ["write", "pin"].includes(mountAt(mounts, path)?.kind ?? "");
