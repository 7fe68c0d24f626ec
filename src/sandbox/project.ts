// One walk of the project finds what must be hidden, and what would later run outside the sandbox.
import { readlinkSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { AGENTS } from "../agents/table";
import { isDotenvName } from "../policy/dotenv-names";
import { listFolder, MIB, peekText, realPathOf } from "../system/files";
import { walk } from "../system/walk";
import { entryAt } from "./links";

export interface ProjectSurvey {
  readonly dotenv: string[];
  readonly guarded: string[];
  readonly unlisted: string[];
}

const IN_GIT_FOLDER = ["config", "config.worktree", "commondir", "hooks"];
const SETTINGS = ["envgate.toml", ...new Set(AGENTS.flatMap((agent) => agent.projectSettings ?? []))];
const FIRST_NAMES = new Set(SETTINGS.map((path) => path.split("/")[0]));

/** What is at `folder/relative`, or the link on the way there: what lies behind a link may be the user's own. */
function guardedAt(folder: string, relative: string): string[] {
  let path = folder;
  for (const part of relative.split("/")) {
    path = join(path, part);
    const entry = entryAt(path);
    if (!entry) return [];
    if (entry.isSymbolicLink()) break;
  }
  return [path];
}

const isGitFolder = (folder: string): boolean =>
  basename(folder) === ".git" || ["objects", "commondir", "gitdir"].some((name) => entryAt(join(folder, name)));

/** Hooks and configuration that git's own files send it to. */
function namedByGit(config: string, worktree: string): string[] {
  return [...(peekText(config, MIB) ?? "").matchAll(/^\s*(hookspath|path)\s*=\s*"?([^"\n]+?)"?\s*$/gim)].flatMap(
    ([, key = "", value = ""]) => {
      if (value.startsWith("~")) return [];
      // husky keeps its hooks one folder above the one that it names.
      const path = resolve(key.toLowerCase() === "path" ? dirname(config) : worktree, value).replace(
        /(\/\.husky)\/_$/,
        "$1",
      );
      return path.startsWith(`${worktree}/`) ? guardedAt(worktree, path.slice(worktree.length + 1)) : [];
    },
  );
}

export function surveyProject(roots: readonly string[]): ProjectSurvey {
  const [dotenv, guarded, gitFolders] = [[] as string[], new Set<string>(), new Set<string>()];
  const guard = (paths: string[]): void => paths.forEach(guarded.add, guarded);
  const unlisted = roots.flatMap((root) =>
    walk(root, (entry, folder) => {
      const { name } = entry;
      if (name === "HEAD" && isGitFolder(folder)) gitFolders.add(folder);
      if (name[0] !== "." && !FIRST_NAMES.has(name))
        return name !== "objects" || !entryAt(join(folder, "HEAD")) || !/\.git(\/|$)/.test(folder);
      if (isDotenvName(name) && !entry.isDirectory()) dotenv.push(join(folder, name));
      if (name === ".git" && entry.isDirectory()) gitFolders.add(join(folder, name));
      // Packages ship such files by accident, and nobody works from inside one.
      if (folder.slice(root.length).includes("/node_modules")) return true;
      if (name === ".envrc" || (name === ".git" && !entry.isDirectory())) guard([join(folder, name)]);
      for (const path of SETTINGS) if (path.split("/")[0] === name) guard(guardedAt(folder, path));
      return true;
    }),
  );
  for (const folder of gitFolders) {
    guard(IN_GIT_FOLDER.flatMap((name) => guardedAt(folder, name)));
    if (basename(folder) === ".git") guard(namedByGit(join(folder, "config"), dirname(folder)));
  }
  return { dotenv, guarded: [...guarded], unlisted };
}

/** What a guarded path really runs: itself, what it links to, and what links inside it lead to. */
export function contentsOf(path: string): string[] {
  const inside = listFolder(path)
    .map((name) => join(path, name))
    .filter((it) => entryAt(it)?.isSymbolicLink());
  return [path, ...inside].flatMap((it) => realPathOf(it) ?? []);
}

/** A link cannot be made read-only, so it is remembered by what it says. */
export const signatureOf = (path: string): string =>
  entryAt(path)?.isSymbolicLink() ? `link ${readlinkSync(path)}` : "present";

/** The repository of a linked worktree or a submodule, if it names this project in return. */
export function linkedRepository(project: string): string | undefined {
  const pointer = join(project, ".git");
  const named = /^gitdir: (.*)/.exec(peekText(pointer, MIB) ?? "")?.[1];
  const folder = named && realPathOf(resolve(project, named));
  if (!folder) return undefined;
  const leadsTo = (relative: string | undefined): string | undefined =>
    relative && realPathOf(resolve(folder, relative.trim()));
  if (leadsTo(peekText(join(folder, "gitdir"))) === pointer) return leadsTo(peekText(join(folder, "commondir")));
  return leadsTo(/^\s*worktree = (.*)/m.exec(peekText(join(folder, "config")) ?? "")?.[1]) === project
    ? folder
    : undefined;
}
