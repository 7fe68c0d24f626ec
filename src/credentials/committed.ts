// A file that is exactly as committed is no secret of this machine's: every clone has it.
import { dirname, relative } from "node:path";
import type { Host } from "../base/host";
import { memoized } from "../base/memoized";
import { tryReadBytes } from "../system/files";
import { committedIds, isBlob } from "../system/git";
import type { CredentialFile } from "./file";
import { worktreeAround } from "./git-view";

/** `host` has the PATH on which git is looked for. */
export async function withoutCommitted(host: Host, files: readonly CredentialFile[]): Promise<CredentialFile[]> {
  const worktreeOf = memoized((folder) => worktreeAround(host, folder));
  const byWorktree = new Map<string, string[]>();
  for (const { real } of files) {
    const worktree = worktreeOf(dirname(real));
    if (!worktree || /^\.git[\\/]/.test(relative(worktree, real))) continue;
    byWorktree.set(worktree, [...(byWorktree.get(worktree) ?? []), real]);
  }
  const ids = new Map<string, string>();
  for (const [worktree, paths] of byWorktree)
    for (const [path, id] of await committedIds(host, worktree, paths)) ids.set(path, id);
  return files.filter(({ real }) => !ids.has(real) || !isBlob(ids.get(real), tryReadBytes(real) ?? Buffer.of(0)));
}
