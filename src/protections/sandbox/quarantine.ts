// A file that does not exist cannot be made read-only, so what appeared during a launch is renamed aside at its end.
import { chmodSync, renameSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { errorCode } from "../../base/errors";
import { listFolder, MIB, realPathOf, tryReadText } from "../../system/files";
import { warn } from "../../system/messages";
import { randomHex } from "../../system/random";
import { sleepSync } from "../../system/terminal";
import { isUnderAny, type Layout } from "./layout";
import { entryAt } from "./links";
import { signatureOf, surveyProject } from "./project";

export interface Inventory extends Pick<Layout, "roots" | "guarded"> {
  /** Folders that the sandbox hid, so that nothing in them is new. */
  readonly hidden: readonly string[];
}

export function inventoryOf({ roots, guarded, mounts }: Layout): Inventory {
  const folders = mounts.filter(({ kind }) => kind === "hide-folder").map(({ path }) => path);
  // A hidden home can hold the project.
  return { roots, guarded, hidden: folders.filter((path) => !roots.some((root) => root.startsWith(`${path}/`))) };
}

const OWNERS_RIGHTS = 0o700;

/** What `git init`, `git clone` and `git commit` write by themselves. None of it starts a program. */
const ORDINARY_GIT_LINE =
  /^\s*(\[(core|user|(remote|branch) "[\w./-]+")\]|(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|symlinks|name|email|fetch|merge|remote) = [\w @+*:./-]+|url = (https:\/\/|ssh:\/\/\w|git@\w|\/)[\w@:./-]+)?$/;

/** So that an agent can still make a repository or a worktree. */
function isHarmless(path: string, roots: readonly string[]): boolean {
  const entry = entryAt(path);
  const name = basename(path);
  if (entry?.isDirectory()) return name === "hooks" && listFolder(path).every((it) => it.endsWith(".sample"));
  const text = entry?.isFile() ? tryReadText(path, MIB) : undefined;
  if (text === undefined) return false;
  if (name === "config") return text.split("\n").every((line) => ORDINARY_GIT_LINE.test(line));
  const isWorktreeFolder = (folder: string | undefined): boolean =>
    folder !== undefined && /\/\.git\/worktrees\/[^/]+$/.test(folder) && isUnderAny(roots, folder);
  if (name === "commondir") return text === "../..\n" && isWorktreeFolder(dirname(path));
  return (
    name === ".git" && isWorktreeFolder(realPathOf(resolve(dirname(path), /^gitdir: (.*)\n$/.exec(text)?.[1] ?? "")))
  );
}

/** The agent may have taken away the owner's rights to a folder. Returns whether it gave any back. */
function unlock(folder: string): boolean {
  const mode = entryAt(folder)?.mode;
  if (mode === undefined || (mode & OWNERS_RIGHTS) === OWNERS_RIGHTS) return false;
  try {
    chmodSync(folder, mode | OWNERS_RIGHTS);
    return entryAt(folder)?.mode !== mode;
  } catch {
    return false;
  }
}

function renameAside(path: string): void {
  const aside = `${path}.envgate-${randomHex(3)}`;
  unlock(dirname(path));
  try {
    renameSync(path, aside);
    warn(`${path} appeared during the launch and could run outside it. It is now ${basename(aside)}.`);
  } catch (error) {
    warn(
      `${path} appeared during the launch and cannot be renamed (${errorCode(error)}). Remove it before you work here.`,
    );
  }
}

export function quarantineNewFiles({ roots, guarded, hidden }: Inventory): void {
  const isNew = (path: string): boolean => !isUnderAny(hidden, path);
  let found = surveyProject(roots);
  while (found.unlisted.filter(isNew).filter(unlock).length > 0) found = surveyProject(roots);
  for (const path of found.guarded.filter(isNew)) {
    if (entryAt(path) && guarded[path] !== signatureOf(path) && !isHarmless(path, roots)) renameAside(path);
  }
  for (const folder of found.unlisted.filter(isNew))
    warn(`cannot look into ${folder}, so something may be planted there.`);
}

/** For the watchdog, after envgate was killed outright. */
export function quarantineFromManifest(file: string): void {
  // The sandbox dies with envgate, though not in the same instant.
  sleepSync(200);
  const text = tryReadText(file);
  if (text) quarantineNewFiles(JSON.parse(text));
}
