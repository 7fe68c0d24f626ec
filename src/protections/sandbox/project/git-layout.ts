// The files by which one part of a repository points at another. gitrepository-layout(5) describes them.
import { join, resolve } from "node:path";
import { listFolder, MIB, realPathOf, statOf, tryReadBytes } from "../../../system/files";
import type { Git } from "./git";

/** Exactly as git reads it, since a planted pointer must lead envgate to the same place. */
const readPointer = (file: string): string | undefined =>
  tryReadBytes(file, MIB)
    ?.toString()
    .replace(/[\r\n]+$/, "");

/** Not `resolve`, which would drop `link/..` without following the link. */
const joined = (folder: string, path: string): string => (path.startsWith("/") ? path : `${folder}/${path}`);

const leadsTo = (folder: string, path: string | undefined): string | undefined =>
  path && realPathOf(joined(folder, path));

/** The folder that a worktree's `.git` file names. */
export const gitFolderNamedIn = (worktree: string): string | undefined =>
  leadsTo(worktree, /^gitdir: (.*)/s.exec(readPointer(join(worktree, ".git")) ?? "")?.[1]);

export const commonFolderOf = (folder: string): string | undefined =>
  leadsTo(folder, readPointer(join(folder, "commondir")));

/** The repository of a linked worktree or a submodule, if it names this project in return. */
export async function linkedRepository(project: string, git: Git): Promise<string | undefined> {
  const folder = gitFolderNamedIn(project);
  if (!folder) return undefined;
  if (leadsTo(folder, readPointer(join(folder, "gitdir"))) === join(project, ".git")) return commonFolderOf(folder);
  const settings = await git.readFile(join(folder, "config"));
  const worktree = settings?.findLast(({ key }) => key === "core.worktree")?.value;
  return leadsTo(folder, worktree) === project ? folder : undefined;
}

/** The `.git` file of the linked worktree that this folder is for. Without it, git prunes the worktree as deleted. */
export function worktreeMarker(gitFolder: string): string[] {
  const named = readPointer(join(gitFolder, "gitdir"));
  const marker = named && resolve(gitFolder, named);
  // The agent can write the name, so only a file that points back is shown.
  return marker?.endsWith("/.git") && gitFolderNamedIn(join(marker, "..")) === gitFolder ? [marker] : [];
}

/** The folders that one object store borrows from, as they are written. */
export function alternatesOf(store: string): string[] {
  const lines = readPointer(`${store}/info/alternates`)?.split("\n") ?? [];
  return lines.filter((line) => line !== "" && !line.startsWith("#")).map((line) => joined(store, line));
}

const isObjectStore = (folder: string): boolean =>
  statOf(`${folder}/../HEAD`) !== undefined && listFolder(folder).includes("pack");

/** Every object store that a repository borrows from, directly or through another. */
export function borrowedStores(gitFolder: string): string[] {
  const stores = new Map([[realPathOf(join(gitFolder, "objects")), join(gitFolder, "objects")]]);
  for (const store of stores.values()) {
    for (const other of alternatesOf(store).filter(isObjectStore))
      if (!stores.has(realPathOf(other))) stores.set(realPathOf(other), other);
  }
  return [...stores.values()].slice(1);
}
