// Asks git itself, which knows about includes, their conditions and its own file formats.
import { join, relative, resolve } from "node:path";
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
export async function askGit(
  host: Host,
  cwd: string,
  args: readonly string[],
  input?: string,
  variables: Record<string, string> = {},
): Promise<string | undefined> {
  const program = findProgram("git", host);
  if (!program) return undefined;
  // A graft would make a new commit look like an earlier one.
  const env = helperEnv(host, "allowlist", { ...NO_FETCH, GIT_GRAFT_FILE: "", ...variables });
  const { exitCode, stdout } = await query({ program, argv: ["git", ...SAFE_OPTIONS, ...args], env, cwd }, input);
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

/** For a repository that an agent can write, or that belongs to another user. */
export const READ_OPTIONS = ["-c", "safe.directory=*", "--no-replace-objects", "--literal-pathspecs"];

/** With more paths than this, listing the whole tree is quicker than naming them. */
const MOST_NAMED_PATHS = 500;

/** The object id of each file that HEAD has at or below these paths, by its absolute path. */
export async function committedIds(
  host: Host,
  worktree: string,
  paths: readonly string[],
): Promise<Map<string, string>> {
  if (paths.length === 0) return new Map();
  const named = paths.length > MOST_NAMED_PATHS ? [] : paths.map((path) => relative(worktree, path) || ".");
  const output = await askGit(host, worktree, [...READ_OPTIONS, "ls-tree", "-rz", "HEAD", "--", ...named]);
  const entries = (output ?? "").matchAll(/\d+ blob (\w+)\t([^\0]*)\0/g);
  return new Map([...entries].map(([, id = "", path = ""]) => [join(worktree, path), id]));
}

/** Whether this is the content of git's object `id`. A checkout may have changed the line endings. */
export function isBlob(id: string | undefined, content: Buffer): boolean {
  const { hash } = process.getBuiltinModule("node:crypto");
  const withUnixLines = Buffer.from(content.toString("latin1").replaceAll("\r\n", "\n"), "latin1");
  const idOf = (bytes: Buffer): string =>
    hash(id?.length === 64 ? "sha256" : "sha1", Buffer.concat([Buffer.from(`blob ${bytes.length}\0`), bytes]));
  return id !== undefined && (id === idOf(content) || id === idOf(withUnixLines));
}
