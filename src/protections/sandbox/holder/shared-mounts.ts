// Gives the sandbox all its mounts from the holder's shared folder. The kernel then repeats inside the sandbox whatever
// is mounted there later.
import { closeSync, fstatSync, mkdirSync, readlinkSync, realpathSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { errorCode, UserError } from "../../../base/errors";
import { isUnder, isUnderAny, pathAndFoldersAbove } from "../../../base/paths";
import { entryAt, realPathOf } from "../../../system/files";
import { pathBytes } from "../../../system/path-bytes";
import type { LiveMounts } from "../live-mounts";
import type { Mount, OverlayMounting } from "../mounts";
import { mountPointsOf } from "../system-paths";
import type { Holder } from "./holder";
import { type MadeEntry, type Making, openPath, removeMade } from "./open-path";

interface Bound {
  /** Where in the holder it is mounted, once for each mount. */
  readonly places: string[];
  readonly made: MadeEntry[];
}

/** A tree of mounts that has been put over a path. */
interface Replacement {
  readonly path: string;
  readonly added: readonly Mount[];
  readonly places: readonly string[];
  /** Descriptors of what it is mounted on. They stay right if the agent renames a folder above. */
  readonly targets: readonly number[];
  /** The mounts that it hides. */
  readonly hidden: readonly Mount[];
  readonly made: MadeEntry[];
}

const FIRST_DESCRIPTOR = "/proc/self/fd/3";
const BOTH_DESCRIPTORS = [FIRST_DESCRIPTOR, "/proc/self/fd/4"];

const MOST_LEFT_TO_BUBBLEWRAP = 100;

const fstabWord = (path: string): string =>
  [...Buffer.from(pathBytes(path))].map((byte) => `\\${byte.toString(8).padStart(3, "0")}`).join("");

function deepestAbove<T extends { path: string }>(items: readonly T[], path: string): T | undefined {
  const above = items.filter((item) => item.path !== path && isUnder(item.path, path));
  return above.sort((a, b) => a.path.length - b.path.length).at(-1);
}

function release({ targets, made }: Pick<Replacement, "targets" | "made">): void {
  for (const target of targets) closeSync(target);
  removeMade(made);
}

const placeIn = (above: Mount, path: string): string => join(above.source, path.slice(above.path.length));

export class SharedMounts implements LiveMounts {
  #mounts: Mount[];
  readonly #bound = new Map<string, Bound>();
  readonly #replacements: Replacement[] = [];
  #queue: Promise<unknown> = Promise.resolve();
  #stagedCount = 0;
  #state: "preparing" | "running" | "closed" = "preparing";

  constructor(
    readonly holder: Holder,
    mounts: readonly Mount[],
    /** Its name may hold a link of the user's. */
    readonly launchFolder: string,
  ) {
    const root: Mount = { kind: "empty", path: "/", source: "" };
    this.#mounts = [root, ...mounts].map((mount, index) => ({ ...mount, source: this.#share(mount, index) }));
  }

  #share({ kind, source }: Mount, index: number): string {
    const { root, shared } = this.holder;
    if (kind === "link") return source;
    if (source !== "") return join(shared, "host", realPathOf(source) ?? source);
    const folder = join(shared, String(index));
    mkdirSync(root + folder, { mode: kind === "locked" ? 0 : 0o755 });
    return folder;
  }

  /** False if the kernel refuses one. */
  async mountOverlays({ folder, toMount }: OverlayMounting): Promise<boolean> {
    const mountOne = async (name: string): Promise<string | undefined> => {
      const own = realpathSync(join(folder, name));
      // A descriptor keeps commas and colons in the user's paths out of the options.
      const parts = ["lower", "upper", "work"].map((part) => `${part}dir=${FIRST_DESCRIPTOR}/${part}`);
      // `volatile` spares a flush of the whole disk at exit.
      const options = [...parts, "userxattr", "volatile"].join(",");
      const args = ["-t", "overlay", "-o", options, "overlay", join(this.holder.shared, "host", own, "view")];
      return this.#withOpen(own, undefined, (fd) => this.holder.run("mount", args, [fd]));
    };
    return (await Promise.all(toMount.map(mountOne))).every((complaint) => complaint === undefined);
  }

  /** The mounts for bubblewrap to make. */
  async start(): Promise<readonly Mount[]> {
    await this.#queue;
    await this.#mountFilesAtOnce();
    this.#state = "running";
    return this.#mounts;
  }

  /** bubblewrap reads the table of mounts again for each one that it makes, so its time is quadratic. mount's is not. */
  async #mountFilesAtOnce(): Promise<void> {
    if (this.#mounts.length <= MOST_LEFT_TO_BUBBLEWRAP) return;
    const { root, staging } = this.holder;
    const isFile = (path: string): boolean => entryAt(root + path)?.isFile() === true;
    const files = new Set(this.#mounts.filter(({ kind, source }) => kind !== "link" && isFile(source)));
    const others = this.#mounts.filter((mount) => !files.has(mount) && mount.kind !== "link");
    const folders = new Map(others.map((mount) => [mount.path, mount]));
    const lines: string[] = [];
    for (const file of files) {
      const above = pathAndFoldersAbove(file.path).flatMap((path) => folders.get(path) ?? [])[0];
      const place = above && join(above.source, file.path.slice(above.path.length));
      // bubblewrap makes all that is in a read-only folder read-only.
      if (place && isFile(place) && (above.kind === "write" || file.kind === "read"))
        lines.push(
          `${fstabWord(file.source)} ${fstabWord(place)} none bind,nosuid,nodev${file.kind === "read" ? ",ro" : ""}\n`,
        );
      else files.delete(file);
    }
    writeFileSync(`${root}${staging}/fstab`, lines.join(""));
    if (lines.length > 0) await this.#mount(["--all", "--fstab", `${staging}/fstab`]);
    this.#mounts = this.#mounts.filter((mount) => !files.has(mount));
  }

  async close(): Promise<void> {
    this.#state = "closed";
    await this.#queue;
    for (const replacement of this.#replacements.splice(0).reverse()) release(replacement);
    for (const { made } of [...this.#bound.values()].reverse()) removeMade(made);
  }

  #inTurn(failure: string, work: () => Promise<void>): Promise<void> {
    const done = this.#queue
      .then(() => (this.#state === "closed" ? undefined : work()))
      .catch((error: unknown) => {
        const cause = error instanceof UserError ? error.message : errorCode(error);
        throw new UserError(`${failure} (${cause}).`, "Start the agent again.");
      });
    this.#queue = done.catch(() => {});
    return done;
  }

  async #withOpen<T>(path: string, making: Making | undefined, use: (fd: number) => Promise<T>): Promise<T> {
    const fd = openPath(this.holder.root, path, making);
    try {
      return await use(fd);
    } finally {
      closeSync(fd);
    }
  }

  async #mount(args: readonly string[], descriptors: readonly number[] = []): Promise<void> {
    const complaint = await this.holder.run("mount", args, descriptors);
    if (complaint !== undefined) throw new UserError(complaint, "");
  }

  /** The places in the holder that the sandbox shows at `path`. The last is the one on top. */
  #placesOf(path: string): string[] {
    const live = [...this.#bound].flatMap(([at, { places }]) => places.map((source) => ({ path: at, source })));
    const liveAbove = deepestAbove(live, path);
    const mounts = this.#mounts.filter(({ kind }) => kind !== "link");
    const above = liveAbove ?? deepestAbove(mounts, path);
    if (!above || (above.path === "/" && isUnderAny(["/proc", "/dev"], path)))
      throw new UserError("the sandbox has its own", "");
    // A mount of bubblewrap's at the path stays on top of one in its folder, unless a rename outside has dropped it.
    const own = liveAbove ? [] : mounts.filter((mount) => mount.path === path).map(({ source }) => source);
    return [...new Set([join(above.source, path.slice(above.path.length)), ...own])];
  }

  /** A mount reaches the sandbox with the flags that it had at first, so they are set at a place that is not shared. */
  async #stage(source: string, fd: number, isReadOnly: boolean): Promise<string> {
    const { pid, root, staging } = this.holder;
    const place = join(staging, String(this.#stagedCount++));
    const entry = fstatSync(fd);
    // bubblewrap sets nosuid and nodev on all that is mounted before it starts.
    if (this.#state === "preparing" && !isReadOnly && !entry.isSymbolicLink()) return source;
    if (entry.isSymbolicLink()) {
      mkdirSync(root + place);
      symlinkSync(readlinkSync(pathBytes(root + source), "buffer"), `${root}${place}/link`);
      // With other flags, a bubblewrap inside would try to remount the link, and die.
      await this.#mount(["--bind", "-o", "ro,nosuid,nodev", place, place]);
      return join(place, "link");
    }
    const making: Making = { isFolder: entry.isDirectory(), made: [] };
    await this.#withOpen(place, making, (target) => this.#mount(["--rbind", ...BOTH_DESCRIPTORS], [fd, target]));
    for (const { folder } of making.made) closeSync(folder);
    const flags = `remount,bind,nosuid,nodev${isReadOnly ? ",ro" : ""}`;
    const points = entry.isDirectory() ? mountPointsOf(pid) : [place];
    for (const point of points.filter((it) => isUnder(place, it))) await this.#mount(["-o", flags, point]);
    return place;
  }

  bind(named: string, path: string, { isReadOnly }: { readonly isReadOnly: boolean }): Promise<void> {
    return this.#inTurn(`cannot change what the agent sees at ${path}`, async () => {
      const { launchFolder } = this;
      const source = isUnder(launchFolder, named)
        ? realpathSync(launchFolder) + named.slice(launchFolder.length)
        : named;
      const staged = await this.#withOpen(source, undefined, (fd) => this.#stage(source, fd, isReadOnly));
      const places = this.#placesOf(path).slice(0, this.#state === "preparing" ? 1 : undefined);
      const bound = this.#bound.get(path) ?? { places: [], made: [] };
      this.#bound.set(path, bound);
      await this.#withOpen(staged, undefined, async (from) => {
        const making = { isFolder: fstatSync(from).isDirectory(), made: bound.made };
        for (const place of places) {
          await this.#withOpen(place, making, (to) => this.#mount(["--rbind", ...BOTH_DESCRIPTORS], [from, to]));
          bound.places.push(place);
        }
      });
      if (this.#state === "preparing") this.#mounts = this.#mounts.filter((mount) => !isUnder(path, mount.path));
    });
  }

  /** Mounts `source` again at a new place. Mounts that are made on a shared `source` later appear there too. */
  async #bindAgain(source: string, parent: string, propagation: readonly string[] = []): Promise<string> {
    const place = join(parent, `again-${this.#stagedCount++}`);
    await this.#withOpen(source, undefined, async (fd) => {
      if (fstatSync(fd).isDirectory()) mkdirSync(this.holder.root + place);
      else writeFileSync(this.holder.root + place, "");
      await this.#mount(["--rbind", ...propagation, FIRST_DESCRIPTOR, place], [fd]);
    });
    return place;
  }

  /** Gives each new mount a source in the shared folder, as bubblewrap's have. */
  async #shareLater(mount: Mount, emptyFolders: string): Promise<Mount> {
    const { root, shared } = this.holder;
    if (mount.kind === "link") return mount;
    if (mount.source === mount.path) return { ...mount, source: await this.#bindAgain(mount.path, shared) };
    if (mount.source !== "") return { ...mount, source: this.#share(mount, 0) };
    const source = join(emptyFolders, String(this.#stagedCount++));
    mkdirSync(root + source, { mode: mount.kind === "locked" ? 0 : 0o755 });
    return { ...mount, source };
  }

  /** Does what bubblewrap does at the start, at a place that the sandbox does not see. Gives that place. */
  async #assemble(top: Mount, inside: readonly Mount[], made: MadeEntry[]): Promise<string> {
    const { root, staging, shared, pid } = this.holder;
    const staged = new Map<string, string>();
    const stage = async (source: string, isReadOnly: boolean): Promise<string> => {
      const key = `${isReadOnly} ${source}`;
      const known = staged.get(key);
      if (known) return known;
      const place = await this.#bindAgain(source, staging, ["--make-rslave"]);
      const points = isReadOnly ? mountPointsOf(pid).filter((it) => isUnder(place, it)) : [];
      for (const point of new Set(points)) await this.#mount(["-o", "remount,bind,nosuid,nodev,ro", point]);
      staged.set(key, place);
      return place;
    };
    const copies = join(shared, "host", realpathSync(this.launchFolder), "copies-");
    // The many covers lie in a few folders, and a bind takes its flags from its folder's mount.
    const stageMount = async ({ kind, source }: Mount): Promise<string> => {
      const isReadOnly = kind !== "write" && kind !== "scratch";
      const isCover = source.startsWith(copies) || source.startsWith(join(shared, "empty-"));
      return isCover ? join(await stage(dirname(source), isReadOnly), basename(source)) : stage(source, isReadOnly);
    };
    const ofTop = await stageMount(top);
    const tree = dirname(ofTop) === staging ? ofTop : await this.#bindAgain(ofTop, staging);
    const done = [top];
    for (const mount of inside) {
      const above = deepestAbove(done, mount.path) ?? top;
      const place = placeIn(above, mount.path);
      if (mount.kind === "link") {
        if (above.kind !== "empty") continue;
        closeSync(openPath(root, dirname(place), { isFolder: true, made }));
        symlinkSync(mount.source, pathBytes(root + place));
        continue;
      }
      if (above.kind === "read" && !entryAt(root + place)) continue;
      await this.#withOpen(await stageMount(mount), undefined, async (from) => {
        closeSync(openPath(root, place, { isFolder: fstatSync(from).isDirectory(), made }));
        const inTree = placeIn({ ...top, source: tree }, mount.path);
        await this.#withOpen(inTree, undefined, (to) => this.#mount(["--rbind", ...BOTH_DESCRIPTORS], [from, to]));
      });
      done.push(mount);
    }
    return tree;
  }

  /**
   * Puts `mounts`, of which the first is at `path`, over all that is there but the `kept` paths. They arrive in one
   * step, so nothing is visible before its covers are, and the kernel lets no one in the sandbox take them apart.
   */
  replace(path: string, mounts: readonly Mount[], kept: readonly string[]): Promise<void> {
    return this.#inTurn(`cannot change what the agent sees at ${path}`, async () => {
      const { root, shared } = this.holder;
      const earlier = this.#replacements.findLast(
        (it) => it.path === path && it.added.some((mount) => mount.path === path && this.#mounts.includes(mount)),
      );
      const places = earlier?.places ?? this.#placesOf(path);
      const emptyFolders = join(shared, `empty-${this.#stagedCount++}`);
      mkdirSync(root + emptyFolders);
      const added: Mount[] = [];
      for (const mount of mounts) added.push(await this.#shareLater(mount, emptyFolders));
      const [top, ...inside] = added;
      if (!top) return;
      for (const [index, mount] of this.#mounts.entries()) {
        if (!isUnderAny(kept, mount.path)) continue;
        // Its source must stay within reach, for the covers that are added later.
        const isBuried = mount.kind !== "link" && isUnderAny(places, mount.source);
        const same = isBuried ? { ...mount, source: await this.#bindAgain(mount.source, shared) } : mount;
        this.#mounts[index] = same;
        inside.push(same);
      }
      inside.sort((a, b) => a.path.length - b.path.length);
      const hidden = this.#mounts.filter((mount) => isUnder(path, mount.path) && !isUnderAny(kept, mount.path));
      const targets: number[] = [];
      const made: MadeEntry[] = [];
      // Also after a failure, what has been mounted or made must be found again.
      this.#replacements.push({ path, added, places, targets, hidden, made });
      await this.#withOpen(await this.#assemble(top, inside, made), undefined, async (from) => {
        const isFolder = fstatSync(from).isDirectory();
        for (const [index, place] of places.entries()) {
          const same = isFolder ? earlier?.targets[index] : undefined;
          const to = same ? openPath(`/proc/self/fd/${same}`, "") : openPath(root, place, { isFolder, made });
          await this.#mount(["--rbind", ...BOTH_DESCRIPTORS], [from, to]).catch((error: unknown) => {
            closeSync(to);
            throw error;
          });
          targets.push(to);
        }
      });
      this.#mounts = [...this.#mounts.filter((mount) => !hidden.includes(mount)), ...added];
    });
  }

  /** Takes back every `replace` at `path`. Files that the command has open stay open. */
  restore(path: string): Promise<void> {
    return this.#inTurn(`cannot take ${path} back from the agent`, async () => {
      for (const replacement of this.#replacements.filter((it) => it.path === path).reverse()) {
        const { targets, hidden, added } = replacement;
        for (const target of targets.toReversed()) {
          const complaint = await this.holder.run("umount", ["--lazy", FIRST_DESCRIPTOR], [target]);
          if (complaint !== undefined) throw new UserError(complaint, "");
        }
        this.#replacements.splice(this.#replacements.indexOf(replacement), 1);
        release(replacement);
        this.#mounts = [...new Set([...this.#mounts.filter((mount) => !added.includes(mount)), ...hidden])];
      }
    });
  }

  unbind(path: string): Promise<void> {
    return this.#inTurn(`cannot take ${path} back from the agent`, async () => {
      const { places = [], made = [] } = this.#bound.get(path) ?? {};
      for (const place of places.toReversed()) {
        // It fails where a rename outside has dropped the mount already.
        const unmount = (fd: number): Promise<unknown> => this.holder.run("umount", ["--lazy", FIRST_DESCRIPTOR], [fd]);
        await this.#withOpen(place, undefined, unmount);
      }
      const gone = [...this.#bound].filter(([at]) => isUnder(path, at) && places.length + made.length > 0);
      for (const [at, bound] of gone.reverse()) {
        removeMade(bound.made);
        this.#bound.delete(at);
      }
    });
  }
}
