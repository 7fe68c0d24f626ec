// The mounts that carry out the view's rules. Nothing here decides what is shown.
import { mkdtempSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { UserError } from "../../base/errors";
import type { ChildEnv } from "../../policy/env-builder";
import { entryAt, statOf } from "../../system/files";
import { pathBytes } from "../../system/path-bytes";
import type { Rule, View } from "./view/view";

/** bubblewrap takes 9,000 arguments. */
const MOST_MOUNTS = 2500;

export interface Mount {
  readonly kind: "write" | "read" | "link" | "scratch" | "empty" | "locked";
  readonly path: string;
  /** What is mounted there, or what a link says. Empty for a new folder. */
  readonly source: string;
  readonly editable?: Rule["editable"];
}

export interface OverlayMounting {
  /** Holds a folder for each overlay, with `lower`, `upper`, `work` and `view` in it. */
  readonly folder: string;
  /** The names of those that must be mounted. */
  readonly toMount: readonly string[];
}

export function tooManyMounts(view: View): UserError | undefined {
  const paths = view.rules.filter((rule) => view.needsMount(rule)).map(({ path }) => path);
  if (paths.length <= MOST_MOUNTS) return undefined;
  const counts = new Map<string, number>();
  for (const path of paths) counts.set(basename(path), (counts.get(basename(path)) ?? 0) + 1);
  const [commonest] = [...counts].sort((a, b) => b[1] - a[1])[0] ?? [];
  const example = paths.findLast((path) => basename(path) === commonest);
  return new UserError(
    `there are too many paths to protect here: over ${MOST_MOUNTS} mounts, for paths such as ${example}.`,
    "Put the folder that holds them under sandbox.hide.",
  );
}

/** Writes a rule's copy to `file`, with the real file's mode. False if it has no content. */
export function writeCopy({ path, content }: Rule, file: string, env: ChildEnv): boolean {
  const bytes = content?.(env);
  if (bytes !== undefined) writeFileSync(pathBytes(file), bytes, { mode: (statOf(path)?.mode ?? 0o600) & 0o777 });
  return bytes !== undefined;
}

/**
 * `overlays` gives what to mount for each `overlay` rule, and for a `scratch` folder that lasts.
 * The files that stand in for others are made in `parent`.
 */
export function mountsFor(view: View, env: ChildEnv, parent: string, overlays: ReadonlyMap<string, string>): Mount[] {
  const folder = mkdtempSync(join(parent, "copies-"));

  function cover({ path, refuses }: Rule, index: number): Mount[] {
    const above = view.ruleAt(dirname(path));
    const isElsewhere = above?.action === "write" && above.source !== undefined;
    const entry = entryAt(isElsewhere ? above.source + path.slice(above.path.length) : path);
    // bubblewrap would make the missing entry in a folder of the user's.
    if (isElsewhere && !entry) return [];
    if (entry?.isDirectory() !== false) return [{ kind: refuses === "entry" ? "locked" : "empty", path, source: "" }];
    // Each has a file of its own, since a live mount on that file shows wherever the file does.
    const source = join(folder, String(index));
    writeFileSync(source, "");
    return [{ kind: "read", path, source }];
  }

  function mountFor(rule: Rule, index: number): Mount[] {
    const { path, action, source = path, editable } = rule;
    if (action === "hide") return cover(rule, index);
    if (action === "overlay" || (action === "scratch" && overlays.has(path)))
      return [{ kind: "write", path, source: overlays.get(path) ?? "" }];
    if (action === "scratch") return [{ kind: action, path, source: "" }];
    if (action === "pin") return [{ kind: "write", path, source }];
    if (action === "redact" || action === "copy") {
      const copy = join(folder, String(index));
      return writeCopy(rule, copy, env) ? [{ kind: "read", path, source: copy, editable }] : cover(rule, index);
    }
    return [{ kind: action, path, source }];
  }

  return view.rules.filter((rule) => view.needsMount(rule)).flatMap(mountFor);
}
