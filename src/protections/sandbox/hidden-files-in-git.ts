import { posix } from "node:path";
import { type PlannedFile, withBlock } from "../../base/planned-file";
import { isDotenvName } from "../../policy/detect/dotenv-names";
import { isUnder, type Layout } from "./layout";

/**
 * Without these, `git add -A` would commit an empty file in place of a hidden one. With them, git passes over an
 * untracked one, and takes a tracked one to be as the index has it.
 */
export function gitFilesForHiddenPaths({ roots: [project = ""], mounts }: Layout, home: string): PlannedFile[] {
  const literal = (text: string): string => text.replace(/[\\*?[!#"]/g, "\\$&").replace(/\s/g, "?");
  const patterns = mounts
    .filter(({ kind, path }) => kind === "hide-file" && isUnder(project, path))
    .map(({ path }) => literal(isDotenvName(posix.basename(path)) ? posix.basename(path) : path.slice(project.length)));
  const lines = (suffix: string): string => [...new Set(patterns)].map((pattern) => `${pattern}${suffix}\n`).join("");
  const files = {
    ignore: lines(""),
    attributes: lines(" filter=envgate-hidden"),
    config: '[filter "envgate-hidden"]\n\tclean = git cat-file blob :%f\n',
  };
  return Object.entries(files).map(([name, text]) => ({
    path: posix.join(home, ".config/git", name),
    content: (existing = "") => withBlock(existing, text),
  }));
}
