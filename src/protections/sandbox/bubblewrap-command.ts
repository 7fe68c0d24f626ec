// bubblewrap's arguments for a list of mounts.
import { type ChildEnv, EnvBuilder } from "../../policy/env-builder";
import { inOrder, isUnder, type Mount } from "./mounts";

function argsFor({ kind, path, target = "", isLocked }: Mount): string[] {
  if (kind === "link") return ["--symlink", target, path];
  if (isLocked) return ["--perms", "0000", "--tmpfs", path];
  if (kind === "scratch" || kind === "hide-folder") return ["--tmpfs", path];
  if (kind === "hide-file") return ["--ro-bind", target || "/dev/null", path];
  if (kind === "read") return ["--ro-bind", path, path];
  // No device can be opened through a plain bind.
  return [isUnder("/dev", path) ? "--dev-bind" : "--bind", path, path];
}

/** bubblewrap would die of these and take the command along, so it ignores them and the command gets them back. */
const SIGNALS = "INT,QUIT,TERM,HUP,USR1,USR2,ALRM";

/** These make the C library load code. Seen by bubblewrap itself, they would run the agent's code outside. */
const LOADER_VARIABLE = /^(LD_|GCONV_PATH$|GLIBC_|LOCPATH$|NLSPATH$|MALLOC_|GETCONF_DIR$)/;

/** The loader's variables cross bubblewrap under other names. An argument would show their values to every user. */
function temporaryNames(env: ChildEnv): Map<string, string> {
  const names = Object.keys(env).filter((name) => LOADER_VARIABLE.test(name));
  return new Map(names.map((name, index) => [name, `ENVGATE_LOADER_${index}`]));
}

/** The options with which `env` gives those variables their names back. */
function restoringOptions(names: ReadonlyMap<string, string>): string[] {
  if (names.size === 0) return [];
  const quoted = (name: string): string => `'${name.replace(/['\\]/g, "\\$&")}'`;
  const assignments = [...names].map(([name, temporary]) => `${quoted(name)}=\${${temporary}}`);
  return [...[...names.values()].flatMap((temporary) => ["-u", temporary]), "-S", assignments.join(" ")];
}

export interface BubblewrapOptions {
  readonly bubblewrap: string;
  readonly mounts: readonly Mount[];
  readonly cwd: string;
  /** Further options, such as the descriptors of the system call filter and the status file. */
  readonly options: readonly string[];
}

/** The whole command line and its environment. It is filtered already: `--clearenv` would leave it readable in pid 1. */
export function bubblewrapCommand(
  { bubblewrap, mounts, cwd, options }: BubblewrapOptions,
  command: readonly string[],
  env: ChildEnv,
): { argv: string[]; env: ChildEnv } {
  const ordered = inOrder(mounts);
  const renamed = temporaryNames(env);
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
    ...restoringOptions(renamed),
    ...command,
  ];
  return { argv, env: EnvBuilder.rename(env, renamed) };
}
