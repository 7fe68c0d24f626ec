// Turns what a run left in its upper folders into pending changes. The command chose every name there, so no link is
// followed.
import { chmodSync, type Stats } from "node:fs";
import { entryAt, listFolder, MIB, readBytes, tryReadBytes } from "../../../system/files";
import { pathBytes } from "../../../system/path-bytes";
import { pathIn } from "../../../system/walk";
import { isCopy, View } from "../view/view";
import type { AgentFiles } from "./agent-files";
import { linkTextAt, type PendingChange, type RealState, realStateOf } from "./change";
import { canRun, isByproduct } from "./kinds";
import { mergeCopies } from "./merge";
import { type Run, type RunRecord, versionOf } from "./run";
import { NO_BYTES, withPendingEdits } from "./show";
import type { NewChange, PendingStore } from "./store";

const LARGEST_COPY = 32 * MIB;
const MISSING: RealState = { kind: "missing" };

interface Written {
  readonly path: string;
  readonly place: string;
  readonly entry: Stats;
  /** False below a folder that the real home lacks, or that is a link there. */
  readonly hasRealParent: boolean;
  /** For a folder. */
  readonly names?: readonly string[];
}

export class Collection {
  readonly #view: View;
  readonly #written = new Map<string, Written>();
  readonly #passedOver: ReadonlySet<string>;
  readonly #startedAt: number;
  readonly #toAdd: NewChange[] = [];
  readonly #toRemove: PendingChange[] = [];
  #pending = new Map<string, PendingChange>();
  #kept: Readonly<Record<string, RealState>> = {};

  constructor(
    readonly store: PendingStore,
    readonly run: Run,
    readonly record: RunRecord,
    readonly agent: AgentFiles | undefined,
  ) {
    this.#view = new View(record.rules);
    this.#startedAt = run.startedAt;
    const mounted = record.rules.filter((rule) => this.#view.needsMount(rule)).map(({ path }) => path);
    this.#passedOver = new Set([...record.skipped, ...mounted]);
    for (const [root, upper] of Object.entries(record.uppers)) {
      const isSkipped = record.skipped.some((it) => `${root}/`.startsWith(`${it}/`)) || agent?.isRecord(root);
      if (!isSkipped) this.#read(root, upper, true);
    }
  }

  #isPassedOver = (path: string): boolean =>
    this.#passedOver.has(path) || isByproduct(this.record.home, path) || this.agent?.isRecord(path) === true;

  #read(path: string, place: string, hasRealParent: boolean): void {
    const entry = entryAt(place);
    if (!entry) return;
    if (!entry.isDirectory()) return void this.#written.set(path, { path, place, entry, hasRealParent });
    if ((entry.mode & 0o700) !== 0o700) chmodSync(pathBytes(place), entry.mode | 0o700);
    const names = listFolder(place);
    this.#written.set(path, { path, place, entry, hasRealParent, names });
    const isReal = hasRealParent && entryAt(path)?.isDirectory() === true;
    for (const name of names)
      if (!this.#isPassedOver(pathIn(path, name))) this.#read(pathIn(path, name), pathIn(place, name), isReal);
  }

  #wasShown(path: string): boolean {
    const rule = this.#view.ruleAt(path);
    return this.#view.canRead(path) || (rule !== undefined && isCopy(rule));
  }

  /** The real entries that would be gone if this folder had been removed and made again. */
  #onlyInReal({ path, names, hasRealParent }: Written): string[] {
    if (!names || !hasRealParent || !this.#view.canRead(path) || !entryAt(path)?.isDirectory()) return [];
    const own = new Set(names);
    return listFolder(path).flatMap((name) => (own.has(name) ? [] : pathIn(path, name)));
  }

  /** The upper folders for which it matters whether they replace the real ones. */
  foldersInQuestion(): string[] {
    const isInQuestion = ({ path, entry, hasRealParent }: Written): boolean =>
      entry.isDirectory() &&
      hasRealParent &&
      !Object.hasOwn(this.record.uppers, path) &&
      entry.ctimeMs >= this.#startedAt &&
      (entry.birthtimeMs === 0 || entry.birthtimeMs >= this.#startedAt) &&
      this.#view.canRead(path) &&
      entryAt(path)?.isDirectory() === true;
    return [...this.#written.values()].filter(isInQuestion).map(({ place }) => place);
  }

  /** What the agent's version was made from. */
  #originOf({ path, hasRealParent }: Pick<Written, "path" | "hasRealParent">): Pick<NewChange, "real" | "isUnseen"> {
    const id = this.record.seeds[path]?.id;
    const earlier = this.#pending.get(path);
    if (id !== undefined && this.#kept[id]) return { real: this.#kept[id] };
    if (id !== undefined && earlier && !earlier.hasBase) return { real: earlier.real, isUnseen: earlier.isUnseen };
    const entry = hasRealParent ? entryAt(path) : undefined;
    if (!entry) return { real: MISSING };
    const isUnseen = !this.#view.canRead(path) || undefined;
    if (!entry.isDirectory() && entry.ctimeMs > this.#startedAt) return { real: { kind: "unknown" }, isUnseen };
    return { real: realStateOf(path, { withDigest: !isUnseen }), isUnseen };
  }

  #forget(path: string): void {
    const earlier = this.#pending.get(path);
    if (earlier && earlier.id === this.record.seeds[path]?.id) this.#toRemove.push(earlier);
  }

  /** Only what the agent could see, and what the user has not changed since, counts as deleted. */
  #delete(path: string): void {
    const entry = entryAt(path);
    const earlier = this.#pending.get(path);
    const isNewer = entry?.isDirectory() === false && entry.ctimeMs > this.#startedAt;
    if (!entry || !this.#wasShown(path) || isNewer) return void this.#forget(path);
    this.#deleteInside(path);
    const real = realStateOf(path, { withDigest: false });
    if (earlier?.kind === "deletion" && earlier.real.stamp === real.stamp) return;
    this.#toAdd.push({ path, kind: "deletion", real, canRun: false, isUnseen: !this.#view.canRead(path) || undefined });
  }

  #deleteInside(folder: string): void {
    if (!entryAt(folder)?.isDirectory() || !this.#view.canRead(folder)) return;
    const paths = listFolder(folder).map((name) => pathIn(folder, name));
    for (const path of paths) if (!this.#passedOver.has(path)) this.#delete(path);
  }

  #addFolder(written: Written, isReplaced: boolean): void {
    const { path, entry, names, hasRealParent } = written;
    if (isReplaced) for (const gone of this.#onlyInReal(written)) if (!this.#isPassedOver(gone)) this.#delete(gone);
    const seed = this.record.seeds[path];
    if (seed?.version === versionOf(entry) && (seed.id !== undefined || names?.length !== 0)) return;
    const real = hasRealParent ? entryAt(path) : undefined;
    // Any other folder is made with the first file in it.
    const isWorthMaking = names?.length === 0 || (entry.mode & 0o005) === 0 || real !== undefined;
    if (real?.isDirectory() || !isWorthMaking) return void this.#forget(path);
    this.#toAdd.push({ path, kind: "folder", mode: entry.mode & 0o777, ...this.#originOf(written), canRun: false });
  }

  /** Another launch, or `keep`, may have changed what is pending for the path meanwhile. Only the edits are added. */
  #addEdits(written: Written, copy: string): void {
    const { path, place, entry } = written;
    const shown = tryReadBytes(this.run.copyFile(copy, "shown")) ?? NO_BYTES;
    const base = tryReadBytes(this.run.copyFile(copy, "base")) ?? shown;
    const saved = readBytes(place, { limit: LARGEST_COPY }) ?? NO_BYTES;
    const edited = this.agent?.chosenEdits(path, shown, saved) ?? saved;
    if (edited.equals(shown)) return;
    const earlier = this.#pending.get(path);
    const wasKept = Object.hasOwn(this.#kept, this.record.seeds[path]?.id ?? "");
    const start = wasKept ? shown : base;
    const current = (earlier?.hasBase && withPendingEdits(this.store, earlier, start)) || start;
    const content = mergeCopies(path, { base: shown, edited, current }, "edited");
    if (content.equals(start)) return void this.#forget(path);
    const runs = canRun(this.record.home, path, entry.mode) && !this.agent?.isHarmless(path, start, content);
    const real = realStateOf(path, { withDigest: false });
    this.#toAdd.push({ path, kind: "file", mode: entry.mode & 0o777, content, base: start, real, canRun: runs });
  }

  #addFile(written: Written): void {
    const { path, place, entry } = written;
    if ((entry.mode & 0o400) === 0) chmodSync(pathBytes(place), entry.mode | 0o400);
    const copy = this.record.seeds[path]?.copy;
    if (copy !== undefined && entry.size <= LARGEST_COPY) return void this.#addEdits(written, copy);
    const origin = this.#originOf(written);
    // It is where a live mount was.
    if (origin.isUnseen && entry.size === 0) return;
    const real = origin.real.kind === "file" && !origin.isUnseen ? entryAt(path) : undefined;
    const isSame = real?.mode === entry.mode && real.size === entry.size;
    if (isSame && tryReadBytes(place)?.equals(tryReadBytes(path) ?? NO_BYTES)) return void this.#forget(path);
    const mode = entry.mode & 0o777;
    this.#toAdd.push({
      path,
      kind: "file",
      mode,
      moveFrom: place,
      ...origin,
      canRun: canRun(this.record.home, path, mode),
    });
  }

  #addLink(written: Written): void {
    const { path, place, hasRealParent } = written;
    const target = linkTextAt(place);
    if (hasRealParent && entryAt(path)?.isSymbolicLink() && linkTextAt(path) === target) return void this.#forget(path);
    this.#toAdd.push({ path, kind: "link", target, ...this.#originOf(written), canRun: true });
  }

  /** Call it with the store locked. `replaced` are those of `foldersInQuestion` that replace the real folder. */
  save(replaced: readonly string[]): PendingChange[] {
    const { seeds } = this.record;
    this.#pending = new Map(this.store.list().map((change) => [change.path, change]));
    this.#kept = this.run.kept();
    const replacedPlaces = new Set(replaced);
    for (const written of this.#written.values()) {
      const { path, place, entry, hasRealParent } = written;
      if (entry.isDirectory()) {
        // The overlay marks only the top of a tree that was made again.
        if (replacedPlaces.has(place.slice(0, place.lastIndexOf("/")))) replacedPlaces.add(place);
        this.#addFolder(written, replacedPlaces.has(place));
      } else if (seeds[path]?.version !== versionOf(entry)) {
        if (entry.isCharacterDevice()) this.#delete(path);
        else if (hasRealParent) this.#deleteInside(path);
        if (entry.isFile()) this.#addFile(written);
        if (entry.isSymbolicLink()) this.#addLink(written);
      }
    }
    for (const [path, { id, version }] of Object.entries(seeds))
      if (id !== undefined && version !== "absent" && !this.#written.has(path) && !this.#isInPassedOver(path))
        this.#forget(path);
    const toAdd = this.agent?.withoutOwnUpdates(this.#toAdd, [...this.#pending.keys()]) ?? this.#toAdd;
    this.store.copyBeside(toAdd.flatMap((change) => this.#unseenVersionOf(change) ?? []));
    return this.store.update(toAdd, this.#toRemove);
  }

  /** The pending file that the change would replace, if this run was not shown it, as when two launches overlap. */
  #unseenVersionOf({ path, moveFrom, base }: NewChange): PendingChange | undefined {
    const earlier = this.#pending.get(path);
    if (earlier?.kind !== "file" || earlier.id === this.record.seeds[path]?.id || (earlier.hasBase && base)) return;
    const own = moveFrom === undefined ? undefined : tryReadBytes(moveFrom, LARGEST_COPY);
    return own && tryReadBytes(this.store.fileOf(earlier), LARGEST_COPY)?.equals(own) ? undefined : earlier;
  }

  /** Such a path was not read, which does not mean that it is gone. */
  #isInPassedOver(path: string): boolean {
    if (path === "" || Object.hasOwn(this.record.uppers, path)) return !this.#written.has(path);
    return this.#isPassedOver(path) || this.#isInPassedOver(path.slice(0, path.lastIndexOf("/")));
  }
}
