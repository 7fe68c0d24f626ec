// Prepares the folders that the overlays are made of. In an upper folder, a file covers the real one, and a
// whiteout (a character device 0/0) makes the real entry absent.
import { cpSync, linkSync, mkdirSync, mkdtempSync, statfsSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { UserError } from "../../../base/errors";
import { memoized } from "../../../base/memoized";
import { emptyEnv } from "../../../policy/env-builder";
import { listFolder, statOf, tryReadText } from "../../../system/files";
import { query } from "../../../system/helper";
import { removeTree } from "../../../system/remove";
import type { LaunchContext } from "../../launch-context";
import { entryAt } from "../links";
import { isUnder, type Mount, mountAt, pathAndFoldersAbove } from "../mounts";
import type { Copy, HomeView } from "./home-view";
import type { Guard } from "./survey";

export interface Overlays {
  /** Holds a numbered folder for each overlay, with `lower`, `upper`, `work` and `view` in it. */
  readonly folder: string;
  /** The numbers of those that must be mounted. */
  readonly toMount: readonly string[];
  /** The sandbox's mounts, each with the path that it is bound from. */
  readonly mounts: readonly Mount[];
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

/** The kernel refuses an overlay on a folder with a mount below it. Such a folder is split: its entries get their own. */
function splitAroundMounts(view: HomeView, mounts: readonly Mount[]): Map<string, { isSplit: boolean }> {
  const points = mountPoints();
  const folders = new Set(view.roots);
  const parts = new Map<string, { isSplit: boolean }>();
  for (const folder of folders) {
    const isSplit = points.some((point) => point !== folder && isUnder(folder, point));
    parts.set(folder, { isSplit });
    for (const path of isSplit ? listFolder(folder).map((name) => join(folder, name)) : []) {
      const isNeeded =
        mountAt(mounts, path)?.kind === "overlay" ||
        mounts.some((it) => it.kind === "overlay" && isUnder(path, it.path));
      if (isNeeded && view.isShown(path) && entryAt(path)?.isDirectory()) folders.add(path);
    }
  }
  return parts;
}

/**
 * The launch writes in these although they are hidden, mostly since a folder above was missing at the survey. A
 * whiteout cannot hold anything, so each gets an empty folder of its own, in which nothing of the real one shows.
 */
function hiddenFoldersInUse({ view, agentHome }: Guard): string[] {
  const signIn = agentHome.agent?.signIn?.path;
  const copies = [...view.copies.keys()].filter(view.isBelowMissing);
  const folders = new Set([...(signIn ? [signIn] : []), ...copies].map((path) => dirname(path)));
  return [...folders].filter((folder) => view.rootOf(folder) !== undefined && !view.isShown(folder));
}

function writeCopy(path: string, { content, mode }: Copy): void {
  writeFileSync(path, content, { mode });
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
    mkdirSync(this.#placeOf(real), { recursive: true, mode: (statOf(real)?.mode ?? 0) | 0o700 });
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

function fillUppers(
  view: HomeView,
  uppers: ReadonlyMap<string, UpperFolder>,
  split: readonly string[],
  whiteout: string,
): void {
  const upperFor = memoized((folder) =>
    view.isShown(folder) ? uppers.get(pathAndFoldersAbove(folder).find((it) => uppers.has(it)) ?? "") : undefined,
  );
  const upperOf = (path: string): UpperFolder | undefined => upperFor(dirname(path));
  for (const [path, copy] of view.copies) {
    const upper = view.isBelowMissing(path) ? uppers.get(dirname(path)) : view.isShown(path) && upperOf(path);
    if (upper) writeCopy(upper.prepare(path), copy);
  }
  for (const path of whiteoutPlaces([...view.secret, ...view.leftOut].filter(upperOf))) {
    const place = !split.includes(dirname(path)) && upperOf(path)?.prepare(path);
    if (place && !entryAt(place)) linkSync(whiteout, place);
  }
  for (const path of split.flatMap((folder) => listFolder(folder).map((name) => join(folder, name)))) {
    const upper = view.isShown(path) && !view.copies.has(path) && upperOf(path);
    const entry = entryAt(path);
    if (upper && (entry?.isFile() || entry?.isSymbolicLink()))
      cpSync(path, upper.prepare(path), { verbatimSymlinks: true });
  }
}

/** Each call gives fresh overlays, since two may not share an upper folder. */
export async function prepareOverlays(
  guard: Guard,
  mounts: readonly Mount[],
  mknod: string,
  launch: LaunchContext,
): Promise<Overlays> {
  const { view, mountedCopies } = guard;
  const folder = makeFolder(launch);
  const whiteout = makeWhiteout(folder, mknod);
  const parts = splitAroundMounts(view, mounts);
  const split = [...parts.keys()].filter((path) => parts.get(path)?.isSplit);
  // Like a split folder, it is a plain folder and needs no overlay.
  for (const path of hiddenFoldersInUse(guard)) parts.set(path, { isSplit: true });
  const uppers = new Map<string, UpperFolder>();
  const sources = new Map<string, string>();
  const toMount: string[] = [];
  for (const [lower, { isSplit }] of parts) {
    const own = join(folder, String(uppers.size));
    if (!isSplit) toMount.push(String(uppers.size));
    uppers.set(lower, new UpperFolder(lower, join(own, "upper")));
    sources.set(lower, join(own, isSplit ? "upper" : "view"));
    for (const name of ["work", "view"]) mkdirSync(join(own, name));
    // A link keeps commas and colons in the user's paths out of the mount's options.
    symlinkSync(lower, join(own, "lower"));
  }
  fillUppers(view, uppers, split, await whiteout);

  function withSource(mount: Mount, index: number): Mount {
    const copy = mount.kind === "copy" && mountedCopies.get(mount.path);
    if (copy) {
      const target = join(folder, `copy-${index}`);
      writeCopy(target, copy);
      return { ...mount, target };
    }
    const root = mount.kind === "overlay" && pathAndFoldersAbove(mount.path).find((it) => sources.has(it));
    return root ? { ...mount, target: join(sources.get(root) ?? "", relative(root, mount.path)) } : mount;
  }
  const addedParts = [...parts.keys()].filter(
    (path) => !view.roots.has(path) && mountAt(mounts, path)?.kind === "overlay",
  );
  return {
    folder,
    toMount,
    mounts: [...mounts, ...addedParts.map((path): Mount => ({ kind: "overlay", path }))].map(withSource),
    uppers: Object.fromEntries([...uppers].map(([lower, { path }]) => [lower, path])),
  };
}
