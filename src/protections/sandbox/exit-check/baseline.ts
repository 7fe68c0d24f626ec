// What the watched files were when the launch began.

import { join } from "node:path";
import { isDotenvName } from "../../../policy/detect/dotenv-names";
import { redact } from "../../../policy/detect/redact";
import { entryAt } from "../../../system/files";
import { walk } from "../../../system/walk";
import type { Cover } from "../covers/cover";
import type { Layout } from "../layout";
import { type FileState, identityOf, stateOf } from "../project/file-state";
import type { Project } from "../project/project";
import type { Role, WatchedPaths } from "../project/watched-paths";
import { type Rule, View } from "../view/view";

/** A folder at any other watched path, such as a `.git` that used to be a file, is not watched as a whole. */
const FOLDER_ROLES: readonly Role[] = ["git-hook", "settings", "reported"];

export interface Baseline extends Pick<Layout, "roots"> {
  readonly project: Omit<Project, "gitFolders">;
  readonly rules: readonly Rule[];
  readonly version: 2;
  readonly startedAt: number;
  readonly stateFolder: string;
  readonly files: Record<string, FileState>;
  /** The identity of each path that a mount keeps from being written. While it stays the same, only the user can write there. */
  readonly readOnly: Record<string, string>;
  readonly covers: Cover[];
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
  return { version: 2, covers: [], startedAt, stateFolder, roots, rules, project, files, readOnly };
}

/** A state that may be written to disk. */
function withoutSecrets(path: string, state: FileState): FileState {
  if (state.content === undefined || isDotenvName(path.slice(path.lastIndexOf("/") + 1)))
    return { ...state, content: undefined };
  const content = redact(state.content);
  return content === state.content ? state : { ...state, content, isRedacted: true };
}

/** Not every secret can be recognised, so a manifest holds only the contents that the check may have to put back. */
function needsContent({ project, readOnly }: Baseline, view: View, path: string): boolean {
  const role = project.watched[path];
  if (role === "reported" || role === "approved" || !view.canRead(path)) return false;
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
