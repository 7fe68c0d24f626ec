// What the sandbox shows and hides, and bubblewrap's arguments for it. Every path here is real: it holds no link.

import { posix } from "node:path";
import type { PlannedFile } from "../../base/planned-file";
import { withBlock } from "../../base/planned-file";
import { isDotenvName } from "../../policy/detect/dotenv-names";
import { type ChildEnv, EnvBuilder } from "../../policy/env-builder";
import { BUILT_IN } from "../../policy/profile";
import { type LaunchFacts, launchFolder, type Resources } from "../facts";
import type { HomePlan } from "../home/plan";

/** At one path, a later kind wins. A pin is a writable folder that cannot be renamed. */
const KINDS = ["scratch", "write", "pin", "read", "link", "hide-folder", "hide-file"] as const;

export interface Mount {
  readonly kind: (typeof KINDS)[number];
  readonly path: string;
  /** What a link says, or the empty file that stands for a hidden one. */
  readonly target?: string;
}

export interface Layout {
  readonly bubblewrap: string;
  /** The project, and the repository of a linked worktree. */
  readonly roots: readonly string[];
  readonly mounts: readonly Mount[];
  /** The files there that would later run outside, each with what it was at the start. */
  readonly guarded: Readonly<Record<string, string>>;
  /** Where envgate's cache and state folders really are, since their names may hold links. */
  readonly realFolders: Readonly<Record<string, string>>;
}

export const isUnder = (folder: string, path: string): boolean =>
  path.startsWith(folder) && (path.length === folder.length || path[folder.length] === "/" || folder === "/");

export const isUnderAny = (folders: readonly string[], path: string): boolean =>
  folders.some((folder) => isUnder(folder, path));

const inOrder = (mounts: readonly Mount[]): Mount[] =>
  mounts.toSorted((a, b) => a.path.length - b.path.length || KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind));

/** The mount that decides what is at a path. */
export const mountAt = (mounts: readonly Mount[], path: string): Mount | undefined =>
  inOrder(mounts.filter((mount) => mount.kind !== "link" && isUnder(mount.path, path))).at(-1);

export const isVisible = (mounts: readonly Mount[], path: string): boolean =>
  ["read", "write", "pin"].includes(mountAt(mounts, path)?.kind ?? "");

export const isWritable = (mounts: readonly Mount[], path: string): boolean =>
  ["write", "pin"].includes(mountAt(mounts, path)?.kind ?? "");

/**
 * Without these, `git add -A` would commit an empty file in place of a hidden one. With them, git passes over an
 * untracked one, and takes a tracked one to be as the index has it.
 */
function gitFilesForHiddenPaths({ roots: [project = ""], mounts }: Layout, home: string): PlannedFile[] {
  const literal = (text: string): string => text.replace(/[\\*?[!#"]/g, "\\$&").replace(/\s/g, "?");
  const patterns = mounts
    .filter(({ kind, path }) => kind === "hide-file" && isUnder(project, path))
    .map(({ path }) => literal(isDotenvName(posix.basename(path)) ? posix.basename(path) : path.slice(project.length)));
  const lines = (suffix: string): string => [...new Set(patterns)].map((pattern) => `${pattern}${suffix}\n`).join("");
  const files = {
    ignore: lines(""),
    attributes: lines(" filter=envgate-hidden"),
    config: '[filter "envgate-hidden"]\n\tclean = git cat-file blob :%f\n',
  };
  return Object.entries(files).map(([name, text]) => ({
    path: posix.join(home, ".config/git", name),
    content: (existing = "") => withBlock(existing, text),
  }));
}

/** Mounts are ordered by their paths, so a hidden folder would cover what was mounted in it under a shorter name. */
function atRealPlace({ realFolders }: Layout, mount: Mount): Mount {
  const [name, real] = Object.entries(realFolders).find(([folder]) => isUnder(folder, mount.path)) ?? [];
  return name ? { ...mount, path: real + mount.path.slice(name.length) } : mount;
}

/** Adds this launch's own places to the layout. */
export function planSandbox(
  builder: EnvBuilder,
  facts: LaunchFacts,
  resources: Resources,
  home: HomePlan | undefined,
  downloads: string | undefined,
): { mounts: Mount[]; files: PlannedFile[] } | undefined {
  if (!facts.layout || !home) return undefined;
  const set = (name: string, value: string, reason: string): void =>
    builder.override(name, value, { rule: "sandbox", reason, source: BUILT_IN });
  set("PWD", facts.host.cwd, "the sandbox sets it");
  for (const name of ["TMPDIR", "TMP", "TEMP"])
    if (builder.value(name)) set(name, "/tmp", "a private temporary folder");

  const folder = launchFolder(facts, resources);
  const empty = posix.join(folder, "kit", "empty");
  // With the user's own git configuration there is no filter, and a device at least makes git stop.
  const standIn = builder.value("GIT_CONFIG_GLOBAL") ? undefined : empty;
  const { layout } = facts;
  const writable = [home.path, home.toolchains.cache, posix.join(folder, "run")];
  const readable = [posix.join(folder, "kit"), resources.socket, downloads].filter((path) => path !== undefined);
  const mounts = [
    ...layout.mounts.map((mount) => (mount.kind === "hide-file" ? { ...mount, target: standIn } : mount)),
    ...writable.map((path) => atRealPlace(layout, { kind: "write", path })),
    ...readable.map((path) => atRealPlace(layout, { kind: "read", path })),
  ];
  return { mounts, files: [{ path: empty, content: () => "" }, ...gitFilesForHiddenPaths(facts.layout, home.path)] };
}

function argsFor({ kind, path, target = "" }: Mount): string[] {
  if (kind === "link") return ["--symlink", target, path];
  if (kind === "scratch" || kind === "hide-folder") return ["--tmpfs", path];
  if (kind === "hide-file") return ["--ro-bind", target || "/dev/null", path];
  return [kind === "read" ? "--ro-bind" : "--bind", path, path];
}

/** bubblewrap would die of these and take the command along, so it ignores them and the command gets them back. */
const SIGNALS = "INT,QUIT,TERM,HUP,USR1,USR2,ALRM";

/** These make the C library load code. Seen by bubblewrap itself, they would run the agent's code outside. */
const STEERS_LOADER = /^(LD_|GCONV_PATH$|GLIBC_|LOCPATH$|NLSPATH$|MALLOC_|GETCONF_DIR$)/;

export interface Confinement {
  readonly bubblewrap: string;
  readonly mounts: readonly Mount[];
  readonly cwd: string;
  /** Further options, such as the descriptors of the system call filter and the status file. */
  readonly options: readonly string[];
}

/** The whole command line and its environment. It is filtered already: `--clearenv` would leave it readable in pid 1. */
export function bubblewrapCommand(
  { bubblewrap, mounts, cwd, options }: Confinement,
  command: readonly string[],
  env: ChildEnv,
): { argv: string[]; env: ChildEnv } {
  const ordered = inOrder(mounts);
  const outside = EnvBuilder.narrow(env, (name) => !STEERS_LOADER.test(name));
  const argv = [
    ...["/usr/bin/env", `--ignore-signal=${SIGNALS}`, bubblewrap],
    ...["--unshare-user", "--unshare-pid", "--unshare-ipc", "--die-with-parent", "--cap-drop", "ALL", ...options],
    ...["--proc", "/proc", "--dev", "/dev"],
    ...ordered.flatMap(argsFor),
    ...[...ordered.filter(({ kind }) => kind === "hide-folder").map(({ path }) => path), "/"].flatMap((path) => [
      "--remount-ro",
      path,
    ]),
    ...["--chdir", cwd, "--", "/usr/bin/env", `--default-signal=${SIGNALS}`],
    ...Object.entries(env).flatMap(([name, value]) => (name in outside ? [] : `${name}=${value}`)),
    ...command,
  ];
  return { argv, env: outside };
}
