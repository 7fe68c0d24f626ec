// The paths in a project that a program outside the sandbox would run, or would take orders from.
import { join } from "node:path";
import { AGENTS } from "../../../agents";
import { memoized } from "../../../base/memoized";
import { isUnderAny } from "../../../base/paths";
import { entryAt } from "../../../system/files";
import { resolveAhead } from "../links";

/** Strictest first, for a path that has two roles. A change to the last two stays: `approved` runs only once the user agrees. */
const ROLES = ["git-hook", "git-config", "git-pointer", "git-alternates", "settings", "approved", "reported"] as const;

export type Role = (typeof ROLES)[number];

/** Each path may be a file, a folder or a link, and need not exist. */
export type WatchedPaths = Record<string, Role>;

const SETTINGS = [
  ...new Set(AGENTS.flatMap((agent) => [...(agent.projectSettings ?? []), ...(agent.projectSkills ?? [])])),
];

const APPROVED = ["envgate.toml", ".envrc"];

/** Whether an agent that starts in `folder` reads this path. */
export const isSettingsOf = (folder: string, path: string): boolean =>
  SETTINGS.some((name) => path === `${folder}/${name}`);

/** Editors and hook managers run these unasked. Editing them is also ordinary work. */
const REPORTED = [
  ...["tasks", "mcp", "settings"].map((name) => `.vscode/${name}.json`),
  ...[".zed/tasks.json", ".zed/settings.json", ".devcontainer/devcontainer.json", ".devcontainer.json"],
  ...["lefthook", ".lefthook", ".config/lefthook"]
    .flatMap((name) => [name, `${name}-local`])
    .flatMap((name) => ["yml", "yaml", "toml", "json"].map((ending) => `${name}.${ending}`)),
  ...[".lefthook", ".lefthook-local", ".pre-commit-config.yaml", ".pre-commit-config.yml", ".husky"],
];

const IN_GIT_FOLDER: WatchedPaths = {
  config: "git-config",
  "config.worktree": "git-config",
  commondir: "git-pointer",
  hooks: "git-hook",
  // A graft would make a new commit look like an earlier one.
  "info/grafts": "git-pointer",
  "objects/info/alternates": "git-alternates",
};

const BY_FIRST_NAME = new Map<string, [string, Role][]>();
for (const path of [...SETTINGS, ...APPROVED, ...REPORTED]) {
  const [first = ""] = path.split("/");
  const role = SETTINGS.includes(path) ? "settings" : APPROVED.includes(path) ? "approved" : "reported";
  BY_FIRST_NAME.set(first, [...(BY_FIRST_NAME.get(first) ?? []), [path, role]]);
}

export class WatchList {
  readonly paths: WatchedPaths = {};

  /** A list is made in one go, and its hundreds of paths share a few folders. */
  readonly #entryAt = memoized(entryAt);

  constructor(readonly roots: readonly string[]) {}

  /** Watches where a path leads, and each link on the way there, as far as they lie in the project. */
  add(path: string, role: Role): void {
    const { real, links } = resolveAhead(path, this.#entryAt);
    for (const watched of [real, ...links.map((link) => link.path)]) {
      if (!isUnderAny(this.roots, watched)) continue;
      const earlier = this.paths[watched];
      if (!earlier || ROLES.indexOf(role) < ROLES.indexOf(earlier)) this.paths[watched] = role;
    }
  }

  addAll(paths: WatchedPaths): void {
    for (const [path, role] of Object.entries(paths)) this.add(path, role);
  }

  addSettings(folder: string): void {
    for (const name of SETTINGS) this.add(join(folder, name), "settings");
  }

  addGitFolder(folder: string): void {
    for (const [name, role] of Object.entries(IN_GIT_FOLDER)) this.add(join(folder, name), role);
  }

  /** Adds what starts with this entry of a folder, such as the settings in `.claude`. */
  addEntry(folder: string, name: string): void {
    // Packages ship such files by accident, and nobody works from inside one.
    if (!BY_FIRST_NAME.has(name) || isInPackage(this.roots, folder)) return;
    for (const [path, role] of BY_FIRST_NAME.get(name) ?? []) this.add(join(folder, path), role);
  }
}

export const isInPackage = (roots: readonly string[], folder: string): boolean =>
  roots.some((root) => folder.startsWith(root) && folder.includes("/node_modules", root.length));
