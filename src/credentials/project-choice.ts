// Chooses which of a project's files to search although their names suggest no secret.
import { basename, dirname } from "node:path";
import { pathAndFoldersAbove } from "../base/paths";
import { MIB, statOf } from "../system/files";
import { pathIn } from "../system/walk";
import { LARGEST_OTHER_FILE } from "./file";
import { isInSecretsFolder, isSample, mayHoldCompiledCode, roleOf } from "./file-roles";
import type { GitView } from "./git-view";
import type { ProjectFolder } from "./project-walk";
import type { Verdicts } from "./verdicts";

/** The limits that keep a launch quick. docs/credentials.md states them. */
export const MOST_OTHER_FILES = 2000;
export const MOST_OTHER_BYTES = 8 * MIB;

export interface Choice {
  readonly chosen: readonly string[];
  /** What the limits left out: files, and folders with such files. */
  readonly unsearched: readonly string[];
}

export interface FolderInGit extends ProjectFolder {
  readonly git: GitView;
}

/** A project without a repository may have more code than the limits allow, which must not displace its settings. */
type Turn = "first" | "last";

/** Says when each of a folder's files is searched, if at all. */
function turnsIn({ path: folder, root, others, git }: FolderInGit): (name: string) => Turn | undefined {
  const stateOf = git.statesIn(folder);
  const inProject = pathIn(folder.slice(root.length), "");
  const holdsCompiledCode = pathAndFoldersAbove(folder).some(
    (it) => it.length > root.length && mayHoldCompiledCode(basename(it)) && !git.tracksIn(it),
  );
  const names = new Set(others);
  const isCompiled = (name: string): boolean =>
    name.endsWith("js") &&
    [`${name}.map`, name.replace(/js$/, "ts"), name.replace(/js$/, "tsx")].some((it) => names.has(it));
  return (name) => {
    const state = stateOf(name);
    if (state === "tracked") return undefined;
    const path = inProject + name;
    const role = roleOf(path);
    if (role !== "work")
      return role === "other" || (role === "binary" && isInSecretsFolder(path)) ? "first" : undefined;
    if (isCompiled(name)) return undefined;
    if (state === "ignored") return holdsCompiledCode ? undefined : "first";
    return isSample(path) ? undefined : "last";
  };
}

/** Settings lie beside tracked files or in small folders, and data in crowded ones. */
function inOrderOfSearch(folders: readonly FolderInGit[]): FolderInGit[] {
  // A folder named `build` that holds tracked files is part of the source.
  const searched = folders.filter(({ output, git }) => output === undefined || git.tracksIn(output));
  return searched
    .map((folder) => ({ folder, rank: folder.others.length / (folder.git.tracksIn(folder.path) ? 100 : 1) }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ folder }) => folder);
}

/** An agent that stages a redacted copy must not get the real file at the next launch. */
function knownFiles(folders: readonly FolderInGit[], { hadSecrets }: Verdicts): string[] {
  const byPath = new Map(folders.map(({ path, others }) => [path, others]));
  return [...hadSecrets].filter((path) => byPath.get(dirname(path))?.includes(basename(path)));
}

export function chooseFiles(folders: readonly FolderInGit[], verdicts: Verdicts): Choice {
  const ordered = inOrderOfSearch(folders).map((folder) => ({ ...folder, turns: folder.others.map(turnsIn(folder)) }));
  const chosen = new Set(knownFiles(folders, verdicts));
  const unsearched = new Set<string>();
  let [count, bytes] = [0, 0];
  for (const turn of ["first", "last"]) {
    const candidates: string[] = [];
    for (const { path, others, turns } of ordered) {
      const names = others.filter((_, index) => turns[index] === turn);
      const taken = names.slice(0, MOST_OTHER_FILES - count);
      if (taken.length < names.length) unsearched.add(path);
      count += taken.length;
      candidates.push(...taken.map((name) => pathIn(path, name)));
    }
    const sized = candidates.map((path) => ({ path, size: statOf(path)?.size ?? 0 }));
    for (const { path, size } of sized.sort((a, b) => a.size - b.size)) {
      // A file that is too large is never read, so it costs nothing.
      if (size <= LARGEST_OTHER_FILE) bytes += size;
      if (bytes <= MOST_OTHER_BYTES || size > LARGEST_OTHER_FILE) chosen.add(path);
      else if (!chosen.has(path)) unsearched.add(path);
    }
  }
  return { chosen: [...chosen], unsearched: [...unsearched] };
}
