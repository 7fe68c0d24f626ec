// Compares the watched files with the baseline once the command has gone, and undoes what could run outside.
import { dirname } from "node:path";
import { onlyPermissionsDiffer, savesPermissionsIn } from "../../../agents/remembered-permissions";
import { errorCode } from "../../../base/errors";
import { tilde } from "../../../base/host";
import { isUnder } from "../../../base/paths";
import { shellWord } from "../../../base/quote";
import { listOf } from "../../../base/text";
import { redact } from "../../../policy/detect/redact";
import { entryAt } from "../../../system/files";
import { say, warn } from "../../../system/messages";
import { resolveAhead } from "../links";
import { Git, worktreeOf } from "../project/git";
import { watchNamedPaths } from "../project/project";
import { type Walked, walkProject } from "../project/walk";
import type { Role, WatchedPaths } from "../project/watched-paths";
import { type Baseline, type FileState, identityOf, stateOf, withFilesInside } from "./baseline";
import { withoutRiskyChanges } from "./git-config";
import { type Change, commitOrigin, type Evidence, isOrdinary } from "./ordinary-work";
import { SetAside, trustedFiles, unlock } from "./set-aside";

const MOST_PATHS_LISTED = 8;

function walkAgain({ roots, rules, project }: Baseline): Walked {
  const hidden = rules.filter(({ action }) => action === "hide").map(({ path }) => path);
  let walked = walkProject(roots, hidden);
  while (walked.unreadableFolders.filter(unlock).length > 0) walked = walkProject(roots, hidden);
  for (const folder of walked.unreadableFolders) warn(`cannot look into ${folder}, so something may be planted there.`);
  // A folder on the way to a hook may have become a link, which git would follow.
  for (const [path, role] of Object.entries(project.watched))
    if (role === "git-hook" || role === "git-config") walked.watched.add(path, role);
  return walked;
}

const restorable = (state: FileState | undefined): FileState | undefined =>
  state?.content === undefined || state.isRedacted ? undefined : state;

class ProjectCheck implements Evidence {
  readonly git: Git;
  walked: Walked;
  readonly #files: Baseline["files"];
  readonly #setAside: SetAside;
  readonly #checked = new Set<string>();
  /** Changes that stay, and that the user should know of. */
  readonly #toReview: string[] = [];

  constructor(readonly baseline: Baseline) {
    this.git = new Git(baseline.project.gitEnv);
    this.walked = walkAgain(baseline);
    this.#files = trustedFiles(baseline);
    this.#setAside = new SetAside(baseline);
  }

  #shown = (path: string): string => tilde(this.git.host, path);

  #isUsersOwn = (path: string): boolean =>
    Object.entries(this.baseline.readOnly).some(
      ([mounted, identity]) => isUnder(mounted, path) && identityOf(mounted) === identity,
    );

  #restoreCommand = (copy: string, path: string): string => `cp -PR ${shellWord(copy)} ${shellWord(path)}`;

  #undo({ path, before, after }: Change): void {
    const copy = this.#setAside.replace(path, restorable(before));
    if (onlyPermissionsDiffer(path, before?.content ?? "", after.content ?? "")) {
      say(`your "don't ask again" answers were not kept. To keep them: ${this.#restoreCommand(copy, path)}`);
      return;
    }
    const outcome = restorable(before) ? "so the earlier version is back" : "so it was set aside";
    const event = before ? "changed" : "appeared";
    say(
      `warning: ${this.#shown(path)} ${event} during the launch and could run outside it, ${outcome}.`,
      `If you trust it, restore it with: ${this.#restoreCommand(copy, path)}`,
    );
  }

  async #undoGitKeys(change: Change): Promise<void> {
    const { path, after } = change;
    const result = await withoutRiskyChanges(
      this.git,
      { ...change, roots: this.baseline.roots },
      this.#setAside.scratchFile(),
    );
    if (!result) return this.#undo(change);
    if (result.keys.length === 0) return;
    const copy = this.#setAside.replace(path, { ...after, content: result.content });
    say(
      `warning: undid ${redact(listOf(result.keys))} in ${this.#shown(path)}, which could run a program or redirect a remote.`,
      `If you trust it, restore it with: ${this.#restoreCommand(copy, path)}`,
    );
  }

  /** A lost file can take deny rules with it. One that git removed is no longer in the index. */
  async #restoreRemoved(path: string, before: FileState): Promise<void> {
    const worktree = worktreeOf(this.walked.worktrees, path);
    const isExpected = savesPermissionsIn(path)
      ? entryAt(dirname(path))
      : worktree && (await this.git.isInIndex(worktree, path));
    if (!isExpected || !restorable(before)) return;
    this.#setAside.replace(path, before);
    warn(`${this.#shown(path)} was removed during the launch, and has been put back.`);
  }

  async #checkFile(path: string, role: Role): Promise<void> {
    // A folder on the way may now be a link that leaves the project. The link is checked, and never followed.
    if (resolveAhead(dirname(path)).links.length > 0) return;
    const before = this.#files[path];
    const after = stateOf(path);
    if (before?.signature === after?.signature || this.#isUsersOwn(path)) return;
    if (!after) return before && role !== "reported" ? this.#restoreRemoved(path, before) : undefined;

    const change = { path, role, before, after };
    if (isOrdinary(change, this)) return;
    const origin = await commitOrigin(change, this);
    if (origin === "earlier") return;
    // git runs a hook at the user's next commit, so the command cannot vouch for one by committing it.
    const stays = role === "reported" || origin === "fetched" || (origin === "local" && role === "settings");
    if (stays) this.#toReview.push(path);
    else if (role === "git-config") await this.#undoGitKeys(change);
    else this.#undo(change);
  }

  /** Outer paths come first, so that a planted link has gone before anything is put back behind it. */
  async #checkAll(files: ReadonlyMap<string, Role>): Promise<void> {
    for (const [path, role] of [...files].sort(([a], [b]) => a.length - b.length)) {
      if (this.#checked.has(path)) continue;
      this.#checked.add(path);
      try {
        await this.#checkFile(path, role);
      } catch (error) {
        warn(
          `${this.#shown(path)} changed during the launch and cannot be set aside (${errorCode(error)}). Check it before you work here.`,
        );
      }
    }
  }

  #watchedPaths(): WatchedPaths {
    return { ...this.walked.watched.paths, ...this.baseline.project.watched };
  }

  /** What a planted link leads to is the user's own, and must no longer be watched once the link has gone. */
  async #checkLinks(paths: Iterable<[string, Role]>): Promise<void> {
    const links = new Map([...paths].filter(([path]) => entryAt(path)?.isSymbolicLink()));
    const signatures = (): string => [...links.keys()].map((path) => stateOf(path)?.signature).join();
    const earlier = signatures();
    await this.#checkAll(links);
    if (signatures() !== earlier) this.walked = walkAgain(this.baseline);
  }

  #watchedFiles(): Map<string, Role> {
    const watched = this.#watchedPaths();
    const files = withFilesInside(watched);
    for (const path of Object.keys(this.#files)) {
      const folder = files.has(path) ? undefined : Object.keys(watched).find((it) => isUnder(it, path));
      if (folder) files.set(path, watched[folder] ?? "settings");
    }
    return files;
  }

  async run(): Promise<void> {
    await this.#checkLinks(Object.entries(this.#watchedPaths()));
    await this.#checkLinks(this.#watchedFiles());
    // git's configuration comes before the hooks: what it says afterwards decides which there are.
    const configs = [...this.#watchedFiles()].filter(([, role]) => role === "git-config" || role === "git-pointer");
    const hasChanged = configs.some(([path]) => stateOf(path)?.signature !== this.#files[path]?.signature);
    await this.#checkAll(new Map(configs.filter(([, role]) => role === "git-pointer")));
    await this.#checkAll(new Map(configs));
    const { worktrees } = this.walked;
    const known = hasChanged ? [] : this.baseline.project.worktrees;
    await watchNamedPaths(
      this.git,
      this.walked,
      worktrees.filter((it) => !known.includes(it)),
    );
    await this.#checkAll(this.#watchedFiles());
    this.#setAside.close();
    if (this.#toReview.length === 0) return;
    const paths = listOf(this.#toReview.map(this.#shown), MOST_PATHS_LISTED);
    say(`review ${paths}: changed during the launch, and run unasked by an editor, an agent or git.`);
  }
}

export const checkProject = (baseline: Baseline): Promise<void> => new ProjectCheck(baseline).run();
