// How a process starts and ends on Windows, where a batch file needs cmd.exe and there are no process groups.
import { win32 } from "node:path";
import { UserError } from "../base/errors";
import { statOf, tryReadText } from "./files";
import { parseNpmShim } from "./npm-shim";
import { findProgram } from "./program";

type Env = Readonly<Record<string, string>>;

/** What Node is asked to start. */
export interface Spawn {
  readonly program: string;
  readonly args: readonly string[];
  readonly env: Env;
  /** The arguments are a command line already, which Node must not quote. */
  readonly isVerbatim?: boolean;
}

/** A caret spoils the name in `%NAME%`. In `%NAME:a=b%` the name ends at the colon, so that needs one too. */
function escapeForCmd(text: string): string {
  const escaped = text.replace(/[()[\]%!^"`<>&|;, *?]/g, "^$&");
  return escaped.replace(/%.*/s, (rest) => rest.replaceAll(":", "^:"));
}

/** Quotes as the C runtime expects: backslashes double only before a quote. */
const quote = (arg: string): string => `"${arg.replace(/\\+(?="|$)/g, "$&$&").replaceAll('"', '\\"')}"`;

const PLAIN = /^[\w./:\\@+-]+$/;
const SPECIAL_IN_QUOTES = /["%!]/;

/**
 * cmd.exe reads an argument once, and again when the batch file uses it. Carets last through both, but the file then
 * sees them in `%1`, so they are kept for what quotes cannot protect.
 */
function batchArgument(arg: string): string {
  if (PLAIN.test(arg)) return arg;
  return SPECIAL_IN_QUOTES.test(arg) ? escapeForCmd(escapeForCmd(quote(arg))) : quote(arg);
}

const cmdPath = (path: string): string => (SPECIAL_IN_QUOTES.test(path) ? escapeForCmd(path) : `"${path}"`);

const cmdArguments = (words: readonly string[]): string[] => ["/d", "/s", "/c", `"${words.join(" ")}"`];

const isBatchFile = (program: string): boolean => /\.(cmd|bat)$/i.test(program);

/** The arguments with which cmd.exe runs a batch file. Undefined for any other program. */
export function throughCmd(program: string, args: readonly string[]): string[] | undefined {
  if (!isBatchFile(program)) return undefined;
  if (args.some((arg) => /[\r\n]/.test(arg))) {
    throw new UserError(
      `cmd.exe would cut an argument of ${program} at its line break.`,
      "Send that text on standard input.",
    );
  }
  return cmdArguments([cmdPath(program), ...args.map(batchArgument)]);
}

const spellingIn = (env: Env, name: string): string | undefined =>
  Object.keys(env).find((other) => other.toUpperCase() === name);

function withNodePath(env: Env, folders: string | undefined): Env {
  if (!folders) return env;
  const name = spellingIn(env, "NODE_PATH") ?? "NODE_PATH";
  return { ...env, [name]: [folders, env[name]].filter(Boolean).join(";") };
}

const LONGEST_SHIM = 65_536;

/** What a package manager's shim would start, if the batch file is one. */
function behindShim({ program, args, env }: Spawn): Spawn | undefined {
  const shim = parseNpmShim(program, tryReadText(program, LONGEST_SHIM) ?? "");
  if (!shim || !statOf(shim.target)) return undefined;
  const shimEnv = withNodePath(env, shim.nodePath);
  if (!shim.node) return { program: shim.target, args, env: shimEnv };
  const searched = { platform: "win32", cwd: process.cwd(), env: new Map(Object.entries(env)) };
  const node = statOf(shim.node.path) ? shim.node.path : (findProgram("node", searched) ?? process.execPath);
  return { program: node, args: [...shim.node.flags, shim.target, ...args], env: shimEnv };
}

const systemProgram = (name: string): string => win32.join(process.env.SystemRoot ?? "C:\\Windows", "System32", name);

/** taskkill and its arguments, which a process id completes. It finds children only while their parent lives. */
const treeKiller = (): [string, ...string[]] => [systemProgram("taskkill.exe"), "/t", "/f", "/pid"];

export function killTree(pid: number): void {
  const [program, ...args] = treeKiller();
  const options = { env: {}, stdio: "ignore", windowsHide: true, timeout: 10_000 } as const;
  process.getBuiltinModule("node:child_process").spawnSync(program, [...args, String(pid)], options);
}

/** Runs the batch file under bin/run-batch.js, which says why there are two cmd.exe. */
function underBatchRunner({ program, args, env }: Spawn): Spawn {
  const cmd = systemProgram("cmd.exe");
  // The runner is Node too, and must not obey what is meant for the batch file, such as NODE_OPTIONS.
  const renamed = Object.keys(env).filter((name) => /^NODE_/i.test(name));
  const runnerEnv = Object.entries(env).map(([name, value]) => [
    renamed.includes(name) ? `ENVGATE_BATCH_${name}` : name,
    value,
  ]);
  const job = { command: [cmd, ...(throughCmd(program, args) ?? [])], killer: treeKiller(), renamed };
  const runner = [process.execPath, win32.join(__dirname, "..", "bin", "run-batch.js")].map(cmdPath);
  return {
    program: cmd,
    args: cmdArguments(runner),
    env: { ...Object.fromEntries(runnerEnv), ENVGATE_BATCH: JSON.stringify(job) },
    isVerbatim: true,
  };
}

/** A yarn shim leads to another shim, and a broken one could lead to itself. */
const MOST_SHIMS = 4;

/** Passes over a package manager's shim, so that cmd.exe never reads the arguments. */
export function windowsSpawn(spawn: Spawn, depth = 0): Spawn {
  if (!isBatchFile(spawn.program)) return spawn;
  const behind = depth < MOST_SHIMS && behindShim(spawn);
  return behind ? windowsSpawn(behind, depth + 1) : underBatchRunner(spawn);
}

/** Node copies these from its own environment into that of a child which lacks them. */
const COPIED_BY_NODE =
  "HOMEDRIVE HOMEPATH LOGONSERVER PATH SYSTEMDRIVE SYSTEMROOT TEMP USERDOMAIN USERNAME USERPROFILE WINDIR";

/** Calls `start` while envgate's own environment has nothing for Node to add to `env`. */
export function withoutCopiedVariables<T>(env: Env, start: () => T): T {
  const lacking = COPIED_BY_NODE.split(" ").filter((name) => name in process.env && !spellingIn(env, name));
  const saved = Object.fromEntries(lacking.map((name) => [name, process.env[name]]));
  for (const name of lacking) delete process.env[name];
  try {
    return start();
  } finally {
    Object.assign(process.env, saved);
  }
}
