// Carries the edits of writable copies to the real files while the command runs, and at its end.
import { watch } from "node:fs";
import { basename, dirname } from "node:path";
import { orUndefined, UserError } from "../../../base/errors";
import { expandPath, tilde } from "../../../base/host";
import { shellWord } from "../../../base/quote";
import { listOf } from "../../../base/text";
import { entryAt, MIB, tryReadText } from "../../../system/files";
import { warn } from "../../../system/messages";
import { pathBytes, pathFromBytes } from "../../../system/path-bytes";
import { pathIn, walk } from "../../../system/walk";
import type { LaunchContext } from "../../launch-context";
import type { Layout } from "../layout";
import { realPaths } from "../links";
import type { Mount } from "../mounts";
import { EditableCopy } from "./editable-copy";
import { hasPlaceholder } from "./withheld";

/** A save is several writes. */
const SETTLE_MS = 50;
const MOST_PATHS_LISTED = 8;
const NOT_SEARCHED = /^(\.git|node_modules|site-packages|__pycache__)$/;

/** Gives the function that stops it. Where the system has no watches left, the merge at exit remains. */
function syncOnChange(copy: EditableCopy): () => void {
  let timer: NodeJS.Timeout | undefined;
  function schedule(): void {
    clearTimeout(timer);
    timer = setTimeout(() => copy.sync(), SETTLE_MS);
  }
  const { path } = copy.file;
  // The real file's folder is watched, since a rename puts another file in its place.
  const realChanged = (_: string, name: Buffer | null): void => {
    if (name && pathFromBytes(name) === basename(path)) schedule();
  };
  const watchers = [
    orUndefined(() => watch(pathBytes(copy.file.copy), schedule).on("error", schedule)),
    orUndefined(() => watch(pathBytes(dirname(path)), { encoding: "buffer" }, realChanged).on("error", schedule)),
  ];
  return () => {
    clearTimeout(timer);
    for (const watcher of watchers) watcher?.close();
  };
}

function filesWithPlaceholders({ roots, view }: Layout, { facts }: LaunchContext, since: number): string[] {
  const named = realPaths(facts.profile.traits.paths.write.map((path) => expandPath(facts.host, path, facts.root)));
  const found = new Set<string>();
  for (const root of [...roots, ...named]) {
    walk(root, (entry, folder) => {
      const path = pathIn(folder, entry.name);
      const isChanged = entry.isFile() && (entryAt(path)?.ctimeMs ?? 0) >= since;
      if (isChanged && view.canWrite(path) && hasPlaceholder(tryReadText(path, MIB) ?? "")) found.add(path);
      return entry.isDirectory() && !NOT_SEARCHED.test(entry.name) && view.canWrite(path);
    });
  }
  return [...found];
}

export interface Edits {
  /** Adds a copy that was mounted later. */
  add(mount: Mount): void;
  has(path: string): boolean;
  /** Ends the copies whose paths have been mounted over, and adds those among the new mounts. */
  replace(isReplaced: (path: string) => boolean, mounts: readonly Mount[]): void;
  /** Makes each copy again, with the secrets of these keys alone. */
  keep(names: readonly string[]): void;
}

export function applyEdits(layout: Layout, mounts: readonly Mount[], launch: LaunchContext): Edits {
  const { host, places } = launch.facts;
  const copies: EditableCopy[] = [];
  const stops = new Map<EditableCopy, () => void>();
  function nameBackups(copy: EditableCopy): void {
    const { path } = copy.file;
    for (const backup of copy.backups())
      warn(
        `a write to ${tilde(host, path)} was cut short. Compare it with its backup, then remove that: diff ${shellWord(backup)} ${shellWord(path)}`,
      );
  }
  function add({ path, source, editable }: Mount): void {
    if (!editable) return;
    const again = copies.some(({ file }) => file.path === path) ? `-${copies.length}` : "";
    const copy = new EditableCopy({ ...editable, path, copy: source }, places.state, `${launch.id}${again}`);
    copies.push(copy);
    nameBackups(copy);
    stops.set(copy, syncOnChange(copy));
  }
  mounts.forEach(add);
  launch.supervisor.defer(() => {
    if (copies.length === 0) return;
    // By the file system's clock, which lags behind the process's.
    const startedAt = entryAt(copies[0]?.file.copy ?? "")?.birthtimeMs ?? 0;
    for (const stop of stops.values()) stop();
    for (const copy of copies) {
      const reports = copy.finish();
      for (const report of reports) warn(`${tilde(host, copy.file.path)}: ${report}`);
      if (reports.length > 0) nameBackups(copy);
    }
    const copied = filesWithPlaceholders(layout, launch, startedAt).map((path) => tilde(host, path));
    if (copied.length === 0) return;
    warn(`placeholders, not your secrets, were copied into ${listOf(copied, MOST_PATHS_LISTED)}. Fill in the values.`);
  });
  return {
    add,
    has: (path) => [...stops.keys()].some(({ file }) => file.path === path),
    replace(isReplaced, added) {
      for (const [copy, stop] of stops) {
        if (!isReplaced(copy.file.path)) continue;
        stop();
        stops.delete(copy);
        copy.sync(true);
      }
      added.forEach(add);
    },
    keep(names) {
      const failed = [...stops.keys()].filter((copy) => !copy.keep(names)).map(({ file }) => tilde(host, file.path));
      if (failed.length > 0) throw new UserError(`${listOf(failed, MOST_PATHS_LISTED)} cannot be copied again.`, "");
    },
  };
}
