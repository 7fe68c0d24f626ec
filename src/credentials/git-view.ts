// Which of a project's files git tracks, and which it ignores.
import { basename, delimiter, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { ancestors, getVariable, type Host } from "../base/host";
import { isUnder, isUnderAny } from "../base/paths";
import { entryAt, realPathOf, tryReadText } from "../system/files";
import { askGit, READ_OPTIONS } from "../system/git";
import { pathIn } from "../system/walk";
import { isCredentialName } from "./file-names";
import { isInDependencies, isOutputFolder, roleOf } from "./file-roles";

/** Committed only so that a folder such as `log` exists. */
const PLACEHOLDER = /^(\.(git)?keep|\.gitignore|\.htaccess|readme(\.\w+)?)$/i;

export type GitState = "tracked" | "untracked" | "ignored";

export interface GitView {
  /** Gives the state of each name in a folder. */
  statesIn(folder: string): (name: string) => GitState;
  /** Whether a tracked file, other than a placeholder, lies in or below this folder. */
  tracksIn(folder: string): boolean;
}

/** An agent can write in the project, so a `git` that lies there must never run. */
export function withoutProgramsIn(host: Host, roots: readonly string[]): Host {
  const isOutside = (folder: string): boolean =>
    isAbsolute(folder) && !isUnderAny(roots, folder) && !isUnderAny(roots, realPathOf(folder) ?? folder);
  const path = getVariable(host, "PATH")?.split(delimiter).filter(isOutside) ?? [];
  const others = [...host.env].filter(([name]) => name.toUpperCase() !== "PATH");
  return { ...host, env: new Map([...others, ["PATH", path.join(delimiter)]]) };
}

export const worktreeAround = (host: Host, folder: string): string | undefined =>
  ancestors(host, folder).find((it) => entryAt(join(it, ".git")));

/** The folder that changes when something is staged or committed. A submodule or a linked worktree points at it. */
export function gitFolderOf(worktree: string): string {
  const pointer = tryReadText(join(worktree, ".git"), 4096)?.match(/^gitdir: (.+)/)?.[1];
  return resolve(worktree, pointer ?? ".git");
}

/**
 * The files that are not ignored, each after `? ` if untracked. Git enters no ignored folder for this, and compares no
 * content, which could run a filter.
 */
const listFiles = (host: Host, folder: string, ...names: string[]): Promise<string | undefined> =>
  askGit(host, folder, [
    ...READ_OPTIONS,
    "ls-files",
    "-zt",
    "--cached",
    "--others",
    "--exclude-standard",
    "--",
    ...names,
  ]);

/** Without git's answer every file is untracked. So it is in a project that an outer repository ignores as a whole. */
export async function askGitView(host: Host, folder: string): Promise<GitView> {
  const output = worktreeAround(host, folder) && (await listFiles(host, folder));
  const byFolder = new Map<string, Map<string, GitState>>();
  const withTracked = new Set<string>();
  for (const line of output ? output.normalize().slice(0, -1).split("\0") : []) {
    const nameStart = Math.max(line.lastIndexOf("/") + 1, "? ".length);
    const [parent, name] = [line.slice("? ".length, nameStart), line.slice(nameStart)];
    const isTracked = !line.startsWith("?");
    const states = byFolder.get(parent) ?? new Map<string, GitState>();
    byFolder.set(parent, states.set(name, isTracked ? "tracked" : "untracked"));
    if (!isTracked || PLACEHOLDER.test(name)) continue;
    for (let above = parent; !withTracked.has(above); above = above.replace(/[^/]*\/$/, "")) withTracked.add(above);
  }
  /** As git spells it, with a slash at the end. */
  const asListed = (path: string): string =>
    pathIn(path, "").slice(pathIn(folder, "").length).replaceAll(sep, "/").normalize();
  return {
    statesIn(path) {
      const states = byFolder.get(asListed(path));
      return (name) => states?.get(name.normalize()) ?? (output ? "ignored" : "untracked");
    },
    tracksIn: (path) => withTracked.has(asListed(path)),
  };
}

/** Those of `paths` that are a fit place for a secret's value. All paths are real, and the files exist. */
export async function mayKeepSecrets(host: Host, root: string, paths: readonly string[]): Promise<string[]> {
  const gitHost = withoutProgramsIn(host, [root]);
  const kept: string[] = [];
  for (const path of paths.filter((it) => isUnder(root, it) && entryAt(it)?.isFile())) {
    const inProject = relative(root, path);
    const folders = inProject.split(sep).slice(0, -1);
    const isOutput = roleOf(inProject) === "output" || folders.some(isOutputFolder);
    if (isOutput || isInDependencies(inProject) || folders.includes(".git")) continue;
    // If git fails in a repository, the file may be tracked.
    const listed = worktreeAround(host, dirname(path)) ? await listFiles(gitHost, dirname(path), basename(path)) : "?";
    if (listed === "" || (listed?.startsWith("?") && isCredentialName(path))) kept.push(path);
  }
  return kept;
}
