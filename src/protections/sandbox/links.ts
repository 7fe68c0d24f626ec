import { lstatSync, readlinkSync, type Stats } from "node:fs";
import { basename, dirname, join } from "node:path";
import { realPathOf } from "../../system/files";
import type { Mount } from "./layout";

const MOST_LINKS = 40;

export function entryAt(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

export interface Resolved {
  readonly real: string;
  /** Each link on the way. The sandbox must have them too, and must know whether the agent could have made one. */
  readonly links: readonly Mount[];
}

/** Follows an absolute path as the kernel does. Undefined if it leads nowhere. */
export function resolveLinks(path: string): Resolved | undefined {
  const rest = path.split("/");
  const links: Mount[] = [];
  let real = "/";
  for (let part = rest.shift(); part !== undefined; part = rest.shift()) {
    if (part === "" || part === ".") continue;
    const next = part === ".." ? dirname(real) : join(real, part);
    const entry = entryAt(next);
    if (!entry || links.length > MOST_LINKS) return undefined;
    if (entry.isSymbolicLink()) {
      const target = readlinkSync(next);
      links.push({ kind: "link", path: next, target });
      rest.unshift(...target.split("/"));
      if (target.startsWith("/")) real = "/";
    } else {
      real = next;
    }
  }
  return { real, links };
}

export const realPaths = (paths: readonly (string | undefined)[]): string[] =>
  paths.flatMap((path) => (path && realPathOf(path)) || []);

/** Where an absolute path will be once the folders that are missing have been made. */
export function resolveAhead(path: string): Resolved {
  const resolved = resolveLinks(path);
  if (resolved) return resolved;
  const { real, links } = resolveAhead(dirname(path));
  return { real: join(real, basename(path)), links };
}

/** What is at `folder/relative`, or the link on the way there: what lies behind a link may be the user's own. */
export function guardedAt(folder: string, relative: string): string[] {
  let path = folder;
  for (const part of relative.split("/")) {
    path = join(path, part);
    const entry = entryAt(path);
    if (!entry) return [];
    if (entry.isSymbolicLink()) break;
  }
  return [path];
}
