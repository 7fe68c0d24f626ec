// Questions to git about the project's repositories. The agent can write them, so no question may run a program.
import { dirname, relative, resolve } from "node:path";
import { expandPath, type Host } from "../../../base/host";
import { isUnder } from "../../../base/paths";
import { statOf } from "../../../system/files";
import { askGit, type GitSetting, READ_OPTIONS, readGitConfig } from "../../../system/git";
import { isInclude, namesProgram } from "./git-keys";
import { filesInCommand, hookPaths } from "./git-programs";
import type { WatchedPaths } from "./watched-paths";

/** The variables that git needs to find the user's configuration. None is a secret, so a manifest may hold them. */
export type GitEnv = Readonly<Record<string, string>>;

export function gitEnvOf(host: Host, trustedPath: string): GitEnv {
  const named = ["XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL"].map((name) => [name, host.env.get(name)]);
  return { ...Object.fromEntries(named.filter(([, value]) => value)), HOME: host.home, PATH: trustedPath };
}

const MOST_TIPS = 2000;

export const worktreeOf = (worktrees: readonly string[], path: string): string | undefined =>
  worktrees.filter((it) => isUnder(it, path)).sort((a, b) => b.length - a.length)[0];

export class Git {
  readonly host: Host;

  constructor(env: GitEnv) {
    const variables = new Map(Object.entries(env));
    this.host = { env: variables, undecodable: new Set(), cwd: "/", home: env.HOME ?? "/", platform: "linux" };
  }

  async #list(worktree: string, args: readonly string[], separator = "\n"): Promise<string[]> {
    const output = await askGit(this.host, worktree, [...READ_OPTIONS, ...args]);
    return output?.split(separator).filter(Boolean) ?? [];
  }

  /** Undefined if git cannot parse the file. */
  readFile(file: string): Promise<GitSetting[] | undefined> {
    return readGitConfig(this.host, "/", ["--file", file, "--no-includes"]);
  }

  async unset(file: string, key: string): Promise<void> {
    await askGit(this.host, "/", ["config", "--file", file, "--unset-all", "--", key]);
  }

  /** The settings that apply in a worktree, and those that an include would add on another branch. */
  async settings(worktree: string): Promise<GitSetting[]> {
    const settings = (await readGitConfig(this.host, worktree)) ?? [];
    const seen = new Set(settings.map(({ file }) => file));
    for (const setting of settings) {
      const included = isInclude(setting) && this.#includedFile(setting);
      if (!included || seen.has(included) || !statOf(included)?.isFile()) continue;
      seen.add(included);
      settings.push(...((await this.readFile(included)) ?? []));
    }
    return settings;
  }

  #includedFile = ({ file, value }: GitSetting): string => expandPath(this.host, value, dirname(file));

  /** The hooks, further configuration and scripts that these settings send git to. */
  namedPaths(worktree: string, settings: readonly GitSetting[]): WatchedPaths {
    const named: WatchedPaths = {};
    for (const setting of settings) {
      named[setting.file] = "git-config";
      if (isInclude(setting)) named[this.#includedFile(setting)] = "git-config";
      const hooks = setting.key === "core.hookspath" ? hookPaths(this.host, worktree, setting.value) : [];
      for (const path of hooks) named[path] = "git-hook";
      const files = namesProgram(setting) ? filesInCommand(this.host, worktree, setting.value) : [];
      for (const [path, role] of files) if (role !== "reported" || !named[path]) named[path] = role;
    }
    return named;
  }

  /** The commits that HEAD and the branches point at. */
  async tips(worktree: string, refs = ["HEAD", "--branches", "--remotes", "--tags", "refs/stash"]): Promise<string[]> {
    const tips = await this.#list(worktree, ["rev-list", "--no-walk", "--ignore-missing", ...refs, "--"]);
    return tips.slice(0, MOST_TIPS);
  }

  /** The ids of every version of a path in the history of these commits. */
  async versions(worktree: string, path: string, tips: readonly string[]): Promise<string[]> {
    const name = relative(worktree, path);
    const args = ["rev-list", "--objects", "--full-history", "--ignore-missing", ...tips, "--", name];
    const lines = tips.length > 0 ? await this.#list(worktree, args) : [];
    return lines.filter((line) => line.endsWith(` ${name}`)).map((line) => line.slice(0, line.indexOf(" ")));
  }

  /** The folders that the index records as repositories of their own. `git status` enters each. */
  async gitlinks(worktree: string): Promise<string[]> {
    const lines = await this.#list(worktree, ["ls-files", "-sz"], "\0");
    return lines.flatMap((line) =>
      line.startsWith("160000 ") ? resolve(worktree, line.slice(line.indexOf("\t") + 1)) : [],
    );
  }

  async isInIndex(worktree: string, path: string): Promise<boolean> {
    const lines = await this.#list(worktree, ["ls-files", "-tz", "--", resolve(path)], "\0");
    // A sparse checkout marks with S the files that it leaves out.
    return lines.some((line) => !line.startsWith("S"));
  }
}
