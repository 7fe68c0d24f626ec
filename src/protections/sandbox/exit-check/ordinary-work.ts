// Tells the files that git wrote in the course of ordinary work from those that the command planted.
import { basename, dirname, join } from "node:path";
import { resolveAhead } from "../links";
import { isVisible } from "../mounts";
import { type Git, isBlob, worktreeOf } from "../project/git";
import { alternatesOf, commonFolderOf, gitFolderNamedIn } from "../project/git-layout";
import type { Walked } from "../project/walk";
import type { Role } from "../project/watched-paths";
import { type Baseline, type FileState, stateOf } from "./baseline";

export interface Change {
  readonly path: string;
  readonly role: Role;
  readonly before: FileState | undefined;
  readonly after: FileState;
}

export interface Evidence {
  readonly baseline: Baseline;
  readonly walked: Walked;
  readonly git: Git;
}

/** git-lfs installs these whenever it runs. The message in quotes differs between its versions. */
const LFS_HOOK =
  /^#!\/bin\/sh\ncommand -v git-lfs >\/dev\/null 2>&1 \|\| \{ (echo|printf) >&2( "[^"$`]*[^"$`\\]")+; exit 2; \}\ngit lfs [a-z-]+ "\$@"\n?$/;

function isOrdinaryHook({ path, before, after }: Change, { baseline }: Evidence): boolean {
  if (before) return false;
  const { templates } = baseline.project.gitFiles;
  const template = templates ? stateOf(join(templates, "hooks", basename(path))) : undefined;
  return LFS_HOOK.test(after.content ?? "") || after.signature === template?.signature;
}

/** It must lead to a git folder whose configuration and hooks are checked too. */
function isOrdinaryPointer({ path, before, after }: Change, { walked }: Evidence): boolean {
  const folder = dirname(path);
  if (before || after.isLink) return false;
  if (basename(path) === ".git") return walked.gitFolders.has(gitFolderNamedIn(folder) ?? "");
  const repository = dirname(dirname(folder));
  return (
    basename(dirname(folder)) === "worktrees" &&
    commonFolderOf(folder) === repository &&
    walked.gitFolders.has(repository)
  );
}

/** Borrowed objects are shown to the next launch, so only those that this one could read may be named. */
function borrowsOnlyVisibleObjects({ path }: Change, { baseline }: Evidence): boolean {
  return alternatesOf(join(path, "../..")).every((store) => isVisible(baseline.mounts, resolveAhead(store).real));
}

/** As after `git mv`, or a copy of a folder. */
function isCopyOfKnownFile({ path, before, after }: Change, { baseline }: Evidence): boolean {
  const isSame = ([other, state]: [string, FileState]): boolean =>
    basename(other) === basename(path) && state.signature === after.signature;
  return !before && !after.isLink && Object.entries(baseline.files).some(isSame);
}

const IS_ORDINARY: Partial<Record<Role, (change: Change, evidence: Evidence) => boolean>> = {
  "git-hook": isOrdinaryHook,
  "git-pointer": isOrdinaryPointer,
  "git-alternates": borrowsOnlyVisibleObjects,
  settings: isCopyOfKnownFile,
  reported: isCopyOfKnownFile,
};

export const isOrdinary = (change: Change, evidence: Evidence): boolean =>
  IS_ORDINARY[change.role]?.(change, evidence) ?? false;

/** If the file is just as HEAD has it: whether that version was committed before the launch, fetched, or made here. */
export async function commitOrigin(
  { path, after }: Change,
  { baseline, walked, git }: Evidence,
): Promise<"earlier" | "fetched" | "local" | undefined> {
  const worktree = worktreeOf(walked.worktrees, path);
  if (!worktree || after.content === undefined || path.includes("/.git/")) return undefined;
  const id = (await git.committed(worktree, [path])).get(path);
  if (!id || !isBlob(id, Buffer.from(after.content, "latin1"))) return undefined;
  if ((await git.versions(worktree, path, baseline.project.tips)).includes(id)) return "earlier";
  return (await git.versions(worktree, path, ["--remotes"])).includes(id) ? "fetched" : "local";
}
