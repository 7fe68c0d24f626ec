import { lstatSync, readlinkSync, type Stats } from "node:fs";
import { dirname, join } from "node:path";
import type { Mount } from "../policy/sandbox";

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
  readonly isFolder: boolean;
  /** Each link on the way. The sandbox must have them too, and must know whether the agent could have made one. */
  readonly links: readonly Mount[];
}

/** Follows an absolute path as the kernel does. Undefined if it leads nowhere. */
export function resolveLinks(path: string): Resolved | undefined {
  const rest = path.split("/");
  const links: Mount[] = [];
  let [real, isFolder] = ["/", true];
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
      [real, isFolder] = [next, entry.isDirectory()];
    }
  }
  return { real, isFolder, links };
}
