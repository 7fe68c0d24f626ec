// Where git keeps what it runs.
import { basename, dirname, join, relative, resolve } from "node:path";
import { MIB, realPathOf, tryReadText } from "../../system/files";
import { entryAt, guardedAt } from "./links";

const IN_GIT_FOLDER = ["config", "config.worktree", "commondir", "hooks"];
const NAMES_A_PATH = /^\s*(hookspath|path)\s*=\s*"?([^"\n]+?)"?\s*$/gim;

export const isGitFolder = (folder: string): boolean =>
  basename(folder) === ".git" || ["objects", "commondir", "gitdir"].some((name) => entryAt(join(folder, name)));

export const guardedInGitFolder = (folder: string): string[] =>
  IN_GIT_FOLDER.flatMap((name) => guardedAt(folder, name));

const leadsTo = (folder: string, path: string | undefined): string | undefined =>
  path && realPathOf(resolve(folder, path.trim()));

/** The folder that a `.git` file names. */
const pointedAt = (worktree: string): string | undefined =>
  leadsTo(worktree, /^gitdir: (.*)/.exec(tryReadText(join(worktree, ".git"), MIB) ?? "")?.[1]);

const commonFolderOf = (folder: string): string | undefined =>
  leadsTo(folder, tryReadText(join(folder, "commondir"), MIB));

/** Hooks and configuration in a worktree that its repository's configuration sends git to. */
export function namedByGit(worktree: string): string[] {
  const own = pointedAt(worktree) ?? join(worktree, ".git");
  const folder = commonFolderOf(own) ?? own;
  return [...(tryReadText(join(folder, "config"), MIB) ?? "").matchAll(NAMES_A_PATH)].flatMap(
    ([, key = "", value = ""]) => {
      if (value.startsWith("~")) return [];
      const named = resolve(key.toLowerCase() === "path" ? folder : worktree, value);
      // husky keeps its hooks one folder above the one that it names.
      const path = named.endsWith("/.husky/_") ? dirname(named) : named;
      return path.startsWith(`${worktree}/`) ? guardedAt(worktree, relative(worktree, path)) : [];
    },
  );
}

/** The repository of a linked worktree or a submodule, if it names this project in return. */
export function linkedRepository(project: string): string | undefined {
  const folder = pointedAt(project);
  if (!folder) return undefined;
  if (leadsTo(folder, tryReadText(join(folder, "gitdir"))) === join(project, ".git")) return commonFolderOf(folder);
  const worktree = /^\s*worktree = (.*)/m.exec(tryReadText(join(folder, "config")) ?? "")?.[1];
  return leadsTo(folder, worktree) === project ? folder : undefined;
}
