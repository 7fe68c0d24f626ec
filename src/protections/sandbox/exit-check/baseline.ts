// What the watched files were when the launch began.

import { lstatSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { isDotenvName } from "../../../policy/detect/dotenv-names";
import { redact } from "../../../policy/detect/redact";
import { entryAt, MIB, tryReadBytes } from "../../../system/files";
import { sha256 } from "../../../system/hash";
import { pathBytes } from "../../../system/path-bytes";
import { walk } from "../../../system/walk";
import type { Layout } from "../layout";
import type { Role, WatchedPaths } from "../project/watched-paths";
import { type Rule, View } from "../view/view";

const LARGEST_FILE = 8 * MIB;

/** A folder at any other watched path, such as a `.git` that used to be a file, is not watched as a whole. */
const FOLDER_ROLES: readonly Role[] = ["git-hook", "settings", "reported"];

export interface FileState {
  /** Equal for two states that are the same. */
  readonly signature: string;
  readonly mode: number;
  readonly isLink: boolean;
  /** The file's bytes as Latin-1, or what the link says. Undefined if they could not be read or kept. */
  readonly content: string | undefined;
  /** The content has its secrets replaced, so it cannot be put back. */
  readonly isRedacted?: boolean;
}

export interface Baseline extends Pick<Layout, "roots" | "project"> {
  readonly rules: readonly Rule[];
  readonly version: 1;
  readonly startedAt: number;
  readonly stateFolder: string;
  readonly files: Record<string, FileState>;
  /** The identity of each path that a mount keeps from being written. While it stays the same, only the user can write there. */
  readonly readOnly: Record<string, string>;
}

/** Undefined for a folder, or where there is nothing. */
export function stateOf(path: string): FileState | undefined {
  const entry = entryAt(path);
  if (!entry || entry.isDirectory()) return undefined;
  const isLink = entry.isSymbolicLink();
  const content = (isLink ? readlinkSync(pathBytes(path), "buffer") : tryReadBytes(path, LARGEST_FILE))?.toString(
    "latin1",
  );
  const kind = isLink ? "link" : entry.mode & 0o100 ? "program" : "file";
  const digest = content === undefined ? `${entry.ino} ${entry.ctimeMs}` : sha256(content);
  return { signature: `${kind} ${digest}`, mode: entry.mode & 0o777, isLink, content };
}

/** Undefined if the file system does not tell a file from a later one with the same inode. */
export function identityOf(path: string): string | undefined {
  const entry = entryAt(path) && lstatSync(pathBytes(path), { bigint: true });
  return entry?.birthtimeNs ? `${entry.ino} ${entry.birthtimeNs}` : undefined;
}

/** The watched paths, with the files in each folder among them. */
export function withFilesInside(watched: WatchedPaths): Map<string, Role> {
  const files = new Map(Object.entries(watched));
  for (const [folder, role] of Object.entries(watched)) {
    if (!FOLDER_ROLES.includes(role) || !entryAt(folder)?.isDirectory()) continue;
    walk(folder, ({ name }, parent) => {
      // git never runs a sample.
      if (!name.endsWith(".sample") && !files.has(join(parent, name))) files.set(join(parent, name), role);
      return name !== "node_modules";
    });
  }
  return files;
}

export function takeBaseline({ roots, view, project }: Layout, stateFolder: string): Baseline {
  const startedAt = Date.now();
  const files: Baseline["files"] = {};
  for (const path of withFilesInside(project.watched).keys()) {
    const state = stateOf(path);
    if (state) files[path] = state;
  }
  const readOnly: Baseline["readOnly"] = {};
  const rules = view.rules.filter(({ isMissing }) => !isMissing);
  for (const { action, path } of rules) {
    const identity = action !== "link" && path in project.watched && !view.canWrite(path) && identityOf(path);
    if (identity) readOnly[path] = identity;
  }
  return { version: 1, startedAt, stateFolder, roots, rules, project, files, readOnly };
}

/** A state that may be written to disk. */
export function withoutSecrets(path: string, state: FileState): FileState {
  if (state.content === undefined || isDotenvName(path.slice(path.lastIndexOf("/") + 1)))
    return { ...state, content: undefined };
  const content = redact(state.content);
  return content === state.content ? state : { ...state, content, isRedacted: true };
}

/** Not every secret can be recognised, so a manifest holds only the contents that the check may have to put back. */
function needsContent({ project, readOnly }: Baseline, view: View, path: string): boolean {
  const role = project.watched[path];
  if (role === "reported" || !view.canRead(path)) return false;
  return role !== "settings" || !(path in readOnly);
}

/** For the watchdog, which checks the project if envgate is killed outright. */
export function manifestOf(baseline: Baseline): string {
  const view = new View(baseline.rules);
  const stored = (path: string, state: FileState): FileState =>
    needsContent(baseline, view, path) ? withoutSecrets(path, state) : { ...state, content: undefined };
  const files = Object.entries(baseline.files).map(([path, state]) => [path, stored(path, state)]);
  return JSON.stringify({ ...baseline, files: Object.fromEntries(files) });
}
