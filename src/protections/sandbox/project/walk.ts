// One walk of the project finds its repositories and venvs, and what would later run outside the sandbox.
import { basename, join } from "node:path";
import { entryAt } from "../../../system/files";
import { entriesOf, walk } from "../../../system/walk";
import { isInPackage, WatchList } from "./watched-paths";

export interface Walked {
  /** The folders that have a `.git`. */
  readonly worktrees: string[];
  readonly gitFolders: Set<string>;
  readonly venvs: string[];
  readonly watched: WatchList;
  readonly unreadableFolders: string[];
}

const isGitFolder = (folder: string): boolean =>
  basename(folder) === ".git" || ["objects", "commondir", "gitdir"].some((name) => entryAt(join(folder, name)));

/** Only below `.git` can nothing be tracked, so a bare repository's objects are walked like any folder. */
const isObjectStore = (folder: string, name: string): boolean =>
  name === "objects" && /\/\.git(\/|$)/.test(folder) && entryAt(join(folder, "HEAD")) !== undefined;

export function walkProject(roots: readonly string[], hidden: readonly string[], list = entriesOf): Walked {
  const watched = new WatchList(roots);
  const found: Walked = {
    worktrees: [],
    gitFolders: new Set(),
    venvs: [],
    watched,
    unreadableFolders: [],
  };
  const skipped = new Set(hidden);

  function visit(name: string, folder: string, isFolder: boolean): boolean {
    if (name === "HEAD" && isGitFolder(folder)) found.gitFolders.add(folder);
    if (name === "pyvenv.cfg") found.venvs.push(folder);
    if (name === ".git") {
      if (isFolder) found.gitFolders.add(join(folder, name));
      else watched.add(join(folder, name), "git-pointer");
      if (!isInPackage(roots, folder)) found.worktrees.push(folder);
    }
    watched.addEntry(folder, name);
    return isFolder && !isObjectStore(folder, name) && !skipped.has(`${folder}/${name}`);
  }

  for (const root of roots)
    found.unreadableFolders.push(
      ...walk(root, (entry, folder) => visit(entry.name, folder, entry.isDirectory()), list),
    );
  for (const project of roots.slice(0, 1)) watched.addSettings(project);
  for (const folder of found.gitFolders) watched.addGitFolder(folder);
  return found;
}
