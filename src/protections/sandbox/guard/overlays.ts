// Prepares the folders that the overlays are made of. In an upper folder, a file covers the real one, and a
// whiteout (a character device 0/0) makes the real entry absent.
import { cpSync, linkSync, mkdirSync, mkdtempSync, realpathSync, statfsSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { orUndefined, toUserError, UserError } from "../../../base/errors";
import { memoized } from "../../../base/memoized";
import { isUnder, pathAndFoldersAbove } from "../../../base/paths";
import { type ChildEnv, emptyEnv } from "../../../policy/env-builder";
import { entryAt, listFolder, makePrivateFolder, statOf, tryReadText } from "../../../system/files";
import { query } from "../../../system/helper";
import { pathBytes } from "../../../system/path-bytes";
import type { LaunchContext } from "../../launch-context";
import { requireSystemProgram } from "../bubblewrap";
import type { Layout } from "../layout";
import { resolveAhead } from "../links";
import { writeCopy } from "../mounts";
import { noteStore, saveAbandonedRuns, saveRun } from "../pending/finish";
import { cacheFolders } from "../pending/kinds";
import { Run } from "../pending/run";
import { changesToShow, openHiddenFolders, showChanges } from "../pending/show";
import { PendingStore } from "../pending/store";
import { temporaryFolders } from "../pending/temporary";
import { type Rule, View } from "../view/view";

export interface Overlays {
  /** Holds a numbered folder for each overlay, with `lower`, `upper`, `work` and `view` in it. */
  readonly folder: string;
  /** The numbers of those that must be mounted. */
  readonly toMount: readonly string[];
  /** The same view, in which a folder may have been split into several overlays. */
  readonly view: View;
  /** What to mount at each overlaid or temporary folder. */
  readonly sources: ReadonlyMap<string, string>;
  /** Where what is written below each overlaid folder goes. */
  readonly uppers: Readonly<Record<string, string>>;
}

/** The file systems that can hold an upper folder, by statfs(2): ext4, XFS, Btrfs, tmpfs, F2FS, ZFS and bcachefs. */
const CAN_BE_UPPER = [0xef53, 0x58465342, 0x9123683e, 0x01021994, 0xf2f52010, 0x2fc12fc1, 0xca451a4e];

/** In the store if it can be, since files then move between the two as links. */
function makeFolder(run: Run): string {
  const canBeUpper = (path: string): boolean =>
    statOf(path) !== undefined && CAN_BE_UPPER.includes(statfsSync(path).type >>> 0);
  const parent = [run.folder, "/var/tmp", "/tmp", "/dev/shm"].find(canBeUpper);
  if (!parent)
    throw new UserError(
      "the guard found no file system that can hold an overlay's writes.",
      "Set XDG_STATE_HOME to a local disk, or use --mask.",
    );
  if (parent === run.folder) mkdirSync(run.overlays);
  else symlinkSync(mkdtempSync(join(parent, "envgate-overlay-")), run.overlays);
  return realpathSync(run.overlays);
}

/** What the run writes is saved when the launch ends, and its folder is removed only if that worked. */
function startRun(store: PendingStore, launch: LaunchContext): Run {
  const run = Run.ofThisProcess(store);
  try {
    makePrivateFolder(run.folder);
  } catch (error) {
    const remedy = "Set XDG_STATE_HOME to a place that you can write, or use --mask.";
    throw toUserError(error, `the guard cannot keep the agent's changes in ${store.stateFolder}`, remedy);
  }
  noteStore(launch.folder(), store);
  launch.supervisor.defer(async () => {
    if (await saveRun(store, run)) run.remove();
  });
  return run;
}

/** Node cannot make a device, but it can link to one. */
async function makeWhiteout(folder: string, mknod: string): Promise<string> {
  const path = join(folder, "whiteout");
  const { exitCode } = await query({ program: mknod, argv: ["mknod", path, "c", "0", "0"], env: emptyEnv() });
  if (exitCode === 0) return path;
  throw new UserError("the guard cannot hide files here: it needs Linux 5.11 or later.", "--mask works everywhere.");
}

function mountPoints(): string[] {
  const unescaped = (text: string): string =>
    text.replace(/\\(\d{3})/g, (_, code: string) => String.fromCharCode(Number.parseInt(code, 8)));
  return (tryReadText("/proc/self/mountinfo") ?? "").split("\n").map((line) => unescaped(line.split(" ")[4] ?? ""));
}

const pathsIn = (folder: string): string[] => listFolder(folder).map((name) => join(folder, name));

/**
 * The kernel refuses an overlay on a folder with a mount below it. Such a folder is split: each folder in it gets an
 * overlay of its own, and its files are copied. Gives the folders that were split.
 */
function splitAroundMounts(view: View): string[] {
  const points = mountPoints();
  const overlays = view.rules.filter(({ action, isMissing }) => action === "overlay" && !isMissing);
  const split: string[] = [];
  for (const rule of overlays) {
    if (!points.some((point) => point !== rule.path && isUnder(rule.path, point))) continue;
    split.push(rule.path);
    const inner = pathsIn(rule.path).filter((path) => view.ruleAt(path) === rule && entryAt(path)?.isDirectory());
    for (const part of inner.map((path) => ({ ...rule, path }))) {
      view.add(part);
      overlays.push(part);
    }
  }
  return split;
}

class UpperFolder {
  readonly #made = new Set<string>();

  constructor(
    readonly lower: string,
    readonly path: string,
  ) {
    this.#makeFolder(lower);
  }

  #placeOf = (real: string): string => this.path + real.slice(this.lower.length);

  /** An upper folder's mode is the one that shows. */
  #makeFolder(real: string): void {
    if (this.#made.has(real)) return;
    if (real !== this.lower) this.#makeFolder(dirname(real));
    mkdirSync(pathBytes(this.#placeOf(real)), { recursive: true, mode: (statOf(real)?.mode ?? 0) | 0o700 });
    this.#made.add(real);
  }

  /** Gives the place for an entry, with the folders above it made. */
  prepare(real: string): string {
    this.#makeFolder(dirname(real));
    return this.#placeOf(real);
  }
}

/** A whiteout in a folder that the real home lacks would be listed, so the first missing folder gets it instead. */
function whiteoutPlaces(paths: readonly string[]): Set<string> {
  // Hundreds of paths share a few folders.
  const folderAt = memoized(entryAt);
  const places = paths.flatMap((path) => pathAndFoldersAbove(path).find((it) => folderAt(dirname(it))) ?? []);
  return new Set(places.filter((place) => folderAt(dirname(place))?.isDirectory()));
}

/** Each call gives fresh overlays, since two may not share an upper folder. What a helper writes is not saved. */
export async function prepareOverlays(
  layout: Layout,
  planned: View,
  env: ChildEnv,
  role: "command" | "helper",
  launch: LaunchContext,
): Promise<Overlays> {
  const { host, places } = launch.facts;
  const find = (name: string): string => requireSystemProgram(host, layout.trustedPath, name);
  const store = new PendingStore(places.state, layout.projectFolder);
  await saveAbandonedRuns(store);
  const run = startRun(store, launch);
  const folder = makeFolder(run);
  const whiteout = makeWhiteout(folder, find("mknod"));
  const view = new View(planned.rules);
  // At a first launch it was not there to be hidden.
  const state = realpathSync(places.state);
  if (view.canRead(state)) view.add({ path: state, action: "hide", reason: "envgate's own" });
  const split = splitAroundMounts(view);
  const pending = changesToShow(store.list(), view);
  const opened = openHiddenFolders(pending, view);
  const overlays = view.rules.filter(({ action }) => action === "overlay");
  // These are plain folders, in which only what is put there shows.
  const plain = [...split, ...overlays.filter(({ isMissing }) => isMissing).map(({ path }) => path)];
  const uppers = new Map<string, UpperFolder>();
  const sources = new Map(temporaryFolders(store, view));
  const toMount: string[] = [];
  for (const [index, { path }] of overlays.entries()) {
    const own = join(folder, String(index));
    if (!plain.includes(path)) toMount.push(String(index));
    uppers.set(path, new UpperFolder(path, join(own, "upper")));
    sources.set(path, join(own, plain.includes(path) ? "upper" : "view"));
    for (const name of ["work", "view"]) mkdirSync(join(own, name));
    // A link keeps commas and colons in the user's paths out of the mount's options.
    symlinkSync(pathBytes(path), join(own, "lower"));
  }

  const placeOf = (path: string): string | undefined =>
    uppers.get(view.ruleAt(dirname(path))?.path ?? "")?.prepare(path);
  /** False if the entry is to be absent. */
  function put(rule: Rule): boolean {
    if (rule.action === "hide") return false;
    const place = placeOf(rule.path) ?? "";
    if (rule.action !== "link") return writeCopy(rule, place, env);
    symlinkSync(rule.source ?? "", pathBytes(place));
    return true;
  }
  const absent = view.rules.filter((rule) => !view.needsMount(rule) && !put(rule)).map(({ path }) => path);
  const device = await whiteout;
  for (const path of whiteoutPlaces([...absent, ...opened])) {
    const place = plain.includes(view.ruleAt(dirname(path))?.path ?? "") ? undefined : placeOf(path);
    if (place && !entryAt(place)) linkSync(device, pathBytes(place));
  }
  for (const path of split.flatMap(pathsIn).filter((it) => view.ruleAt(it)?.path === dirname(it))) {
    const [entry, place = ""] = [entryAt(path), placeOf(path)];
    if (!entryAt(place) && (entry?.isFile() || entry?.isSymbolicLink()))
      cpSync(path, place, { verbatimSymlinks: true });
  }
  const upperPaths = Object.fromEntries([...uppers].map(([at, { path }]) => [at, path]));
  const seeds = showChanges(store, run, pending, { view, uppers: upperPaths, whiteout: device });
  if (role === "command") {
    const home = realpathSync(host.home);
    const caches = cacheFolders(home, env).map((path) => resolveAhead(path).real);
    run.open({
      version: 1,
      home,
      uppers: upperPaths,
      rules: view.rules,
      seeds,
      skipped: [...caches, ...Object.values(layout.realFolders)],
      agent: layout.guard?.agent?.places,
      tar: orUndefined(() => find("tar")),
    });
  }
  return { folder, toMount, view, sources, uppers: upperPaths };
}
