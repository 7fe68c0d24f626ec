import { readlinkSync } from "node:fs";
import { join } from "node:path";
import { entryAt, realPathOf, statOf } from "../../system/files";
import { pathBytes, pathFromBytes } from "../../system/path-bytes";

const MOST_LINKS = 40;

export interface Link {
  readonly path: string;
  readonly target: string;
}

export interface Resolved {
  readonly real: string;
  /** Each link on the way. The sandbox must have them too, and must know whether the agent could have made one. */
  readonly links: readonly Link[];
}

/** Follows an absolute path as the kernel does, and as it will once the parts that are missing have been made. */
export function resolveAhead(path: string, look = entryAt): Resolved {
  const rest = path.split("/");
  const links: Link[] = [];
  let real = "/";
  for (let part = rest.shift(); part !== undefined; part = rest.shift()) {
    const next = join(real, part);
    if (links.length > MOST_LINKS || !look(next)?.isSymbolicLink()) {
      real = next;
      continue;
    }
    const target = pathFromBytes(readlinkSync(pathBytes(next), "buffer"));
    links.push({ path: next, target });
    rest.unshift(...target.split("/"));
    if (target.startsWith("/")) real = "/";
  }
  return { real, links };
}

/** Undefined if the path leads nowhere. */
export const resolveLinks = (path: string): Resolved | undefined => (statOf(path) ? resolveAhead(path) : undefined);

export const realPaths = (paths: readonly (string | undefined)[]): string[] =>
  paths.flatMap((path) => (path && realPathOf(path)) || []);

export const reals = (paths: readonly Resolved[]): string[] => paths.map(({ real }) => real);
