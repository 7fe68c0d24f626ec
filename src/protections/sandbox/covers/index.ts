// The covers of one launch.
import { mkdirSync, realpathSync, rmdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { orUndefined } from "../../../base/errors";
import { isUnder } from "../../../base/paths";
import { entryAt } from "../../../system/files";
import { walk } from "../../../system/walk";
import type { LaunchContext } from "../../launch-context";
import type { CheckContext } from "../exit-check/check";
import { Judge } from "../exit-check/ordinary-work";
import type { Layout } from "../layout";
import { resolveAhead } from "../links";
import type { LiveMounts } from "../live-mounts";
import type { PendingChange } from "../pending/change";
import { countPending } from "../pending/summary";
import { replaceFile, stateOf, unlock } from "../project/file-state";
import { passedNames } from "../project/passed-keys";
import { savePending } from "../project/pending";
import { type Cover, canCover, type PlannedCover, planCovers } from "./cover";
import { CONFIGS_INSIDE, LiveCover } from "./live-cover";
import { Busy, CoverSync } from "./sync";

const TRIES_AT_EXIT = 10;
const PAUSE_MS = 30;

function syncFor({ baseline, store, configs, idle }: CheckContext): CoverSync {
  return new CoverSync(store, configs, new Judge(baseline, { ...baseline.project, gitFolders: new Set() }), idle);
}

export class Covers {
  readonly #live: LiveCover[] = [];
  readonly #sync: CoverSync;
  readonly #folder: string;
  #count = 0;

  /** `onChange` is called when the baseline's covers may have changed. */
  constructor(
    readonly context: CheckContext,
    readonly layout: Layout,
    readonly launch: LaunchContext,
    readonly mounts: LiveMounts,
    readonly onChange: () => void,
  ) {
    this.#sync = syncFor(context);
    this.#folder = join(realpathSync(launch.folder()), "covers");
  }

  async #add(planned: PlannedCover, pending: readonly PendingChange[]): Promise<LiveCover> {
    const { covers } = this.context.baseline;
    const name = String(this.#count++);
    const copy = join(this.#folder, planned.kind === "git-config" ? `git/${name}/config` : name);
    const keep = passedNames(this.launch.facts.profile);
    const cover: Cover = { ...planned, copy, keep, isPlaceholder: false, base: {}, saved: {} };
    this.#sync.fill(cover, pending);
    if (pending.some(({ path }) => path === cover.path)) await this.#sync.sync(cover, false).catch(() => {});
    const onSynced = (_cover: Cover, isLifted: boolean): void => {
      if (isLifted && covers.includes(cover)) covers.splice(covers.indexOf(cover), 1);
      this.onChange();
    };
    const live = new LiveCover(cover, { mounts: this.mounts, sync: this.#sync, onSynced });
    this.#live.push(live);
    await live.start();
    covers.push(cover);
    return live;
  }

  async start(): Promise<void> {
    const { layout } = this;
    const pending = layout.guard ? this.context.store.list() : [];
    const agent = this.launch.facts.recognition?.agent;
    const planned = planCovers(
      layout,
      agent,
      pending.map(({ path }) => path),
    );
    if (planned.some(({ kind }) => kind === "git-config")) {
      mkdirSync(join(this.#folder, "git"), { recursive: true });
      await this.mounts.bind(join(this.#folder, "git"), CONFIGS_INSIDE, { isReadOnly: false });
    }
    for (const cover of planned) await this.#add(cover, pending);
    this.onChange();
  }

  /** Covers settings that the command has just made, and takes them out of the real project. */
  async addLate(path: string): Promise<boolean> {
    const isNew = Object.keys(this.context.baseline.files).every((file) => !isUnder(path, file));
    if (!isNew || !canCover(this.layout, path)) return false;
    const kind = entryAt(path)?.isDirectory() ? "folder" : "file";
    const live = await this.#add({ path, role: "settings", kind }, []);
    live.cover.isPlaceholder = true;
    await live.reclaim();
    this.onChange();
    return true;
  }

  followMoves(): void {
    for (const live of this.#live) live.followFolder();
  }

  askAgain(): void {
    for (const live of this.#live) live.askAgain();
  }

  async stop(): Promise<void> {
    await Promise.all(this.#live.map((live) => live.stop()));
  }
}

function removePlaceholder({ path, kind }: Cover): void {
  if (kind === "file" && stateOf(path)?.content === "") replaceFile(path, undefined);
  if (kind !== "folder" || resolveAhead(path).links.length > 0) return;
  const folders = [path];
  walk(path, (entry, folder) => entry.isDirectory() && folders.push(join(folder, entry.name)) > 0);
  for (const folder of folders.reverse()) orUndefined(() => rmdirSync(folder));
}

async function syncLast(sync: CoverSync, cover: Cover): Promise<void> {
  // The command has ended, so a lock that it holds is stale.
  if (cover.kind === "git-config") replaceFile(`${cover.copy}.lock`, undefined);
  for (let tries = 1; ; tries++) {
    try {
      return await sync.sync(cover, true);
    } catch (error) {
      if (error instanceof Busy && tries < TRIES_AT_EXIT) await sleep(PAUSE_MS);
      else if (cover.kind !== "git-config") throw error;
      // Its keys cannot be told apart or written, so all of it is pending.
      else
        return countPending(sync.store.project, [
          savePending(sync.store, { path: cover.path, state: stateOf(cover.copy), base: cover.base[""] }),
        ]);
    }
  }
}

/** The last sync, once the command has gone. The watchdog calls it too. */
export async function finishCovers(context: CheckContext): Promise<void> {
  const sync = syncFor(context);
  for (const cover of context.baseline.covers) {
    const isInRemovedRepository = basename(dirname(cover.path)) === ".git" && !entryAt(join(cover.path, "../refs"));
    try {
      unlock(dirname(cover.copy));
      unlock(cover.copy);
      walk(cover.copy, (entry, folder) => unlock(join(folder, entry.name)) || true);
      if (!isInRemovedRepository) await syncLast(sync, cover);
      if (cover.isPlaceholder) removePlaceholder(cover);
    } catch (error) {
      context.findings.fail(cover.path, error, "was changed inside, and that change cannot be saved");
    }
  }
}
