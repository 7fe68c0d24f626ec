// Keeps a cover and the real files in step. The user's changes go in, harmless ones come out, and the rest is pending.

import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { memoized } from "../../../base/memoized";
import { isUnder } from "../../../base/paths";
import { entryAt } from "../../../system/files";
import type { Judge } from "../exit-check/ordinary-work";
import { isRealUnchanged, type PendingChange } from "../pending/change";
import { mergeByKey } from "../pending/merge";
import type { PendingStore } from "../pending/store";
import { countPending } from "../pending/summary";
import {
  bytesOf,
  type FileState,
  isSame,
  replaceFile,
  rewriteFile,
  stateOf,
  stateWith,
  withGitLock,
} from "../project/file-state";
import { addedRemotes, type Config, changedKeys, type GitConfigs } from "../project/git-config";
import { readPending, savePending, type Version } from "../project/pending";
import { type Cover, type Files, filesAt, shownState } from "./cover";
import type { IdleTimes } from "./sandbox-writes";

/** Thrown where a file changed, or git held its lock, during a sync. The next one starts again. */
export class Busy extends Error {}

function setFile(files: Files, name: string, state: FileState | undefined): void {
  if (state) files[name] = state;
  else delete files[name];
}

/** A single file is one end of a mount. */
function write({ kind }: Cover, path: string, state: FileState | undefined): void {
  if (kind === "folder") replaceFile(path, state);
  else rewriteFile(path, bytesOf(state));
}

/** Both sides' edits, as when each has added a permission rule. Undefined if they do not merge by key. */
function mergedSettings(path: string, base?: FileState, own?: FileState, users?: FileState): FileState | undefined {
  // TOML would lose the user's comments.
  if (!own || !users || !path.endsWith(".json")) return undefined;
  const versions = { base: base ? bytesOf(base) : Buffer.from("{}"), edited: bytesOf(own), current: bytesOf(users) };
  const merged = mergeByKey(path, versions, "current");
  const isClean = merged?.problems.length === 0 && !merged.content.equals(versions.current);
  return isClean ? stateWith(users, merged.content.toString("latin1")) : undefined;
}

export class CoverSync {
  constructor(
    readonly store: PendingStore,
    readonly configs: GitConfigs,
    readonly judge: Judge,
    readonly idle: IdleTimes,
  ) {}

  /** Makes the copy, with the pending changes that the user has not overtaken. */
  fill(cover: Cover, pending: readonly PendingChange[]): void {
    mkdirSync(cover.kind === "folder" ? cover.copy : dirname(cover.copy), { recursive: true });
    const real = filesAt(cover.path, cover);
    if (cover.kind !== "folder") writeFileSync(cover.copy, "", { mode: real[""]?.mode ?? 0o644 });
    for (const [name, state] of Object.entries(real)) {
      setFile(cover.base, name, shownState(cover, state, name));
      write(cover, cover.copy + name, cover.base[name]);
    }
    for (const change of pending.filter(({ path, kind }) => kind !== "folder" && isUnder(cover.path, path))) {
      const name = change.path.slice(cover.path.length);
      const { state, base } = readPending(this.store, change);
      const mergesByKey = cover.kind === "git-config" && base;
      const fits = cover.kind === "folder" ? name !== "" : name === "" && !state?.isLink;
      if (!fits || !(mergesByKey || isRealUnchanged(change))) continue;
      if (mergesByKey) cover.base[name] = base;
      write(cover, cover.copy + name, state);
      cover.saved[name] = { id: change.id, signature: mergesByKey ? undefined : (state?.signature ?? "") };
    }
  }

  /** `signature` tells whether the agent's part of it is new. */
  #save(cover: Cover, name: string, version: Omit<Version, "path">, signature: string): void {
    const earlier = cover.saved[name];
    const path = cover.path + name;
    const isMissing = cover.isPlaceholder && cover.kind === "file" && !stateOf(path)?.content;
    const change = savePending(this.store, { ...version, path }, isMissing ? { kind: "missing" } : undefined);
    if (!earlier || (earlier.signature ?? signature) !== signature) countPending(this.store.project, [change]);
    if (earlier) this.store.remove([earlier]);
    cover.saved[name] = { id: change.id, signature };
  }

  /** A pending version that the user's own change took the place of. The agent's next one is not made from it. */
  #keepOvertaken(cover: Cover, name: string): void {
    if (cover.saved[name]) return;
    const atPath = this.store.list().filter(({ path, kind }) => path === cover.path + name && kind === "file");
    this.store.copyBeside(atPath.filter((change) => !isRealUnchanged(change)));
  }

  forget(cover: Cover, name: string): void {
    const saved = cover.saved[name];
    if (saved) this.store.remove([saved]);
    delete cover.saved[name];
  }

  async #syncFile(cover: Cover, name: string, real?: FileState, own?: FileState, asksAgain = false): Promise<void> {
    const [path, base, shown] = [cover.path + name, cover.base[name], shownState(cover, real, name)];
    const signature = own?.signature ?? "";
    const isSaved = cover.saved[name]?.signature === signature;
    if (isSame(own, shown)) {
      setFile(cover.base, name, shown);
      return this.forget(cover, name);
    }
    if (!isSaved && !isSame(own, base)) this.#keepOvertaken(cover, name);
    if (!isSame(shown, base)) {
      const merged = cover.kind === "file" && !isSame(own, base) && mergedSettings(path, base, own, shown);
      if (merged) {
        write(cover, cover.copy, merged);
        setFile(cover.base, name, shown);
        return this.#save(cover, name, { state: merged, base: shown }, merged.signature);
      }
      // The user's newer file wins. The agent's version stays pending, with the real file marked as changed since.
      if (!isSame(own, base) && !isSaved)
        countPending(this.store.project, [savePending(this.store, { path, state: own, base }, { kind: "unknown" })]);
      write(cover, cover.copy + name, shown);
      setFile(cover.base, name, shown);
      delete cover.saved[name];
      return;
    }
    if (isSaved && !asksAgain) return;
    const mayWrite = isSame(real, shown) && (!own || own.content !== undefined);
    if (mayWrite && (await this.judge.verdictOn({ path, role: cover.role, before: real, after: own })) !== "pending") {
      if (!isSame(stateOf(path)?.content === "" ? real : stateOf(path), real)) throw new Busy();
      // At exit a placeholder has gone.
      if (entryAt(path)) write(cover, path, own);
      else replaceFile(path, own);
      setFile(cover.base, name, own);
      this.forget(cover, name);
    } else if (!isSaved)
      this.#save(cover, name, { state: own, base: cover.kind === "file" ? base : undefined }, signature);
  }

  /** Takes into the copy what the command wrote to the real files while they had no cover. */
  async reclaimFiles(cover: Cover): Promise<void> {
    for (const [name, real] of Object.entries(filesAt(cover.path, cover))) {
      const path = cover.path + name;
      const verdict = await this.judge.verdictOn({ path, role: cover.role, before: undefined, after: real });
      if (verdict !== "pending" || this.idle.isFromOutside(path) || !isSame(stateOf(path), real)) continue;
      if (!isSame(real, cover.base[name])) write(cover, cover.copy + name, real);
      // It is stored before the real file goes, and again afterwards, with what is then at the real path.
      savePending(this.store, { path, state: real });
      write(cover, path, undefined);
      delete cover.base[name];
      this.#save(cover, name, { state: real }, real.signature);
    }
  }

  async #parse(text: string): Promise<Config> {
    const config = await this.configs.parse(text);
    if (!config) throw Object.assign(new Error(), { code: "git cannot read it" });
    return config;
  }

  /** `trusted` is the real file before a moment in which the command could write it. */
  async #syncConfig(cover: Cover, real?: FileState, own?: FileState, trusted = real): Promise<void> {
    const { configs } = this;
    const { path } = cover;
    const shown = shownState(cover, real);
    if (!real || !shown || !own) return;
    const seen = `${real.signature} ${own.signature}`;
    const isInStep = isSame(own, shown) && isSame(real, trusted);
    if (isInStep) {
      cover.base[""] = shown;
      return this.forget(cover, "");
    }
    if (cover.lastSynced === seen && isSame(real, trusted)) return;
    if (isSame(own, cover.base[""]) && isSame(real, trusted)) return this.#commitConfig(cover, real, own, real, shown);

    const parseText = memoized((text: string) => this.#parse(text));
    const parse = (state: FileState | undefined): Promise<Config> => parseText(state?.content ?? "");
    const stateFor = ({ text }: Config): FileState => stateWith(real, text);
    const [base, mine, now, before] = await Promise.all([
      parse(cover.base[""]),
      parse(own),
      parse(real),
      parse(trusted),
    ]);
    const doubted = configs.riskyKeys(path, before, now);
    const usersKeys = changedKeys(base, await parse(shown));
    const ownKeys = changedKeys(base, mine).filter((key) => !usersKeys.includes(key));
    const risky = configs.riskyKeys(path, base, mine, cover.earlier).filter((key) => ownKeys.includes(key));
    const harmless = ownKeys.filter((key) => !risky.includes(key));
    cover.earlier = {
      keys: [...new Set([...(cover.earlier?.keys ?? []), ...base.entries.map(({ key }) => key)])],
      addedRemotes: addedRemotes(base, mine, cover.earlier),
    };

    // Where nothing else differs, the agent's text is taken whole, with the layout that git gave it.
    const isWhole = risky.length + doubted.length === 0 && real.content === base.text && !own.isLink;
    const nextReal = isWhole
      ? mine
      : await configs.withKeys(await configs.withKeys(now, doubted, before), harmless, mine);
    const nextShown = shownState(cover, stateFor(nextReal)) ?? shown;
    const withRisky = await configs.withKeys(await parse(nextShown), risky, mine);
    const nextOwn = await configs.withKeys(withRisky, doubted, await parse(shown));
    this.#commitConfig(cover, real, own, stateFor(nextReal), nextShown, stateFor(nextOwn));
    const pending = nextOwn.entries.filter(({ key }) => [...risky, ...doubted].includes(key));
    if (risky.length + doubted.length === 0) this.forget(cover, "");
    else
      this.#save(
        cover,
        "",
        { state: stateFor(nextOwn), base: nextShown },
        stateWith(real, JSON.stringify([risky, pending])).signature,
      );
    cover.lastSynced = `${stateFor(nextReal).signature} ${stateFor(nextOwn).signature}`;
  }

  /** The real file is written in place, since a rename would drop the cover. */
  #commitConfig(
    cover: Cover,
    real: FileState,
    own: FileState,
    nextReal: FileState,
    nextShown: FileState,
    nextOwn = nextShown,
  ): void {
    const { path, copy } = cover;
    function change(): void {
      if (!isSame(stateOf(path), real) || !isSame(stateOf(copy), own)) throw new Busy();
      if (!isSame(nextReal, real) && !withGitLock(path, () => rewriteIfSame(path, real, nextReal))) throw new Busy();
      if (!isSame(nextOwn, own)) replaceFile(copy, nextOwn);
      cover.base[""] = nextShown;
    }
    // Taking a lock that is not needed could make a git command fail.
    if (isSame(nextOwn, own)) change();
    else if (!withGitLock(copy, change)) throw new Busy();
  }

  /** With `asksAgain`, what is pending is judged again, since git may have committed it. One failure stops no other file. */
  async sync(cover: Cover, asksAgain: boolean, trusted?: FileState): Promise<void> {
    const [real, own] = [filesAt(cover.path, cover), filesAt(cover.copy, cover)];
    if (cover.kind === "git-config") return this.#syncConfig(cover, real[""], own[""], trusted);
    const failures: unknown[] = [];
    for (const name of new Set([cover.base, real, own].flatMap(Object.keys)))
      await this.#syncFile(cover, name, real[name], own[name], asksAgain).catch((error) => failures.push(error));
    if (failures.length > 0) throw failures[0];
  }
}

function rewriteIfSame(path: string, expected: FileState, next: FileState): void {
  if (!isSame(stateOf(path), expected)) throw new Busy();
  rewriteFile(path, bytesOf(next));
}
