// Tells the files that git wrote in the course of ordinary work from those that the command planted.

import { basename, dirname, join, resolve } from "node:path";
import { committedIds, isBlob } from "../../../system/git";
import { resolveAhead } from "../links";
import { type FileState, stateOf } from "../project/file-state";
import { Git, worktreeOf } from "../project/git";
import { alternatesOf, commonFolderOf, gitFolderNamedIn, worktreeMarker } from "../project/git-layout";
import type { Walked } from "../project/walk";
import type { Role } from "../project/watched-paths";
import { View } from "../view/view";
import type { Baseline } from "./baseline";

interface Change {
  readonly path: string;
  readonly role: Role;
  readonly before: FileState | undefined;
  readonly after: FileState;
}

interface Evidence {
  readonly baseline: Baseline;
  readonly walked: Pick<Walked, "worktrees" | "gitFolders">;
  readonly git: Git;
}

/** git-lfs installs these whenever it runs. The message in quotes differs between its versions. */
const LFS_HOOK =
  /^#!\/bin\/sh\ncommand -v git-lfs >\/dev\/null 2>&1 \|\| \{ (echo|printf) >&2( "[^"$`]*[^"$`\\]")+; exit 2; \}\ngit lfs [a-z-]+ "\$@"\n?$/;

function isOrdinaryHook({ path, before, after }: Change, { baseline }: Evidence): boolean {
  if (before) return false;
  const { templates } = baseline.project.gitFiles;
  const template = templates ? stateOf(resolveAhead(join(templates, "hooks", basename(path))).real) : undefined;
  return LFS_HOOK.test(after.content ?? "") || after.signature === template?.signature;
}

/** As when a worktree is removed and another is added in its place. The repository stays the same. */
function isReplacedWorktree({ path, before }: Change): boolean {
  const earlier = /^gitdir: (.*)/.exec(Buffer.from(before?.content ?? "", "latin1").toString())?.[1];
  const now = gitFolderNamedIn(dirname(path));
  if (!earlier || !now || basename(dirname(now)) !== "worktrees") return false;
  return dirname(resolve(dirname(path), earlier)) === dirname(now) && worktreeMarker(now).includes(path);
}

/** It must lead to a git folder whose configuration and hooks are checked too. */
function isOrdinaryPointer(change: Change, { walked }: Evidence): boolean {
  const { path, before, after } = change;
  const folder = dirname(path);
  if (after.isLink || (before && !isReplacedWorktree(change))) return false;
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
  const view = new View(baseline.rules);
  return alternatesOf(join(path, "../..")).every((store) => view.canRead(resolveAhead(store).real));
}

/** As after `git mv`, or a copy of a folder. */
function isCopyOfKnownFile({ path, before, after }: Change, { baseline }: Evidence): boolean {
  // `.vscode/settings.json` is only reported, and must not become `.claude/settings.json` unnoticed.
  const nameOf = (file: string): string => /(\/\.[^/]+)?\/[^/]+$/.exec(file)?.[0] ?? file;
  const isSame = ([other, state]: [string, FileState]): boolean =>
    nameOf(other) === nameOf(path) && state.signature === after.signature;
  return !before && !after.isLink && Object.entries(baseline.files).some(isSame);
}

const IS_ORDINARY: Partial<Record<Role, (change: Change, evidence: Evidence) => boolean>> = {
  "git-hook": isOrdinaryHook,
  "git-pointer": isOrdinaryPointer,
  "git-alternates": borrowsOnlyVisibleObjects,
  settings: isCopyOfKnownFile,
  approved: isCopyOfKnownFile,
  reported: isCopyOfKnownFile,
};

/** If git wrote the file: whether that version was committed before the launch, or fetched. */
async function commitOrigin(
  { path, after }: Change,
  { baseline, walked, git }: Evidence,
): Promise<"earlier" | "fetched" | undefined> {
  const worktree = worktreeOf(walked.worktrees, path);
  if (!worktree || after.content === undefined || path.includes("/.git/")) return undefined;
  const content = Buffer.from(after.content, "latin1");
  const isVersionIn = async (tips: readonly string[]): Promise<boolean> =>
    (await git.versions(worktree, path, tips)).some((id) => isBlob(id, content));
  // HEAD need not have it: `restore --source` and `merge --squash` take a version from another commit.
  if (await isVersionIn(baseline.project.tips)) return "earlier";
  const isAsInHead = isBlob((await committedIds(git.host, worktree, [path])).get(path), content);
  return isAsInHead && (await isVersionIn(["--remotes"])) ? "fetched" : undefined;
}

/** `named`: the change stays, and the user is told of it. */
export type Verdict = "stays" | "named" | "pending";

export class Judge implements Evidence {
  readonly git: Git;

  constructor(
    readonly baseline: Baseline,
    public walked: Evidence["walked"],
  ) {
    this.git = new Git(baseline.project.gitEnv);
  }

  async isTracked(path: string): Promise<boolean> {
    const worktree = path.includes("/.git/") ? undefined : worktreeOf(this.walked.worktrees, path);
    return worktree !== undefined && this.git.isInIndex(worktree, path);
  }

  /** A lost file can take deny rules or a check of commits with it. */
  async #onRemoval(path: string, role: Role, before: FileState | undefined): Promise<Verdict> {
    const origin = before && (await commitOrigin({ path, role, before, after: before }, this));
    if (!origin) return "pending";
    if (!(await this.isTracked(path))) return "stays";
    return role === "git-hook" ? "pending" : "named";
  }

  /** For a change that the command may have made. */
  async verdictOn({ after, ...rest }: Omit<Change, "after"> & { after: FileState | undefined }): Promise<Verdict> {
    const { path, role, before } = rest;
    const needsNoKeeping = role === "reported" || role === "approved";
    if (!after) return needsNoKeeping ? "stays" : this.#onRemoval(path, role, before);
    const change = { ...rest, after };
    if (IS_ORDINARY[role]?.(change, this)) return "stays";
    const origin = await commitOrigin(change, this);
    if (origin === "earlier") return "stays";
    if (origin === "fetched" || needsNoKeeping) return "named";
    // git shows a change to tracked settings. But it runs a hook at the next commit, so tracking vouches for none.
    return role === "settings" && !after.isLink && (await this.isTracked(path)) ? "named" : "pending";
  }
}
