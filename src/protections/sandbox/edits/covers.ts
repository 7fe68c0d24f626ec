// Keeps the project's credential files covered while the command runs. The kernel drops a cover when the user replaces
// the file by a rename, and a file that the user creates has none.
import { type FSWatcher, mkdtempSync, type Stats, watch, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { errorCode } from "../../../base/errors";
import { expandPath, tilde } from "../../../base/host";
import { isUnderAny } from "../../../base/paths";
import { listOf } from "../../../base/text";
import { withoutCommitted } from "../../../credentials/committed";
import { type CredentialFile, judge } from "../../../credentials/file";
import { nameSuggestsSecret } from "../../../credentials/file-names";
import { holdsPackages } from "../../../credentials/file-roles";
import { walkProject } from "../../../credentials/project-walk";
import { isDotenvName, isDotenvTemplate } from "../../../policy/detect/dotenv-names";
import { emptyEnv } from "../../../policy/env-builder";
import { entryAt } from "../../../system/files";
import { warn } from "../../../system/messages";
import { pathBytes, pathFromBytes } from "../../../system/path-bytes";
import { entriesOf } from "../../../system/walk";
import type { LaunchContext } from "../../launch-context";
import { hasCover } from "../exit-check";
import type { Layout } from "../layout";
import { realPaths } from "../links";
import type { LiveMounts } from "../live-mounts";
import type { Mount } from "../mounts";
import { Git, gitEnvOf } from "../project/git";
import { copyOf } from "../survey";
import type { View } from "../view/view";
import { Writers } from "./writers";

const MOST_PATHS_LISTED = 8;
/** An editor moves a file away and then writes a new one. Later than this, the name is free for the agent. */
const SAVE_MS = 2000;
/** How long Linux leaves a written page dirty. */
const DIRTY_MS = 35_000;

interface Cover {
  /** Of the real file that it lies on. */
  identity: string;
  missingSince?: number | undefined;
  /** Undefined for a cover that is made afresh each time. */
  readonly editableCopy: string | undefined;
  readonly isHidden: boolean;
}

/** An inode's number is soon used again. */
const identityOf = (entry: Stats | undefined): string => `${entry?.ino} ${entry?.birthtimeMs}`;
const versionOf = (entry: Stats): string => `${identityOf(entry)} ${entry.mtimeMs}`;

export class Covers {
  readonly #covers = new Map<string, Cover>();
  readonly #coveredFiles = new Set<string>();
  readonly #watchers = new Map<string, FSWatcher>();
  readonly #agentsVersions = new Set<string>();
  /** When the agent last wrote each path. */
  readonly #agentsWrites = new Map<string, number>();
  readonly #waiting = new Set<string>();
  readonly #added: string[] = [];
  readonly #problems = new Map<string, string>();
  readonly #startedAt = Date.now();
  readonly #writers: Writers;
  #named: readonly string[];
  readonly #hidden: readonly string[];
  /** A dropped cover does not wait for the search that a new file needs. */
  readonly #work = { known: Promise.resolve(), new: Promise.resolve() };
  #isStopped = false;

  constructor(
    readonly layout: Layout,
    readonly live: LiveMounts,
    readonly launch: LaunchContext,
    readonly addEditable: (mount: Mount) => void,
    sandboxPid: () => number | undefined,
  ) {
    const { host, root, profile } = launch.facts;
    const { read, write } = profile.traits.paths;
    this.#named = realPaths([...read, ...write].map((path) => expandPath(host, path, root)));
    this.#hidden = layout.view.rules.filter(({ action }) => action === "hide").map(({ path }) => path);
    this.#writers = new Writers(layout.roots, sandboxPid);
  }

  /** `envgate allow` has put these mounts, by the rules of `view`, in place of what was at some paths. */
  replace(isReplaced: (path: string) => boolean, mounts: readonly Mount[], view: View): void {
    for (const path of this.#covers.keys()) if (isReplaced(path)) this.#covers.delete(path);
    const shownWhole = mounts.filter(({ path, source }) => source === path).map(({ path }) => path);
    this.#named = [...this.#named.filter((path) => !isReplaced(path)), ...shownWhole];
    this.#add(mounts, view);
  }

  #add(mounts: readonly Mount[], view: View): void {
    for (const { path, source, editable } of mounts) {
      const rule = view.ruleAt(path);
      const entry = rule?.path === path && ["redact", "copy", "hide"].includes(rule.action) ? entryAt(path) : undefined;
      if (!entry?.isFile()) continue;
      const cover = {
        identity: identityOf(entry),
        editableCopy: editable && source,
        isHidden: rule?.action === "hide",
      };
      this.#covers.set(path, cover);
      this.#coveredFiles.add(cover.identity);
      this.#watch(dirname(path));
    }
  }

  start(mounts: readonly Mount[]): void {
    this.#add(mounts, this.layout.view);
    for (const root of this.layout.roots) this.#watch(root);
    // The walk runs while bubblewrap starts.
    const timer = setTimeout(() => this.#watchTrees(this.layout.roots, this.#startedAt), 20);
    this.launch.supervisor.defer(async () => {
      clearTimeout(timer);
      await this.#stop();
    });
  }

  async #stop(): Promise<void> {
    this.#isStopped = true;
    this.#writers.stop();
    for (const watcher of this.#watchers.values()) watcher.close();
    await Promise.all(Object.values(this.#work));
    const list = (paths: readonly string[]): string =>
      listOf(
        paths.map((path) => tilde(this.launch.facts.host, path)),
        MOST_PATHS_LISTED,
      );
    if (this.#added.length > 0 && !this.launch.isQuiet)
      warn(`the agent did not get the secrets that were saved meanwhile in ${list(this.#added)}.`);
    const [cause] = this.#problems.values();
    if (cause)
      warn(
        `a secret saved during the launch may have been readable in ${list([...this.#problems.keys()])} (${cause}).`,
      );
  }

  #watch(folder: string): void {
    const earlier = this.#watchers.get(folder);
    try {
      const changed = (_: string, name: Buffer | null): void => {
        if (name) this.#notice(join(folder, pathFromBytes(name)));
      };
      const watcher = watch(pathBytes(folder), { encoding: "buffer" }, changed);
      this.#watchers.set(folder, watcher);
      watcher.on("error", () => watcher.close());
      earlier?.close();
    } catch (error) {
      if (errorCode(error) === "ENOSPC") this.#problems.set(folder, "fs.inotify.max_user_watches is too low");
    }
  }

  /** Also looks at the files that changed before their folder was watched. */
  #watchTrees(roots: readonly string[], since: number): void {
    const { named, folders } = walkProject({ roots, skipped: this.#hidden });
    for (const { path } of folders) this.#watch(path);
    const changed = folders.filter(({ path }) => (entryAt(path)?.ctimeMs ?? 0) >= since);
    const files = changed.flatMap(({ path }) => (entriesOf(path) ?? []).map(({ name }) => join(path, name)));
    for (const path of new Set([...named, ...files])) {
      const entry = entryAt(path);
      if (entry?.isFile() && entry.ctimeMs >= since) this.#notice(path);
    }
  }

  #notice(path: string): void {
    const entry = entryAt(path);
    const cover = this.#covers.get(path);
    if (cover && !entry) cover.missingSince ??= Date.now();
    else if (cover && Date.now() - (cover.missingSince ?? Date.now()) > SAVE_MS && !cover.isHidden)
      this.#covers.delete(path);
    if (!entry || this.#isStopped || hasCover(this.launch, path)) return;
    if (!this.#covers.has(path)) {
      const isSearched = isUnderAny(this.layout.roots, path) && !/\/\.git(\/|$)/.test(path);
      if (!isSearched || !this.layout.view.canRead(path) || this.#named.includes(path)) return;
      if (entry.isDirectory()) this.#noticeFolder(path, entry);
      if (!entry.isFile() || !this.#isUsers(path, entry)) return;
    }
    if (this.#waiting.has(path)) return;
    this.#waiting.add(path);
    const queue = this.#covers.has(path) ? "known" : "new";
    this.#work[queue] = this.#work[queue]
      .then(() => this.#check(path))
      .catch((error: unknown) => void (entryAt(path) && this.#problems.set(path, errorCode(error))));
  }

  #noticeFolder(path: string, entry: Stats): void {
    const isNew = !this.#watchers.has(path) || entry.birthtimeMs >= this.#startedAt;
    if (isNew && !holdsPackages(path, entriesOf(dirname(path)) ?? [])) this.#watchTrees([path], 0);
  }

  /** It is decided at once, while the counts of what processes wrote are fresh. */
  #isUsers(path: string, entry: Stats): boolean {
    // A cover follows its file to a new name.
    if (entry.size === 0 || (this.#coveredFiles.has(identityOf(entry)) && entry.nlink === 1)) return false;
    if (this.#agentsVersions.has(versionOf(entry))) return false;
    const mayBeDirty = Date.now() - (this.#agentsWrites.get(path) ?? 0) < DIRTY_MS;
    if (!this.#writers.isAgents(entry.ctimeMs, mayBeDirty)) return true;
    this.#agentsVersions.add(versionOf(entry));
    this.#agentsWrites.set(path, Date.now());
    return false;
  }

  async #check(path: string): Promise<void> {
    this.#waiting.delete(path);
    const entry = entryAt(path);
    const known = this.#covers.get(path);
    if (this.#isStopped || !entry?.isFile()) return;
    if (known) known.missingSince = undefined;
    if (known?.identity === identityOf(entry)) return;
    const file: CredentialFile = { path, real: path, readAs: path, verdict: judge(path), source: "project" };
    // The save may be half done, and the next write is noticed too.
    if (known && !known.editableCopy && !known.isHidden && entry.size === 0) return;
    if (!known && !(await this.#isCredential(file))) return;
    const editableCopy = known?.editableCopy;
    const mount = editableCopy ? undefined : this.#makeCopy(file, entry, known);
    const cover = known ?? { identity: "", editableCopy: mount?.editable && mount.source, isHidden: false };
    await this.live.bind(editableCopy ?? mount?.source ?? "", path, { isReadOnly: !cover.editableCopy });
    cover.identity = identityOf(entry);
    this.#covers.set(path, cover);
    this.#coveredFiles.add(cover.identity);
    if (!known) this.#added.push(path);
    if (mount?.editable) this.addEditable(mount);
  }

  /** As the inventory would decide at a launch. A telling name spares its search. */
  async #isCredential(file: CredentialFile): Promise<boolean> {
    const { roots, trustedPath, inventory } = this.layout;
    const name = basename(file.path);
    if (file.verdict === "clean" || isDotenvTemplate(name)) return false;
    const gitHost = new Git(gitEnvOf(this.launch.facts.host, trustedPath)).host;
    if (isDotenvName(name)) return (await withoutCommitted(gitHost, [file])).length > 0;
    if (file.verdict === "unsearchable" && !nameSuggestsSecret(name)) return false;
    const { files } = await inventory.project({ gitHost, roots, skipped: this.#hidden });
    return files.some(({ real, isCommitted }) => real === file.path && !isCommitted);
  }

  #makeCopy(file: CredentialFile, entry: Stats, known: Cover | undefined): Mount {
    const { path } = file;
    const { view, project } = this.layout;
    const copy = known?.isHidden ? undefined : copyOf(this.launch.facts, file);
    const source = join(mkdtempSync(join(this.launch.folder(), "copies-")), "copy");
    writeFileSync(source, copy?.content?.(emptyEnv()) ?? "", { mode: entry.mode & 0o777 });
    const mayEdit = !known && view.canWrite(path) && !(path in project.watched) && basename(path) !== ".envrc";
    return { kind: "read", path, source, editable: mayEdit ? copy?.editable : undefined };
  }
}
