// Chooses which of a project's files to search although their names suggest no secret.
import { basename } from "node:path";
import { pathAndFoldersAbove } from "../base/paths";
import { MIB, statOf } from "../system/files";
import { pathIn } from "../system/walk";
import { LARGEST_OTHER_FILE } from "./file";
import { isInSecretsFolder, mayHoldCompiledCode, roleOf } from "./file-roles";
import type { GitView } from "./git-view";
import type { ProjectFolder } from "./project-walk";
import type { Verdicts } from "./verdicts";

/** The limits that keep a launch quick. docs/credentials.md states them. */
export const MOST_OTHER_FILES = 2000;
export const MOST_OTHER_BYTES = 8 * MIB;

export interface Choice {
  readonly chosen: readonly string[];
  /** The files that the limits on their number and total size left out. */
  readonly unsearched: readonly string[];
}

export interface FolderInGit extends ProjectFolder {
  readonly git: GitView;
}

function candidatesIn({ path: folder, root, output, others, git }: FolderInGit, verdicts: Verdicts): string[] {
  // A folder named `build` that holds tracked files is part of the source.
  if (output !== undefined && !git.tracksIn(output)) return [];
  const holdsCompiledCode = pathAndFoldersAbove(folder).some(
    (it) => it.length > root.length && mayHoldCompiledCode(basename(it)) && !git.tracksIn(it),
  );
  const names = new Set(others);
  const isCompiled = (name: string): boolean =>
    name.endsWith("js") &&
    [`${name}.map`, name.replace(/js$/, "ts"), name.replace(/js$/, "tsx")].some((it) => names.has(it));

  function isCandidate(name: string): boolean {
    const path = pathIn(folder, name);
    // An agent that stages a redacted copy must not get the real file at the next launch.
    if (verdicts.hadSecrets(path)) return true;
    const state = git.stateOf(path);
    if (state === "tracked") return false;
    const role = roleOf(path.slice(root.length));
    if (role === "work") return state === "ignored" && !holdsCompiledCode && !isCompiled(name);
    return role === "other" || (role === "binary" && isInSecretsFolder(path));
  }

  return others.filter(isCandidate).map((name) => pathIn(folder, name));
}

export function chooseFiles(folders: readonly FolderInGit[], verdicts: Verdicts): Choice {
  // Settings lie beside tracked files or in small folders, and data in crowded ones.
  const ranked = folders
    .map((folder) => ({ paths: candidatesIn(folder, verdicts), isOwn: folder.git.tracksIn(folder.path) }))
    .map(({ paths, isOwn }) => ({ paths, rank: isOwn ? paths.length / 100 : paths.length }))
    .sort((a, b) => a.rank - b.rank)
    .flatMap(({ paths }) => paths);
  const sized = ranked.slice(0, MOST_OTHER_FILES).map((path) => ({ path, size: statOf(path)?.size ?? 0 }));
  const chosen = new Set<string>();
  const unsearched = ranked.slice(MOST_OTHER_FILES);
  let bytes = 0;
  for (const { path, size } of sized.sort((a, b) => a.size - b.size)) {
    bytes += size;
    // A file that is too large is never read, so it costs nothing.
    if (bytes <= MOST_OTHER_BYTES || size > LARGEST_OTHER_FILE) chosen.add(path);
    else unsearched.push(path);
  }
  const known = unsearched.filter(verdicts.hadSecrets);
  return { chosen: [...chosen, ...known], unsearched: unsearched.filter((it) => !verdicts.hadSecrets(it)) };
}
