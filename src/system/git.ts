// Asks git itself, which knows about includes, their conditions and its own file formats.
import { resolve } from "node:path";
import type { Host } from "../base/host";
import { query } from "./helper";
import { helperEnv } from "./helper-env";
import { findProgram } from "./program";

export interface GitEntry {
  /** In lower case, except for a subsection. */
  readonly key: string;
  readonly value: string;
}

export interface GitSetting extends GitEntry {
  /** `system`, `global`, `local` or `worktree`. */
  readonly scope: string;
  readonly file: string;
}

/** A repository's own configuration must not make a question run a program. */
export const SAFE_OPTIONS = ["-c", "core.fsmonitor=false", "--no-optional-locks"];

/** A partial clone would fetch a missing object, and so run the transport that its configuration names. */
export const NO_FETCH = { GIT_ALLOW_PROTOCOL: "none", GIT_NO_LAZY_FETCH: "1" };

/** What git prints, or undefined if it fails or is not installed. */
export async function askGit(host: Host, cwd: string, args: readonly string[]): Promise<string | undefined> {
  const program = findProgram("git", host);
  if (!program) return undefined;
  const env = helperEnv(host, "allowlist", NO_FETCH);
  const { exitCode, stdout } = await query({ program, argv: ["git", ...SAFE_OPTIONS, ...args], env, cwd });
  return exitCode === 0 ? stdout : undefined;
}

/** Every setting that git reads in `folder`, weakest first. `source` narrows that, as `["--file", path]` does. */
export async function readGitConfig(
  host: Host,
  folder: string,
  source: readonly string[] = [],
): Promise<GitSetting[] | undefined> {
  const output = await askGit(host, folder, ["config", ...source, "--null", "--show-scope", "--show-origin", "--list"]);
  if (output === undefined) return undefined;
  // A key with no value is git's way of writing true.
  const records = output.matchAll(/([^\0]*)\0([^\0]*)\0([^\0\n]*)(?:\n([^\0]*))?\0/g);
  return [...records].flatMap(([, scope = "", origin = "", key = "", value = "true"]) =>
    origin.startsWith("file:") ? { scope, file: resolve(folder, origin.slice("file:".length)), key, value } : [],
  );
}
