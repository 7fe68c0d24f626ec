// The paths that the entries of `sandbox.hide` stand for.
import { join, relative } from "node:path";
import { UserError } from "../../base/errors";
import { expandPath, type Host } from "../../base/host";
import { pathMatcher } from "../../base/path-pattern";
import { realPathOf } from "../../system/files";
import { type FolderEntry, pathIn, walk } from "../../system/walk";

const MOST_ENTRIES = 500_000;

/** Real paths. A name such as `app/[id]` stands for itself too. */
export function pathsToHide(host: Host, root: string, entry: string): string[] {
  const literal = realPathOf(expandPath(host, entry, root));
  const paths = literal ? [literal] : [];
  const parts = entry.replace(/\/+$/, "").split("/");
  const firstWildcard = parts.findIndex((part) => /[*?[{]/.test(part));
  if (firstWildcard < 0) return paths;
  const glob = parts.slice(firstWildcard).join("/");
  const matches = pathMatcher(glob, { dot: true });
  if (!matches) throw new UserError(`sandbox.hide: ${entry} has too many wildcards.`, "Write it as several patterns.");
  const folder = realPathOf(expandPath(host, [...parts.slice(0, firstWildcard), "."].join("/"), root));
  if (!folder) return paths;
  const deepest = glob.includes("**") ? Number.POSITIVE_INFINITY : glob.split("/").length;
  // As in a shell, links to folders are followed until the first `**`.
  const deepestLink = glob.replace(/\*\*.*/s, "").split("/").length;
  let entries = 0;
  walk(folder, function visit(found: FolderEntry, parent): boolean {
    if (++entries > MOST_ENTRIES)
      throw new UserError(
        `sandbox.hide: ${entry} has more than ${MOST_ENTRIES} files to look through.`,
        "Start the pattern with a folder's name.",
      );
    const inner = join(relative(folder, parent), found.name);
    const real = matches(inner) ? realPathOf(pathIn(parent, found.name)) : undefined;
    if (real) paths.push(real);
    const depth = inner.split("/").length;
    if (!real && found.isSymbolicLink() && depth < deepestLink) walk(pathIn(parent, found.name), visit);
    return !real && found.name !== ".git" && depth < deepest;
  });
  return paths;
}
