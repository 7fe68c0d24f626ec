// Runs the check while the command does, where git or an agent outside could run a planted file unasked: at the top of
// the project, in its known repositories, and in each folder that an index names as a repository.
import { dirname, join } from "node:path";
import { isUnderAny, pathAndFoldersAbove } from "../../../base/paths";
import { entryAt, stampOf } from "../../../system/files";
import { entriesOf } from "../../../system/walk";
import type { Covers } from "../covers";
import { Watcher } from "../covers/watch";
import { gitFolderNamedIn } from "../project/git-layout";
import { type CheckContext, type Meanwhile, ProjectCheck } from "./check";

const DELAY_MS = 20;
/** The checks take at most a fifth of the time, however much is written. */
const REST_FACTOR = 4;
const LONGEST_REST_MS = 1000;
/** A checkout writes its files before the index. One that holds the lock for longer is not waited for. */
const LONGEST_CHECKOUT_MS = 5000;

export function checkMeanwhile(context: CheckContext, covers: Covers | undefined): Watcher {
  const { roots, project } = context.baseline;
  const [top = ""] = roots;
  const left: Meanwhile["left"] = new Map();
  const indexes = new Map<string, { stamp: string; gitlinks: string[] }>();
  let worktrees = project.worktrees;
  const gitFolderOf = (worktree: string): string => gitFolderNamedIn(worktree) ?? join(worktree, ".git");
  const hasGit = (folder: string): boolean => entryAt(join(folder, ".git")) !== undefined;

  async function gitlinksOf(worktree: string): Promise<string[]> {
    const stamp = stampOf(entryAt(join(gitFolderOf(worktree), "index")));
    if (indexes.get(worktree)?.stamp !== stamp) {
      indexes.set(worktree, { stamp, gitlinks: await context.configs.git.gitlinks(worktree) });
      left.clear();
      covers?.askAgain();
    }
    return indexes.get(worktree)?.gitlinks ?? [];
  }

  async function check(): Promise<void> {
    // An editor looks for repositories one folder down.
    const children = (entriesOf(top) ?? []).flatMap((entry) => (entry.isDirectory() ? join(top, entry.name) : []));
    const repositories = new Set([top, ...worktrees, ...children.filter(hasGit)]);
    for (const worktree of repositories)
      for (const gitlink of hasGit(worktree) ? await gitlinksOf(worktree) : []) repositories.add(gitlink);
    const gitFolders = [...repositories].map(gitFolderOf);
    const known = Object.entries(project.watched).flatMap(([path, role]) => (role === "reported" ? [] : dirname(path)));
    const named = [...repositories, ...gitFolders, ...known].flatMap(pathAndFoldersAbove);
    const folders = new Set(named.filter((folder) => isUnderAny(roots, folder) && entryAt(folder)?.isDirectory()));
    const isNew = watcher.follow(folders);
    const lock = entryAt(join(gitFolderOf(top), "index.lock"));
    const isCheckingOut = lock !== undefined && Date.now() - lock.ctimeMs < LONGEST_CHECKOUT_MS;
    const list: Meanwhile["list"] = (folder) => (folders.has(folder) ? entriesOf(folder) : []);
    const cover = async (path: string): Promise<boolean> => covers?.addLate(path) ?? false;
    const run = new ProjectCheck(context, { list, left, cover, isCheckingOut });
    // After the walk, so that a repository that was just moved does not pass for a new one.
    covers?.followMoves();
    await run.run();
    worktrees = [...new Set([...project.worktrees, ...run.walked.worktrees])];
    if (isNew) watcher.soon();
  }

  const watcher: Watcher = new Watcher(
    DELAY_MS,
    async () => {
      const startedAt = performance.now();
      await check().catch(() => {});
      watcher.delayMs = Math.min(Math.max(DELAY_MS, (performance.now() - startedAt) * REST_FACTOR), LONGEST_REST_MS);
    },
    () => {
      context.idle.noteChange();
      watcher.soon();
    },
  );
  watcher.soon();
  return watcher;
}
