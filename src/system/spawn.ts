// The only places where a process starts. Another program takes a ChildEnv, so none inherits envgate's own environment.

import type { ChildProcess, StdioOptions } from "node:child_process";
import { writeFileSync } from "node:fs";
import type { Variables } from "../base/host";
import type { ChildEnv } from "../policy/env-builder";
import { kernelCanRun } from "./program";
import { killTree, type Spawn, windowsSpawn, withoutCopiedVariables } from "./windows";

export type { ChildProcess };

export interface Invocation {
  /** An absolute path. */
  readonly program: string;
  /** The whole command, starting with the name that the program sees as its own. */
  readonly argv: readonly string[];
  readonly env: ChildEnv;
  readonly cwd?: string;
}

/**
 * Has a process killed if envgate is: by its id, with a negative number its group, or with a tag all that
 * carry it. Returns the function that undoes that.
 */
export type Watch = (target: number | undefined, tag?: string) => () => void;

export interface Outcome {
  readonly code: number | null;
  readonly signal: NodeJS.Signals | null;
}

/** Calls `start` with what Node must be given so that the program gets these arguments and this environment. */
export function withSpawn<T>({ program, argv, env }: Invocation, start: (spawn: Spawn) => T): T {
  const asked = { program, args: argv.slice(1), env };
  if (process.platform !== "win32") return start(asked);
  const actual = windowsSpawn(asked);
  return withoutCopiedVariables(env, () => start(actual));
}

export function startProcess(invocation: Invocation, stdio: StdioOptions, detached = false): ChildProcess {
  // Slow to load, and not needed where the command replaces envgate.
  const { spawn } = process.getBuiltinModule("node:child_process");
  return withSpawn(invocation, ({ program, args, env, isVerbatim }) =>
    spawn(program, args, {
      // Node copies this one from its own environment unless it is named.
      env: { NODE_V8_COVERAGE: undefined, ...env },
      cwd: invocation.cwd,
      stdio,
      detached,
      argv0: program === invocation.program ? invocation.argv[0] : undefined,
      windowsVerbatimArguments: isVerbatim,
    }),
  );
}

/** Starts a script in envgate's `bin`. It gets the variables unfiltered, since it is what applies the policy. */
export function startOwnScript(
  script: string,
  args: readonly string[],
  variables: Variables,
  stdio: StdioOptions,
  detached = false,
): ChildProcess {
  const { spawn } = process.getBuiltinModule("node:child_process");
  const options = { env: Object.fromEntries(variables), stdio, detached };
  return spawn(process.execPath, [`${__dirname}/../bin/${script}`, ...args], options);
}

/** Linux refuses a longer string, and a longer whole is near its usual limit. */
const LONGEST_STRING = 131_000;
const LONGEST_WHOLE = 900_000;

/** Replaces envgate with the program, if this Node can and the kernel is sure to agree. Otherwise it returns. */
export function tryExec({ program, argv, env }: Invocation): void {
  const { execve } = process as { execve?: (file: string, args: readonly string[], env: ChildEnv) => never };
  if (!execve || process.platform === "win32" || !kernelCanRun(program)) return;
  const sizes = [...argv, ...Object.entries(env).map((pair) => pair.join("="))].map((it) => Buffer.byteLength(it) + 9);
  if (sizes.some((size) => size > LONGEST_STRING) || sizes.reduce((a, b) => a + b) > LONGEST_WHOLE) return;
  // Node ignores these two, which would outlast the exec. A handler does not.
  for (const signal of ["SIGPIPE", "SIGXFSZ"]) process.on(signal, () => {});
  process.emit("exit", 0);
  execve(program, argv, env);
}

export function signalProcess(pid: number | undefined, signal: NodeJS.Signals | 0): boolean {
  try {
    if (pid === undefined) return false;
    // Windows has no process groups.
    if (process.platform === "win32" && signal === "SIGKILL" && process.kill(pid, 0)) killTree(pid);
    return process.kill(pid, signal);
  } catch {
    return false;
  }
}

const DUMPS_CORE = /^SIG(QUIT|ILL|TRAP|ABRT|BUS|FPE|SEGV|SYS|XCPU|XFSZ)$/;

/** envgate's memory holds secrets, so it dies of a signal that dumps core only if the dump can be kept empty. */
function canDieOf(signal: NodeJS.Signals): boolean {
  try {
    if (DUMPS_CORE.test(signal)) writeFileSync("/proc/self/coredump_filter", "0");
    return process.platform !== "win32";
  } catch {
    return false;
  }
}

/** Ends this process the way that the child ended. */
export function exitAs({ code, signal }: Outcome): never {
  if (!signal) process.exit(code ?? 1);
  if (canDieOf(signal)) {
    // Removing a signal's last handler restores its default action, even where Node had it ignored.
    if (signal !== "SIGKILL") process.on(signal, () => {}).removeAllListeners(signal);
    process.kill(process.pid, signal);
  }
  process.exit(128 + process.getBuiltinModule("node:os").constants.signals[signal]);
}
