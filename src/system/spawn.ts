// The only places where a process starts. Each takes a ChildEnv, so nothing inherits envgate's own environment.
import type { ChildProcess, StdioOptions } from "node:child_process";
import { writeFileSync } from "node:fs";
import type { ChildEnv } from "../policy/env-builder";
import { kernelCanRun } from "./program";
import { throughCmd } from "./windows";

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

export function startProcess(
  { program, argv, env, cwd }: Invocation,
  stdio: StdioOptions,
  detached = false,
): ChildProcess {
  // Slow to load, and not needed where the command replaces envgate.
  const { spawn } = process.getBuiltinModule("node:child_process");
  const [argv0, ...args] = argv;
  const viaCmd = process.platform === "win32" ? throughCmd(program, args) : undefined;
  // Node copies this one from its own environment unless it is named.
  const options = { env: { NODE_V8_COVERAGE: undefined, ...env }, cwd, stdio, detached };
  if (!viaCmd) return spawn(program, args, { ...options, argv0 });
  return spawn(process.env.ComSpec ?? "cmd.exe", viaCmd, { ...options, windowsVerbatimArguments: true });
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
    return pid !== undefined && process.kill(pid, signal);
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
