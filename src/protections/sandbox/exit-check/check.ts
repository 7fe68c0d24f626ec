// Compares the watched files with the baseline. What the command may have written where no cover was, and could run
// outside, becomes pending. It runs when the launch ends, and on a part of the project while it lasts.
import { basename, dirname, join } from "node:path";
import { errorCode, UserError } from "../../../base/errors";
import { isUnder } from "../../../base/paths";
import { listOf } from "../../../base/text";
import { redact, WITHHELD } from "../../../policy/detect/redact";
import { entryAt } from "../../../system/files";
import { say, warn } from "../../../system/messages";
import { entriesOf } from "../../../system/walk";
import type { IdleTimes } from "../covers/sandbox-writes";
import { resolveAhead } from "../links";
import type { PendingStore } from "../pending/store";
import { countPending } from "../pending/summary";
import { type FileState, identityOf, isSame, replaceFile, stateOf, stateWith, unlock } from "../project/file-state";
import type { GitConfigs } from "../project/git-config";
import { commonFolderOf, gitFolderNamedIn } from "../project/git-layout";
import { readPending, savePending } from "../project/pending";
import { watchNamedPaths } from "../project/project";
import { type Walked, walkProject } from "../project/walk";
import { isSettingsOf, type Role, type WatchedPaths } from "../project/watched-paths";
import { type Baseline, withFilesInside } from "./baseline";
import { Judge } from "./ordinary-work";

const MOST_PATHS_LISTED = 8;

/** For a check while the command runs. */
export interface Meanwhile {
  /** Lists only the folders that are to be looked into. */
  readonly list: typeof entriesOf;
  /** Gives a new settings file or folder a cover, so that the command keeps seeing it. False if it cannot. */
  cover(path: string): Promise<boolean>;
  /** git may be writing files that its index does not have yet. */
  readonly isCheckingOut: boolean;
  /** The versions that were left for the check at exit, by path. */
  readonly left: Map<string, string | undefined>;
}

/** What the checks of one launch have to tell at its end. The terminal is the agent's until then. */
export class Findings {
  /** Taken out of the project. */
  readonly taken = new Set<string>();
  /** Changes that stay, and that the user should know of. */
  readonly toReview = new Set<string>();
  readonly failures = new Map<string, string>();

  fail(path: string, error: unknown, outcome: string): void {
    this.failures.set(path, `${outcome} (${error instanceof UserError ? error.message : errorCode(error)})`);
  }

  report(shown: (path: string) => string): void {
    const list = (paths: Set<string>): string => listOf([...paths].map(shown), MOST_PATHS_LISTED);
    for (const [path, failure] of this.failures) warn(`${shown(path)} ${failure}. Check it before you work here.`);
    if (this.taken.size > 0) say(`pending, since it could run outside: ${list(this.taken)}.`);
    if (this.toReview.size > 0)
      say(`review ${list(this.toReview)}: changed during the launch, and can run a program outside it.`);
  }
}

export interface CheckContext {
  readonly baseline: Baseline;
  readonly store: PendingStore;
  readonly configs: GitConfigs;
  readonly findings: Findings;
  readonly idle: IdleTimes;
}

const restorable = (state: FileState | undefined): FileState | undefined =>
  state?.content === undefined || state.isRedacted ? undefined : state;

export class ProjectCheck {
  walked: Walked;
  readonly #judge: Judge;
  readonly #baseline: Baseline;
  readonly #checked = new Set<string>();

  constructor(
    readonly context: CheckContext,
    readonly meanwhile?: Meanwhile,
  ) {
    this.#baseline = context.baseline;
    this.walked = this.#walk();
    this.#judge = new Judge(context.baseline, this.walked);
  }

  #walk(): Walked {
    const { roots, rules, project } = this.#baseline;
    const hidden = rules.filter(({ action }) => action === "hide").map(({ path }) => path);
    const walkOnce = (): Walked => walkProject(roots, hidden, this.meanwhile?.list ?? entriesOf);
    let walked = walkOnce();
    while (!this.meanwhile && walked.unreadableFolders.filter(unlock).length > 0) walked = walkOnce();
    for (const folder of this.meanwhile ? [] : walked.unreadableFolders)
      this.context.findings.failures.set(folder, "cannot be looked into, so something may be planted there");
    // A folder on the way to a hook may have become a link, which git would follow.
    for (const [path, role] of Object.entries(project.watched))
      if (role === "git-hook" || role === "git-config") walked.watched.add(path, role);
    return walked;
  }

  /** The command could not write the real file, so a change to it is the user's, or was judged on its way out. */
  #isCovered = (path: string): boolean =>
    this.#baseline.covers.some((cover) => isUnder(cover.path, path)) ||
    Object.entries(this.#baseline.readOnly).some(
      ([mounted, identity]) => isUnder(mounted, path) && identityOf(mounted) === identity,
    );

  /** The baseline may have recorded what an overlapping launch planted, and has made pending since. */
  #trusted(path: string): FileState | undefined {
    const { store } = this.context;
    const before = this.#baseline.files[path];
    const change = before && store.list().find((it) => it.path === path);
    const pending = change && readPending(store, change);
    return pending && pending.state?.content === before?.content ? pending.base : before;
  }

  /** It is stored before the real file changes, and again afterwards, with what is then at the real path. */
  #take(path: string, state: FileState | undefined, left: FileState | undefined, label = path): void {
    const { store, findings } = this.context;
    const entry = entryAt(path);
    const holdsData = !entry || entry.isFile() || entry.isSymbolicLink();
    if (holdsData) savePending(store, { path, state, base: left });
    unlock(dirname(path));
    if (!isSame(stateOf(path), state)) throw Object.assign(new Error(), { code: "it keeps changing" });
    replaceFile(path, left);
    findings.taken.add(label);
    if (holdsData) countPending(store.project, [savePending(store, { path, state, base: left })]);
  }

  async #checkConfig(path: string, after: FileState): Promise<void> {
    const { configs, findings } = this.context;
    const before = this.#isCovered(path) ? this.#baseline.files[path] : this.#trusted(path);
    const earlier = (await configs.parse(before?.content ?? "")) ?? { text: "", entries: [] };
    const now = after.isLink || after.content === undefined ? undefined : await configs.parse(after.content);
    // After `kill -9` the earlier version is known only without its secrets.
    const comparable = before?.isRedacted && now ? await configs.parse(redact(now.text)) : now;
    const keys = comparable && configs.riskyKeys(path, earlier, comparable);
    if (keys?.length === 0) return;
    if (this.#isCovered(path)) return void findings.toReview.add(path);
    if (!now || !keys) return this.#take(path, after, restorable(before));
    const known = { ...earlier, entries: earlier.entries.filter(({ value }) => !value.includes(WITHHELD)) };
    const { text } = await configs.withKeys(now, keys, known);
    this.#take(path, after, stateWith(after, text), `${path} (${redact(listOf(keys))})`);
  }

  /** git adds a worktree in several writes, and the walk may be older than some of them. */
  #isHarmlessForNow(pointer: string): boolean {
    const entry = entryAt(pointer);
    if (entry?.isFile() && entry.size === 0) return true;
    if (basename(pointer) !== ".git") return false;
    const gitFolder = gitFolderNamedIn(dirname(pointer)) ?? pointer;
    const has = (name: string): boolean => entryAt(join(gitFolder, name)) !== undefined;
    if (!has("HEAD")) return true;
    const repository = dirname(dirname(gitFolder));
    if (basename(dirname(gitFolder)) !== "worktrees" || !this.walked.gitFolders.has(repository)) return false;
    return commonFolderOf(gitFolder) === repository || !has("config");
  }

  /** Only what git or an agent outside would run unasked cannot wait. git may be halfway through writing the rest. */
  async #canWait(path: string, role: Role, watched: string): Promise<boolean> {
    const [project = ""] = this.#baseline.roots;
    const isUnfinishedPointer = role === "git-pointer" && this.#isHarmlessForNow(path);
    if (
      role === "settings"
        ? !isSettingsOf(project, watched) && !entryAt(path)?.isSymbolicLink()
        : !role.startsWith("git-")
    )
      return true;
    return role === "git-alternates" || isUnfinishedPointer || (await this.#judge.isTracked(path));
  }

  async #checkFile(path: string, role: Role): Promise<void> {
    const { findings } = this.context;
    const { meanwhile } = this;
    const isCovered = this.#isCovered(path);
    // A folder on the way may now be a link that leaves the project. The link is checked, and never followed.
    if ((meanwhile && isCovered) || resolveAhead(dirname(path)).links.length > 0) return;
    if (!meanwhile && !isCovered && entryAt(path)?.isFile() && stateOf(path)?.content === undefined) unlock(path);
    const before = this.#baseline.files[path];
    const after = stateOf(path);
    const isPlaceholder = role === "settings" && !before?.content && !after?.content && after?.content !== undefined;
    if (isSame(before, after) || isPlaceholder || (!after && (meanwhile || before?.content === ""))) return;
    if (!after && entryAt(path)?.isDirectory()) return;
    // It went with its repository or its package.
    if (!after && !entryAt(dirname(path)) && !(await this.#judge.isTracked(path))) return;
    const watched = Object.keys(this.#watchedPaths()).find((it) => isUnder(it, path)) ?? path;
    if (meanwhile?.isCheckingOut && role !== "git-config" && role !== "git-pointer") return;
    if (meanwhile?.left.has(path) && meanwhile.left.get(path) === after?.signature) return;
    if (meanwhile && (await this.#canWait(path, role, watched))) return void meanwhile.left.set(path, after?.signature);

    const verdict = await this.#judge.verdictOn({ path, role, before, after });
    if (verdict === "stays") return;
    if (verdict === "pending" && role === "git-config" && after) {
      await this.#checkConfig(path, after);
      if (isSame(stateOf(path), after)) meanwhile?.left.set(path, after.signature);
      return;
    }
    const isNewSetting = verdict === "pending" && role === "settings" && !before && !after?.isLink;
    if (isNewSetting && (await meanwhile?.cover(watched))) return;
    const isUsers = isCovered || (["settings", "git-hook"].includes(role) && this.context.idle.isFromOutside(path));
    const earlier = restorable(this.#trusted(path));
    if (verdict === "pending" && !isUsers && (after || earlier)) this.#take(path, after, earlier);
    else if (!meanwhile) findings.toReview.add(path);
  }

  /** Outer paths come first, so that a planted link has gone before anything is put back behind it. */
  async #checkAll(files: Iterable<[string, Role]>): Promise<void> {
    const { findings } = this.context;
    for (const [path, role] of [...files].sort(([a], [b]) => a.length - b.length)) {
      if (this.#checked.has(path)) continue;
      this.#checked.add(path);
      try {
        await this.#checkFile(path, role);
      } catch (error) {
        if (!this.meanwhile) findings.fail(path, error, "could run outside the launch, and cannot be made pending");
      }
    }
  }

  #watchedPaths(): WatchedPaths {
    return { ...this.walked.watched.paths, ...this.#baseline.project.watched };
  }

  /** What a planted link leads to is the user's own, and must no longer be watched once the link has gone. */
  async #checkLinks(paths: Iterable<[string, Role]>): Promise<void> {
    const links = new Map([...paths].filter(([path]) => entryAt(path)?.isSymbolicLink()));
    const signatures = (): string => [...links.keys()].map((path) => stateOf(path)?.signature).join();
    const earlier = signatures();
    await this.#checkAll(links);
    if (signatures() === earlier) return;
    this.walked = this.#walk();
    this.#judge.walked = this.walked;
  }

  #watchedFiles(): Map<string, Role> {
    const watched = this.#watchedPaths();
    const isOpen = ([path]: [string, Role]): boolean => !this.meanwhile || !this.#isCovered(path);
    const files = withFilesInside(Object.fromEntries(Object.entries(watched).filter(isOpen)));
    for (const path of this.meanwhile ? [] : Object.keys(this.#baseline.files)) {
      const folder = files.has(path) ? undefined : Object.keys(watched).find((it) => isUnder(it, path));
      if (folder) files.set(path, watched[folder] ?? "settings");
    }
    return files;
  }

  /** Only the user can have made a known repository name other hooks, as `husky install` does. So those are theirs. */
  async #watchNamedPaths(hasConfigChanged: boolean): Promise<void> {
    const { git } = this.#judge;
    const { worktrees, watched } = this.walked;
    const isKnown = (worktree: string): boolean => this.#baseline.project.worktrees.includes(worktree);
    await watchNamedPaths(
      git,
      this.walked,
      worktrees.filter((it) => !isKnown(it)),
    );
    const earlier = { ...watched.paths };
    await watchNamedPaths(git, this.walked, hasConfigChanged ? worktrees.filter(isKnown) : []);
    for (const path of Object.keys(watched.paths)) watched.paths[path] = earlier[path] ?? "reported";
  }

  async run(): Promise<void> {
    await this.#checkLinks(Object.entries(this.#watchedPaths()));
    await this.#checkLinks(this.#watchedFiles());
    // git's configuration comes before the hooks: what it says afterwards decides which there are.
    const configs = [...this.#watchedFiles()].filter(([, role]) => role === "git-config" || role === "git-pointer");
    await this.#checkAll(configs.filter(([, role]) => role === "git-pointer"));
    await this.#checkAll(configs);
    const hasChanged = configs.some(([path]) => !isSame(stateOf(path), this.#baseline.files[path]));
    if (!this.meanwhile) await this.#watchNamedPaths(hasChanged);
    await this.#checkAll(this.#watchedFiles());
  }
}
