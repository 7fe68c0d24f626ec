// The files in the home that a shell's start-up files read, as far as their text tells. Nothing is run.
import { basename, dirname, join } from "node:path";
import { matchesGlob } from "../../../base/glob";
import { listFolder, MIB, realPathOf, statOf, tryReadBytes } from "../../../system/files";

const START_UP_FILES = [".profile", ".bash_profile", ".bashrc", ".zshenv", ".zprofile", ".zshrc"];

const MOST_FILES = 200;

const ASSIGNMENT = /^[ \t]*(?:export )?(\w+)=(\S+)/gm;
const SOURCE = /(?:^|[\s;&|])(?:source|\\?\.) +([^\s;&|]+)/gm;
/** As in `for file in ~/dotfiles/*.zsh; do source $file; done`. */
const SOURCE_IN_LOOP = /\bfor (\w+) in ([^\s;]+)[;\s]+do\s[^$]{0,80}(?:\$[^$]{0,80})??(?:source|\.) +"?\$\{?\1\b/g;

function expanded(word: string, variables: ReadonlyMap<string, string>): string {
  const unquoted = word.replace(/["']/g, "").replace(/^~\//, "$HOME/");
  return unquoted.replace(/\$\{(\w+)\}|\$(\w+)/g, (all, braced, bare) => variables.get(braced ?? bare) ?? all);
}

function matchingPaths(pattern: string): string[] {
  if (!pattern.includes("*")) return [pattern];
  const folder = dirname(pattern);
  const names = listFolder(folder).filter((name) => !name.startsWith(".") && matchesGlob(basename(pattern), name));
  return names.map((name) => join(folder, name));
}

/** Real paths. The start-up files themselves are not among them. */
export function sourcedFiles(home: string): string[] {
  const variables = new Map([["HOME", home]]);
  const startUp = START_UP_FILES.flatMap((name) => realPathOf(join(home, name)) ?? []);
  const files = new Set(startUp);
  for (const file of files) {
    const text = (tryReadBytes(file, MIB)?.toString() ?? "").replace(/^[ \t]*#.*/gm, "");
    for (const [, name = "", value = ""] of text.matchAll(ASSIGNMENT)) {
      const path = expanded(value, variables);
      if (path.startsWith(`${home}/`) && !path.includes(":")) variables.set(name, path.slice(0, 4096));
    }
    const words = [...text.matchAll(SOURCE), ...text.matchAll(SOURCE_IN_LOOP)].map((match) => match.at(-1) ?? "");
    const patterns = words.map((word) => expanded(word, variables)).filter((path) => path.startsWith("/"));
    for (const real of patterns.flatMap(matchingPaths).flatMap((path) => realPathOf(path) ?? []))
      if (files.size < MOST_FILES && real.startsWith(`${home}/`) && statOf(real)?.isFile()) files.add(real);
  }
  return [...files].filter((file) => !startUp.includes(file));
}
