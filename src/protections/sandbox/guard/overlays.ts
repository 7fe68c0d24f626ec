// Prepares the folders that the overlays are made of. In an upper folder, a file covers the real one, and a
// whiteout (a character device 0/0) makes the real entry absent.
import { cpSync, linkSync, mkdirSync, mkdtempSync, statfsSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { UserError } from "../../../base/errors";
import { memoized } from "../../../base/memoized";
import { isUnder, pathAndFoldersAbove } from "../../../base/paths";
import { type ChildEnv, emptyEnv } from "../../../policy/env-builder";
import { entryAt, listFolder, statOf, tryReadText } from "../../../system/files";
import { query } from "../../../system/helper";
import { pathBytes } from "../../../system/path-bytes";
import { removeTree } from "../../../system/remove";
import type { LaunchContext } from "../../launch-context";
import { writeCopy } from "../mounts";
import { type Rule, View } from "../view/view";

export interface Overlays {
  /** Holds a numbered folder for each overlay, with `lower`, `upper`, `work` and `view` in it. */
  readonly folder: string;
  /** The numbers of those that must be mounted. */
  readonly toMount: readonly string[];
  /** The same view, in which a folder may have been split into several overlays. */
  readonly view: View;
  /** What to mount at each overlaid folder. */
  readonly sources: ReadonlyMap<string, string>;
  /** Where what is written below each overlaid folder goes. */
  readonly uppers: Readonly<Record<string, string>>;
}

/** The file systems that can hold an upper folder, by statfs(2): ext4, XFS, Btrfs, tmpfs, F2FS, ZFS and bcachefs. */
const CAN_BE_UPPER = [0xef53, 0x58465342, 0x9123683e, 0x01021994, 0xf2f52010, 0x2fc12fc1, 0xca451a4e];

function makeFolder(launch: LaunchContext): string {
  const canBeUpper = (path: string): boolean =>
    statOf(path) !== undefined && CAN_BE_UPPER.includes(statfsSync(path).type >>> 0);
  const parent = [launch.folder(), "/var/tmp", "/tmp", "/dev/shm"].find(canBeUpper);
  if (!parent)
    throw new UserError(
      "the guard found no file system that can hold an overlay's writes.",
      "Set XDG_CACHE_HOME to a local disk, or use --mask.",
    );
  const folder = mkdtempSync(join(parent, "envgate-overlay-"));
  launch.supervisor.defer(() => removeTree(folder));
  return folder;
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

/** Each call gives fresh overlays, since two may not share an upper folder. */
export async function prepareOverlays(
  planned: View,
  env: ChildEnv,
  mknod: string,
  launch: LaunchContext,
): Promise<Overlays> {
  const folder = makeFolder(launch);
  const whiteout = makeWhiteout(folder, mknod);
  const view = new View(planned.rules);
  const split = splitAroundMounts(view);
  const overlays = view.rules.filter(({ action }) => action === "overlay");
  // These are plain folders, in which only what is put there shows.
  const plain = [...split, ...overlays.filter(({ isMissing }) => isMissing).map(({ path }) => path)];
  const uppers = new Map<string, UpperFolder>();
  const sources = new Map<string, string>();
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
  for (const path of whiteoutPlaces(absent)) {
    const place = plain.includes(dirname(path)) ? undefined : placeOf(path);
    if (place && !entryAt(place)) linkSync(device, pathBytes(place));
  }
  for (const path of split.flatMap(pathsIn).filter((it) => view.ruleAt(it)?.path === dirname(it))) {
    const [entry, place = ""] = [entryAt(path), placeOf(path)];
    if (!entryAt(place) && (entry?.isFile() || entry?.isSymbolicLink()))
      cpSync(path, place, { verbatimSymlinks: true });
  }
  return {
    folder,
    toMount,
    view,
    sources,
    uppers: Object.fromEntries([...uppers].map(([at, { path }]) => [at, path])),
  };
}
