import { join } from "node:path";
import { pathMatcher } from "../base/path-pattern";
import { listFolder } from "../system/files";

const WILDCARD = /[*?[]/;

function matchingNames(folder: string, pattern: string): string[] {
  const names = listFolder(folder);
  // Most folders in the table of places do not exist, and then the library is not loaded.
  const matches = names.length > 0 && pathMatcher(pattern, { dot: false });
  return matches ? names.filter(matches) : [];
}

/** The paths below `root` that a pattern stands for, as in a shell. A part with no wildcard is not looked up. */
export function expandWildcards(root: string, pattern: string): string[] {
  let paths = [root];
  for (const part of pattern.split("/")) {
    const namesIn = (folder: string): string[] => (WILDCARD.test(part) ? matchingNames(folder, part) : [part]);
    paths = paths.flatMap((folder) => namesIn(folder).map((name) => join(folder, name)));
  }
  return paths;
}
