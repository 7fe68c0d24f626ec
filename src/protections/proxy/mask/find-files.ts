// The files that may hold a value or its mask.

import { join } from "node:path";
import { expandPath, type Host } from "../../../base/host";
import { isNetworkPath } from "../../../base/paths";
import { isInDependencies } from "../../../credentials/file-roles";
import { withoutProgramsIn } from "../../../credentials/git-view";
import { entryAt, realPathOf, statOf } from "../../../system/files";
import { askGit, READ_OPTIONS } from "../../../system/git";
import { pathIn, walk } from "../../../system/walk";

const MOST_WORDS_IN_A_TEXT = 40;
const MOST_NAMED = 400;

const END_LENGTH = 2000;

/** What could be a path in a command or a tool call. One that holds a whole file has its path at either end. */
export function wordsIn(text: string): string[] {
  const ends = text.length > 2 * END_LENGTH ? `${text.slice(0, END_LENGTH)}\n${text.slice(-END_LENGTH)}` : text;
  // A backslash is an escape in a call that is JSON, and otherwise a part of a Windows path.
  const unescaped = ends.replace(/\\([\\"n])/g, (_, char) => (char === "n" ? "\n" : char));
  return [...new Set([ends, unescaped])].flatMap((it) => [
    ...(it.match(/[^\s"'`;|&<>(),=]+/g) ?? []).slice(0, MOST_WORDS_IN_A_TEXT),
    ...(it.match(/(?<=")[^"\n]+(?=")/g) ?? []),
    it,
  ]);
}

/** The real paths of the files that these commands and tool calls name. */
export function namedFiles(host: Host, project: string, texts: readonly string[]): string[] {
  const words = texts.slice(-MOST_NAMED).flatMap(wordsIn);
  const paths = [...new Set(words.filter((word) => word.length < 300))]
    .slice(-MOST_NAMED)
    .filter((word) => !isNetworkPath(word))
    .flatMap((word) => [host.cwd, project].map((folder) => expandPath(host, word, folder)));
  return [...new Set(paths)].flatMap((path) => (statOf(path)?.isFile() && realPathOf(path)) || []);
}

/** git searches for each text in turn. With more than this, it gets the last ones. */
const MOST_SEARCHED = 500;
const MOST_COMMITTED_FILES = 200;

export interface RepositoryMatches {
  /** The tracked and untracked files that hold any of the texts now. */
  readonly files: readonly string[];
  /** For each text, those of them that hold it in `commit` too, relative to the project. */
  readonly committed: ReadonlyMap<string, readonly string[]>;
}

/** The texts reach git on its standard input, so no other process sees them. */
export async function searchRepository(
  host: Host,
  project: string,
  texts: readonly string[],
  commit?: string,
): Promise<RepositoryMatches> {
  const firstLines = texts.map((text) => text.split(/\r?\n/).find((line) => !line.startsWith("-----")) ?? "");
  const patterns = [...new Set(firstLines.filter((line) => line.length >= 4))].slice(-MOST_SEARCHED);
  const grep = async (...args: string[]): Promise<string> => {
    const options = ["-z", "-I", "--no-color", "--no-line-number", "--no-column", "--no-recurse-submodules"];
    const command = [...READ_OPTIONS, "grep", ...options, "-F", "-f", "-", ...args];
    return (await askGit(withoutProgramsIn(host, [project]), project, command, patterns.join("\n"))) ?? "";
  };
  const isWorthAsking = patterns.length > 0 && entryAt(join(project, ".git"));
  const files = isWorthAsking ? (await grep("-l", "--untracked")).split("\0").filter(Boolean) : [];
  const inCommit =
    commit && files.length > 0 ? await grep("-o", commit, "--", ...files.slice(0, MOST_COMMITTED_FILES)) : "";
  const byLine = new Map<string, Set<string>>();
  for (const [, path = "", line = ""] of inCommit.matchAll(/\w+:([^\0]*)\0(.*)\n/g))
    byLine.set(line, (byLine.get(line) ?? new Set<string>()).add(path));
  return {
    files: files.map((path) => join(project, path)),
    committed: new Map(texts.map((text, index) => [text, [...(byLine.get(firstLines[index] ?? "") ?? [])]])),
  };
}

/** Some file systems keep times to two seconds. */
const CLOCK_SLACK_MS = 2000;
const MOST_ENTRIES = 200_000;

/** The project's own files that were written or renamed since then. In a huge tree, only those nearest its root. */
export function filesChangedSince(project: string, time: number): string[] {
  const changed: string[] = [];
  let entries = 0;
  walk(project, (entry, folder) => {
    const path = pathIn(folder, entry.name);
    if (++entries > MOST_ENTRIES) return false;
    if (entry.isFile() && (entryAt(path)?.ctimeMs ?? 0) >= time - CLOCK_SLACK_MS) changed.push(path);
    return entry.isDirectory() && entry.name !== ".git" && !isInDependencies(path.slice(project.length));
  });
  return changed;
}
