// Keeps one cover mounted and in step while the command runs.
import { closeSync, readlinkSync, symlinkSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { orUndefined } from "../../../base/errors";
import { entryAt } from "../../../system/files";
import { walk } from "../../../system/walk";
import { openPath } from "../holder/open-path";
import type { LiveMounts } from "../live-mounts";
import { type FileState, identityOf, isSame, stateOf } from "../project/file-state";
import { type Cover, filesAt } from "./cover";
import { sandboxWrites } from "./sandbox-writes";
import { Busy, type CoverSync } from "./sync";
import { Watcher } from "./watch";

/** A save is several writes. */
const SETTLE_MS = 50;
const MOST_TRIES = 20;

/** git replaces its configuration by a rename, so the cover is a link to a file in this folder inside. */
export const CONFIGS_INSIDE = "/run/envgate-git";

export interface CoverContext {
  readonly mounts: LiveMounts;
  readonly sync: CoverSync;
  /** Called after each sync. `isLifted` says that the path has no cover any more. */
  onSynced(cover: Cover, isLifted: boolean): void;
}

export class LiveCover {
  readonly #watcher = new Watcher(
    SETTLE_MS,
    () => this.#inTurn(() => this.#sync()),
    (name) => this.#onChange(name),
  );
  #queue: Promise<void> = Promise.resolve();
  /** The entry that is mounted on. */
  #identity: string | undefined;
  #mounting: Promise<void> | undefined;
  /** The real file before the command had a chance to write it, until a sync has dealt with that. */
  #trusted: FileState | undefined;
  #uncovered: { state: FileState | undefined; writes: number } | undefined;
  /** The real file when it last had its cover. */
  #covered: FileState | undefined;
  #changesUncovered = 0;
  #folder: number | undefined;
  #asksAgain = false;
  #isLifted = false;

  constructor(
    readonly cover: Cover,
    readonly context: CoverContext,
  ) {}

  #identityNow = (): string => identityOf(this.cover.path) ?? String(entryAt(this.cover.path)?.ino);

  #inTurn(work: () => Promise<void>): Promise<void> {
    // Whatever fails is tried again at the next change, and reported at the end.
    this.#queue = this.#queue.then(work).catch((error) => (error instanceof Busy ? this.#watcher.soon() : undefined));
    return this.#queue;
  }

  /** Another rename outside can overtake a mount, or make it fail. */
  async #mount(): Promise<void> {
    const { path, copy, kind } = this.cover;
    const source = kind === "git-config" ? `${dirname(copy)}.link` : copy;
    for (let tries = 1; ; tries++) {
      const wasMissing = !entryAt(path);
      const binding = this.context.mounts.bind(source, path, { isReadOnly: false });
      const identity = this.#identityNow();
      const error = await binding.then(
        () => undefined,
        (failure: unknown) => failure,
      );
      this.cover.isPlaceholder ||= wasMissing;
      this.#identity = this.#identityNow();
      if (!error && (wasMissing ? entryAt(path) : identity === this.#identity)) return;
      if (tries === MOST_TRIES) throw error;
    }
  }

  async start(): Promise<void> {
    const { path, copy, kind } = this.cover;
    const inside = join(CONFIGS_INSIDE, basename(dirname(copy)), basename(copy));
    if (kind === "git-config") symlinkSync(inside, `${dirname(copy)}.link`);
    await this.#mount();
    this.#covered = stateOf(path);
    this.#folder = openPath("/", dirname(path));
    this.#follow();
    this.#onChange();
  }

  /** For a path that the command has just made. */
  reclaim(): Promise<void> {
    return this.#inTurn(() => this.context.sync.reclaimFiles(this.cover));
  }

  /** git's index has changed, so what is pending may be tracked now. */
  askAgain(): void {
    this.#asksAgain = true;
    if (Object.keys(this.cover.saved).length > 0) this.#watcher.soon();
  }

  #follow(): void {
    const { path, copy, kind } = this.cover;
    const folders = [dirname(path), kind === "git-config" ? dirname(copy) : copy];
    for (const top of kind === "folder" ? [path, copy] : [])
      walk(top, (entry, folder) => entry.isDirectory() && folders.push(join(folder, entry.name)) > 0);
    if (this.#watcher.follow(kind === "folder" ? [...folders, path] : folders)) this.#watcher.soon();
  }

  /** Whether the folder that holds the cover is still there. A mount moves with it. */
  followFolder(): boolean {
    const folder = orUndefined(() => readlinkSync(`/proc/self/fd/${this.#folder}`));
    if (!folder || !entryAt(folder)) return false;
    this.cover.path = join(folder, basename(this.cover.path));
    return true;
  }

  /** The first change is the user's, since it drops the cover. If envgate wakes to find more, one may be the agent's. */
  #beginUncovered(): void {
    const earlier = { state: this.#covered, writes: this.context.sync.idle.settledWrites };
    this.#uncovered = undefined;
    this.#observe();
    const { writes } = this.#uncovered ?? earlier;
    // By then the watch has reported all that came before.
    setImmediate(() => {
      if (this.#changesUncovered > 1 && writes !== earlier.writes) this.#uncovered = earlier;
    });
  }

  /** While there is no cover: the real file is the user's for as long as the sandbox writes nothing. */
  #observe(): boolean {
    const state = stateOf(this.cover.path);
    const writes = sandboxWrites(dirname(this.cover.path));
    const isUsers = !this.#uncovered || this.#uncovered.writes === writes;
    if (isUsers) this.#uncovered = { state, writes };
    return isUsers;
  }

  /** A replacement outside drops the mount, so this does not wait for its turn. */
  #onChange(name?: string): void {
    if (name === basename(this.cover.path) && this.#identityNow() !== this.#identity) this.#changesUncovered++;
    this.#watcher.soon();
    if (this.#mounting) this.#observe();
    if (this.#mounting || this.#isLifted) return;
    const { cover } = this;
    const isInPlace = this.followFolder();
    if (this.#identityNow() === this.#identity || !isInPlace || (cover.kind === "git-config" && !entryAt(cover.path)))
      return;
    this.#beginUncovered();
    // An overlapping launch removes its placeholder when it ends.
    const wasEmpty = !entryAt(cover.path) && Object.keys(cover.base).length === 0;
    const mounting = this.#mount().then(() => {
      const mayHaveWritten = !this.#observe();
      const before = this.#uncovered?.state;
      if (mayHaveWritten && !isSame(stateOf(cover.path), before)) this.#trusted ??= before;
      const hasFiles = Object.keys(filesAt(cover.path, cover)).length > 0;
      return mayHaveWritten && wasEmpty && hasFiles ? this.context.sync.reclaimFiles(cover) : undefined;
    });
    this.#mounting = mounting
      .catch(() => this.#lift())
      .finally(() => {
        this.#mounting = undefined;
        this.#changesUncovered = 0;
        this.#onChange();
      });
  }

  /** From here on the path is only watched. */
  async #lift(): Promise<void> {
    this.#isLifted = true;
    this.context.onSynced(this.cover, true);
    await this.context.mounts.unbind(this.cover.path).catch(() => {});
  }

  async #sync(): Promise<void> {
    const { cover } = this;
    const { sync, onSynced } = this.context;
    this.#check();
    await this.#mounting;
    if (this.#isLifted) return;
    // `rm -r` of a repository stops at its covers. Without them, it works the second time.
    const isRemoved =
      /\/\.git\//.test(cover.path) && !entryAt(join(cover.path, "../HEAD")) && !entryAt(join(cover.path, "../refs"));
    if (isRemoved || !this.followFolder()) return this.#lift();
    const [asksAgain, trusted] = [this.#asksAgain, this.#trusted];
    const hadFile = cover.base[""] !== undefined;
    const hadOwn = cover.saved[""] !== undefined;
    this.#asksAgain = false;
    this.#follow();
    await sync.sync(cover, asksAgain, trusted);
    if (this.#trusted === trusted) this.#trusted = undefined;
    const real = stateOf(cover.path);
    if (!this.#mounting && this.#identityNow() === this.#identity) this.#covered = real;
    onSynced(cover, false);
    // git must be able to replace a file that it has begun to track.
    const isSettled = cover.kind === "file" && (asksAgain || hadOwn || !hadFile) && cover.base[""] && !cover.saved[""];
    if (isSettled && (await sync.judge.isTracked(cover.path))) await this.#lift();
  }

  #check(): void {
    if (this.#identityNow() !== this.#identity) this.#onChange();
  }

  async stop(): Promise<void> {
    await this.#watcher.stop();
    await this.#mounting;
    if (this.#trusted) await this.#inTurn(() => this.context.sync.sync(this.cover, false, this.#trusted));
    await this.#queue;
    this.#isLifted = true;
    if (this.#folder === undefined) return;
    this.followFolder();
    closeSync(this.#folder);
  }
}
