// Puts the pending changes into a launch's upper folders, so that the agent finds its earlier work.
import { chmodSync, linkSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { errorCode } from "../../../base/errors";
import { pathAndFoldersAbove } from "../../../base/paths";
import { listOf } from "../../../base/text";
import { entryAt, listFolder, statOf, tryReadBytes } from "../../../system/files";
import { warn } from "../../../system/messages";
import { pathBytes } from "../../../system/path-bytes";
import { pathIn, walk } from "../../../system/walk";
import { isCopy, type View } from "../view/view";
import { isRealUnchanged, type PendingChange } from "./change";
import { mergeByKey, mergeCopies } from "./merge";
import { type Run, type Seed, versionOf } from "./run";
import { withoutRealSecrets } from "./secrets";
import { linkOrCopy, type PendingStore } from "./store";

const MOST_NAMED = 3;
export const NO_BYTES = Buffer.alloc(0);

/** Those that the view has room for, that uncover nothing and that the user's own changes have not overtaken. */
export function changesToShow(changes: readonly PendingChange[], view: View): PendingChange[] {
  const mounted = view.rules.filter((rule) => view.needsMount(rule));
  const aboveMounts = new Set(mounted.flatMap(({ path }) => pathAndFoldersAbove(path)));
  return changes.filter((change) => {
    const { path, kind, real, isUnseen, hasBase } = change;
    const rule = view.ruleAt(path);
    if (!rule || (rule.action !== "overlay" && view.needsMount(rule))) return false;
    // bubblewrap would follow a link on the way to a mount.
    if ((aboveMounts.has(path) && kind !== "folder") || rule.reason === "under sandbox.hide") return false;
    if (hasBase) return isCopy(rule) || view.canRead(path);
    const isMadeFromReal = kind === "file" && real.kind === "file" && !isUnseen;
    if (isMadeFromReal && !view.canRead(path)) return false;
    if (kind === "file" && isCopy(rule) && !rule.isMissing) return false;
    return isRealUnchanged(change);
  });
}

/** A hidden folder with pending files becomes one that shows only those. Gives those folders. */
export function openHiddenFolders(changes: readonly PendingChange[], view: View): string[] {
  const opened: string[] = [];
  for (const { path, kind } of changes.filter((it) => it.kind !== "deletion")) {
    const rule = view.ruleAt(kind === "folder" ? path : dirname(path));
    if (rule?.action !== "hide" || entryAt(rule.path)?.isDirectory() === false) continue;
    view.add({ ...rule, action: "overlay", isMissing: true });
    opened.push(rule.path);
  }
  return opened;
}

/** The pending edits on a fresh copy. Undefined if the user has changed the file, unless it merges by key. */
export function withPendingEdits(store: PendingStore, change: PendingChange, copy: Buffer): Buffer | undefined {
  const versions = { base: store.readBase(change) ?? NO_BYTES, edited: store.read(change) ?? NO_BYTES, current: copy };
  if (withoutRealSecrets(change.path, copy).equals(versions.base)) return mergeCopies(change.path, versions, "current");
  return mergeByKey(change.path, versions, "current")?.content;
}

export interface UpperFolders {
  readonly view: View;
  /** By the folder that each lies over. */
  readonly uppers: Readonly<Record<string, string>>;
  /** A whiteout to link to. */
  readonly whiteout: string;
}

class Seeding {
  /** The id of the change that each path shows. */
  readonly ids = new Map<string, string>();
  /** What a copy was before the pending edits. */
  readonly bases = new Map<string, Buffer>();
  readonly #folders = new Map<string, string | undefined>();

  constructor(
    readonly store: PendingStore,
    readonly target: UpperFolders,
  ) {}

  /** Makes a folder's place. Undefined if a file or link is in the way, so that no link is followed. */
  #folderAt(path: string, mode?: number): string | undefined {
    const { view, uppers } = this.target;
    if (Object.hasOwn(uppers, path)) return uppers[path];
    if (this.#folders.has(path) || path === "/") return this.#folders.get(path);
    const place = this.#placeOf(path);
    const real = view.canRead(path) ? entryAt(path) : undefined;
    const present = place === undefined ? undefined : entryAt(place);
    const isFree = !present || (present.isCharacterDevice() && !entryAt(path)?.isDirectory());
    const canMake = place !== undefined && isFree && (mode !== undefined || real?.isDirectory() !== false);
    if (canMake) {
      if (present) rmSync(pathBytes(place));
      mkdirSync(pathBytes(place), { mode: (mode ?? real?.mode ?? 0o777) | 0o700 });
    }
    this.#folders.set(path, canMake || present?.isDirectory() ? place : undefined);
    return this.#folders.get(path);
  }

  #placeOf(path: string): string | undefined {
    const folder = this.#folderAt(dirname(path));
    return folder && folder + path.slice(path.lastIndexOf("/"));
  }

  #showEdits(change: PendingChange, place: string): boolean {
    const { path } = change;
    const seeded = entryAt(place);
    // A link may lead to what the view hides.
    if (seeded ? seeded.isSymbolicLink() : entryAt(path)?.isFile() === false) return false;
    const base = (seeded ? tryReadBytes(place) : this.target.view.canRead(path) && tryReadBytes(path)) || NO_BYTES;
    const content = withPendingEdits(this.store, change, base);
    if (!content) return false;
    rmSync(pathBytes(place), { force: true });
    writeFileSync(pathBytes(place), content, { mode: (statOf(path)?.mode ?? change.mode ?? 0o600) & 0o777 });
    this.bases.set(path, base);
    return true;
  }

  /** A folder is absent only if all in it is, so that what the user has put there since still shows. */
  #isEmptied(path: string, place: string): boolean {
    const names = new Set([...listFolder(path), ...listFolder(place)]);
    return [...names].every((name) => entryAt(pathIn(place, name))?.isCharacterDevice());
  }

  show(change: PendingChange): boolean {
    const { path, kind, mode = 0o700 } = change;
    if (kind === "folder") {
      const folder = this.#folderAt(path, mode);
      if (folder) chmodSync(pathBytes(folder), mode | 0o700);
      return folder !== undefined;
    }
    if (kind === "deletion" && !this.target.view.canRead(dirname(path))) return false;
    const place = this.#placeOf(path);
    if (place === undefined) return false;
    if (change.hasBase) return this.#showEdits(change, place);
    const present = entryAt(place);
    const coversFolder = present?.isDirectory() || (change.real.kind === "folder" && !change.isUnseen);
    if (coversFolder && !this.#isEmptied(path, place)) return false;
    if (present) rmSync(pathBytes(place), { recursive: true });
    this.#folders.set(path, undefined);
    if (kind === "link") symlinkSync(pathBytes(change.target ?? ""), pathBytes(place));
    else if (kind === "file") linkOrCopy(this.store.fileOf(change), place);
    else linkSync(this.target.whiteout, pathBytes(place));
    return true;
  }
}

/** Folders are made from the top, and emptied from the bottom. */
export const inWorkingOrder = (changes: readonly PendingChange[]): PendingChange[] => [
  ...changes.filter(({ kind }) => kind === "deletion").reverse(),
  ...changes.filter(({ kind }) => kind !== "deletion"),
];

/** Gives all that the upper folders then hold. */
export function showChanges(
  store: PendingStore,
  run: Run,
  changes: readonly PendingChange[],
  target: UpperFolders,
): Record<string, Seed> {
  const seeding = new Seeding(store, target);
  const failed: string[] = [];
  for (const change of inWorkingOrder(changes)) {
    try {
      if (seeding.show(change)) seeding.ids.set(change.path, change.id);
    } catch (error) {
      failed.push(`${change.path} (${errorCode(error)})`);
    }
  }
  if (failed.length > 0) warn(`this launch lacks the pending ${listOf(failed, MOST_NAMED)}. See: envgate keep`);

  const seeds: Record<string, Seed> = {};
  const copies = new Set(target.view.rules.filter(isCopy).map(({ path }) => path));
  let copyCount = 0;
  function note(path: string, place: string): void {
    const entry = entryAt(place);
    if (!entry) return;
    const [id, base] = [seeding.ids.get(path), seeding.bases.get(path)];
    const copy = base || (copies.has(path) && id === undefined) ? String(copyCount++) : undefined;
    seeds[path] = { version: versionOf(entry), id, copy };
    if (copy === undefined) return;
    const shown = (entry.isFile() && tryReadBytes(place)) || NO_BYTES;
    writeFileSync(run.copyFile(copy, "shown"), shown, { mode: 0o600 });
    if (base) writeFileSync(run.copyFile(copy, "base"), base, { mode: 0o600 });
  }
  for (const [root, upper] of Object.entries(target.uppers)) {
    note(root, upper);
    walk(upper, ({ name }, folder) => {
      const place = pathIn(folder, name);
      const path = root + place.slice(upper.length);
      if (!Object.hasOwn(target.uppers, path)) note(path, place);
      return true;
    });
  }
  return seeds;
}
