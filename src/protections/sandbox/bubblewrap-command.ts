// bubblewrap's arguments for a list of mounts.

import { join } from "node:path";
import { isUnder } from "../../base/paths";
import { shellWord } from "../../base/quote";
import { type ChildEnv, EnvBuilder } from "../../policy/env-builder";
import { ESCAPED_BYTE } from "../../system/path-bytes";
import type { Mount, OverlayMounting } from "./mounts";
import { PERL, SIGNALS, type SignalReset } from "./signal-reset";

function argsFor({ kind, path, source }: Mount, overlays: OverlayMounting | undefined): string[] {
  const overlay = overlays?.toMount.map((name) => join(overlays.folder, name)).find((it) => source === `${it}/view`);
  if (overlay) return ["--overlay-src", `${overlay}/lower`, "--overlay", `${overlay}/upper`, `${overlay}/work`, path];
  if (kind === "link") return ["--symlink", source, path];
  if (source === "") return [...(kind === "locked" ? ["--perms", "0000"] : []), "--tmpfs", path];
  if (kind === "read") return ["--ro-bind", source, path];
  // No device can be opened through a plain bind.
  return [isUnder("/dev", path) ? "--dev-bind" : "--bind", source, path];
}

/** These make the C library load code. Seen by bubblewrap itself, they would run the agent's code outside. */
const LOADER_VARIABLE = /^(LD_|GCONV_PATH$|GLIBC_|LOCPATH$|NLSPATH$|MALLOC_|GETCONF_DIR$)/;

/** By this variable the watchdog finds bubblewrap's processes. */
const LAUNCH_ID = "ENVGATE_LAUNCH";

/**
 * Such variables cross the wrappers under other names. An argument would show their values to every user.
 * A shell heeds many more, and drops or adds others, so then all are renamed.
 */
function temporaryNames(env: ChildEnv, hasShell: boolean): Map<string, string> {
  const names = Object.keys(env).filter((name) => hasShell || LOADER_VARIABLE.test(name));
  return new Map(names.map((name, index) => [name, name === LAUNCH_ID ? name : `ENVGATE_RENAMED_${index}`]));
}

const SET_BY_SHELL = ["PWD", "OLDPWD", "SHLVL", "_"];

/** The system limits the length of one argument, so each run of `env` restores no more than this. */
const NAMES_PER_RUN = 500;

/** The arguments with which `env` gives those variables their names back. */
function restoringArguments(names: ReadonlyMap<string, string>, hasShell: boolean): string[] {
  const quoted = (name: string): string => `'${name.replace(/['\\]/g, "\\$&")}'`;
  const renamed = [...names].filter(([name, temporary]) => name !== temporary);
  const args = hasShell ? SET_BY_SHELL.flatMap((name) => ["-u", name]) : [];
  for (let at = 0; at < renamed.length; at += NAMES_PER_RUN) {
    const batch = renamed.slice(at, at + NAMES_PER_RUN);
    const assignments = batch.map(([name, temporary]) => `${quoted(name)}=\${${temporary}}`);
    if (at > 0) args.push("/usr/bin/env");
    args.push("-S", [...batch.map(([, temporary]) => `-u ${temporary}`), "--", ...assignments].join(" "));
  }
  return args;
}

const EXEC_REST =
  'exec { $ARGV[0] } @ARGV; print STDERR "envgate: cannot run $ARGV[0]: $!\\n"; exit($! == 2 ? 127 : 126)';

/** Its arguments are pairs of a temporary name and the real one, then an empty word, then the command. */
const PERL_RESTORING = `my %env; while ((my $from = shift) ne "") { $env{+shift} = $ENV{$from} } %ENV = %env;
$SIG{$_} = "DEFAULT" for qw(${SIGNALS.join(" ")}); ${EXEC_REST}`;

/** The commands before and after bubblewrap, which take the signals from it and give the command all back. */
function wrappers(reset: SignalReset, names: ReadonlyMap<string, string>, hasShell: boolean): [string[], string[]] {
  if (reset === "env")
    return [
      ["/usr/bin/env", `--ignore-signal=${SIGNALS}`],
      ["/usr/bin/env", `--default-signal=${SIGNALS}`, ...restoringArguments(names, hasShell)],
    ];
  const pairs = [...names].flatMap(([name, temporary]) => [temporary, name]);
  return [
    ["/bin/sh", "-c", `trap "" ${SIGNALS.join(" ")}; exec "$@"`, "sh"],
    [PERL, "-e", PERL_RESTORING, "--", ...pairs, ""],
  ];
}

export interface BubblewrapOptions {
  readonly signalReset: SignalReset;
  /** The system call filter, for a caller that cannot hand bubblewrap a descriptor. */
  readonly filterFile?: string | undefined;
  readonly bubblewrap: string;
  readonly mounts: readonly Mount[];
  /** Those that bubblewrap must mount itself, which it can from 0.11 on. */
  readonly overlays: OverlayMounting | undefined;
  /** The command that runs bubblewrap in the holder's namespaces. Empty if it needs none. */
  readonly enter: readonly string[];
  readonly cwd: string;
  /** Further options, such as the descriptors of the system call filter and the status file. */
  readonly options: readonly string[];
  /** Saves a shell script, and gives its path. */
  saveScript(text: string): string;
}

/** The whole command line and its environment. It is filtered already: `--clearenv` would leave it readable in pid 1. */
export function bubblewrapCommand(
  { bubblewrap, mounts, overlays, enter, cwd, options, saveScript, signalReset, filterFile }: BubblewrapOptions,
  command: readonly string[],
  env: ChildEnv,
): { argv: string[]; env: ChildEnv } {
  const readOnly = mounts.filter(({ kind }) => kind === "empty" || kind === "locked").map(({ path }) => path);
  const isRoot = ({ kind, path }: Mount): boolean => kind === "empty" && path === "/";
  const sandbox = [
    ...[bubblewrap, "--unshare-user", "--unshare-pid", "--unshare-ipc", "--die-with-parent", "--cap-drop", "ALL"],
    ...options,
    ...(filterFile ? ["--seccomp", "9"] : []),
    ...mounts.filter(isRoot).flatMap((mount) => argsFor(mount, overlays)),
    ...["--proc", "/proc", "--dev", "/dev"],
    ...mounts.filter((mount) => !isRoot(mount)).flatMap((mount) => argsFor(mount, overlays)),
    ...[...new Set([...readOnly, "/"])].flatMap((path) => ["--remount-ro", path]),
  ];
  // Node cannot put a name that is not UTF-8 into an argument. A script can.
  const needsScript = filterFile !== undefined || sandbox.some((word) => ESCAPED_BYTE.test(word));
  const renamed = temporaryNames(env, needsScript || signalReset === "perl");
  const [before, after] = wrappers(signalReset, renamed, needsScript);
  const script = (): string =>
    `exec ${sandbox.map(shellWord).join(" ")} "$@"${filterFile ? ` 9<${shellWord(filterFile)}` : ""}\n`;
  const argv = [
    ...before,
    ...enter,
    ...(needsScript ? ["/bin/sh", saveScript(script())] : sandbox),
    ...["--chdir", cwd, "--", ...after],
    ...command,
  ];
  return { argv, env: EnvBuilder.rename(env, renamed) };
}
