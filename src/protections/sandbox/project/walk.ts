// One walk of the project finds what must be hidden, and what would later run outside the sandbox.
import { basename, join } from "node:path";
import { isDotenvName } from "../../../policy/detect/dotenv-names";
import { mayHoldSecret } from "../../../policy/detect/files";
import { walk } from "../../../system/walk";
import { entryAt } from "../links";
import { isInPackage, WatchList } from "./watched-paths";

export interface Walked {
  readonly dotenvFiles: string[];
  /** Other files whose names suggest a credential, outside installed packages. */
  readonly credentialFiles: string[];
  /** Files with no ending, and those beside a public key. Only their content tells whether they are private keys. */
  readonly possibleKeys: string[];
  /** The folders that have a `.git`. */
  readonly worktrees: string[];
  readonly gitFolders: Set<string>;
  readonly venvs: string[];
  readonly watched: WatchList;
  readonly unreadableFolders: string[];
}

const INSTALLED_PACKAGES = /\/(node_modules|site-packages|\.git)(\/|$)/;

/** Each must be opened. The walk finds those nearest the root first. */
const MOST_WITHOUT_ENDING = 300;

const isGitFolder = (folder: string): boolean =>
  basename(folder) === ".git" || ["objects", "commondir", "gitdir"].some((name) => entryAt(join(folder, name)));

/** Only below `.git` can nothing be tracked, so a bare repository's objects are walked like any folder. */
const isObjectStore = (folder: string, name: string): boolean =>
  name === "objects" && /\/\.git(\/|$)/.test(folder) && entryAt(join(folder, "HEAD")) !== undefined;

export function walkProject(roots: readonly string[], hidden: readonly string[]): Walked {
  const watched = new WatchList(roots);
  const found: Walked = {
    dotenvFiles: [],
    credentialFiles: [],
    possibleKeys: [],
    worktrees: [],
    gitFolders: new Set(),
    venvs: [],
    watched,
    unreadableFolders: [],
  };
  const skipped = new Set(hidden);

  function noteFile(name: string, folder: string): void {
    if (isDotenvName(name)) found.dotenvFiles.push(join(folder, name));
    else if (INSTALLED_PACKAGES.test(folder)) return;
    else if (mayHoldSecret(name)) found.credentialFiles.push(join(folder, name));
    else if (name.endsWith(".pub")) found.possibleKeys.push(join(folder, basename(name, ".pub")));
    else if (!name.includes(".") && found.possibleKeys.length < MOST_WITHOUT_ENDING)
      found.possibleKeys.push(join(folder, name));
  }

  function visit(name: string, folder: string, isFolder: boolean): boolean {
    if (name === "HEAD" && isGitFolder(folder)) found.gitFolders.add(folder);
    if (name === "pyvenv.cfg") found.venvs.push(folder);
    if (!isFolder) noteFile(name, folder);
    if (name === ".git") {
      if (isFolder) found.gitFolders.add(join(folder, name));
      else watched.add(join(folder, name), "git-pointer");
      if (!isInPackage(roots, folder)) found.worktrees.push(folder);
    }
    watched.addEntry(folder, name);
    return isFolder && !isObjectStore(folder, name) && !skipped.has(`${folder}/${name}`);
  }

  for (const root of roots)
    found.unreadableFolders.push(...walk(root, (entry, folder) => visit(entry.name, folder, entry.isDirectory())));
  for (const folder of found.gitFolders) watched.addGitFolder(folder);
  return found;
}
