// Lists a project's files, and picks out those whose names suggest a secret.
import { basename, join, sep } from "node:path";
import { isDotenvName } from "../policy/detect/dotenv-names";
import { entriesOf, type FolderEntry, pathIn } from "../system/walk";
import { fileKind, nameSaysSecret, nameSuggestsSecret } from "./file-names";
import { holdsPackages, isOutputFolder, lacksOutput, OUTPUT_MARKS } from "./file-roles";

const NOT_SEARCHED = /^(__pycache__|\.git|\.hg|\.svn|\.jj)$/;

/** Where no boundary depends on it, the search of a huge tree stops here. The nearest folders come first. */
export const MOST_FOLDERS = 10_000;

export interface WalkRequest {
  readonly roots: readonly string[];
  readonly skipped?: readonly string[];
  readonly mostFolders?: number;
  /** Installing a local package can copy its `.env` file. Finding those means listing every installed package. */
  readonly findsDotenvInPackages?: boolean;
}

export interface ProjectFolder {
  readonly path: string;
  readonly root: string;
  /** Where git is asked about it: the nearest folder with a `.git`, or else the root. */
  worktree: string;
  /** The nearest folder, this one included, that is named or marked as a place for programs' output. */
  output: string | undefined;
  readonly isInPackages: boolean;
  /** The names of its regular files that suggest no secret. */
  readonly others: string[];
}

export interface WalkedProject {
  /** The paths that suggest a secret, nearest the root first. */
  readonly named: readonly string[];
  readonly folders: readonly ProjectFolder[];
  /** There are more folders than `mostFolders`. */
  readonly isCutShort: boolean;
}

/** Programs keep a project's settings in folders such as `.claude` and `.bundle`. */
const isDotFolder = (folder: string): boolean => folder[folder.lastIndexOf(sep) + 1] === ".";

export function walkProject(request: WalkRequest, list = entriesOf): WalkedProject {
  const { roots, mostFolders = MOST_FOLDERS } = request;
  const skipped = new Set(request.skipped);
  const named: string[] = [];
  const folders = roots.map(
    (path): ProjectFolder => ({ path, root: path, worktree: path, output: undefined, isInPackages: false, others: [] }),
  );
  const withinOutput = new Set<string>();
  let count = 0;

  function enter(parent: ProjectFolder, name: string, siblings: readonly FolderEntry[]): void {
    const path = pathIn(parent.path, name);
    const isInPackages = parent.isInPackages || holdsPackages(path, siblings);
    const isWanted = isInPackages ? request.findsDotenvInPackages : !NOT_SEARCHED.test(name) && ++count < mostFolders;
    if (!isWanted || skipped.has(path)) return;
    const output = !isInPackages && isOutputFolder(name) ? path : parent.output;
    if (output === path && parent.output !== undefined) withinOutput.add(path);
    folders.push({ path, root: parent.root, worktree: parent.worktree, output, isInPackages, others: [] });
  }

  /** False if the folders in it are not to be searched. */
  function readMarks(folder: ProjectFolder, entries: readonly FolderEntry[]): boolean {
    const { path, root } = folder;
    const has = (wanted: string): boolean => entries.some(({ name }) => name === wanted);
    if (has("pyvenv.cfg")) named.push(join(path, "bin", "activate"), join(path, "bin", "postactivate"));
    if (has(".git")) {
      named.push(join(path, ".git", "config"));
      folder.worktree = path;
    }
    if (path === root) return true;
    if (folder.output === path && !withinOutput.has(path) && lacksOutput(basename(path), has))
      folder.output = undefined;
    if (OUTPUT_MARKS.some(has)) folder.output = path;
    // Build tools mark their output with this file. So could an agent, and a boundary must not depend on it.
    return request.findsDotenvInPackages === true || !has("CACHEDIR.TAG");
  }

  function isNamed({ path, isInPackages, output }: ProjectFolder, name: string): boolean {
    if (isInPackages) return isDotenvName(name);
    // A build copies settings, and must be able to replace them.
    if (output !== undefined && !nameSaysSecret(name))
      return nameSuggestsSecret(name) && fileKind(pathIn(path, name)) !== undefined;
    return nameSuggestsSecret(name) || (isDotFolder(path) && fileKind(pathIn(path, name)) !== undefined);
  }

  for (const folder of folders) {
    const entries = list(folder.path) ?? [];
    const goesDeeper = folder.isInPackages || readMarks(folder, entries);
    for (const entry of goesDeeper ? entries : entries.filter((it) => !it.isDirectory())) {
      if (entry.isDirectory()) enter(folder, entry.name, entries);
      else if (isNamed(folder, entry.name)) named.push(pathIn(folder.path, entry.name));
      else if (!folder.isInPackages && entry.isFile() && entry.name !== ".git") folder.others.push(entry.name);
    }
  }
  return { named, folders: folders.filter((it) => !it.isInPackages), isCutShort: count >= mostFolders };
}
