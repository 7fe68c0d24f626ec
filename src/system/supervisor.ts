import { closeSync } from "node:fs";
import type { Writable } from "node:stream";
import { errorCode, UserError } from "../base/errors";
import { type HelperRunner, runHelper } from "./helper";
import { eraseOwnEnvironment, procStat } from "./host";
import { warn } from "./messages";
import { exitAs, type Invocation, type Outcome, signalProcess, startProcess, tryExec } from "./spawn";
import { isInForeground } from "./terminal";
import { Watchdog } from "./watchdog";

const FROM_TERMINAL: NodeJS.Signals[] = ["SIGINT", "SIGQUIT"];
const RELAYED: NodeJS.Signals[] = [...FROM_TERMINAL, "SIGTERM", "SIGHUP", "SIGUSR1", "SIGUSR2", "SIGALRM"];

function startFailure(error: unknown, program: string): UserError {
  const code = errorCode(error);
  if (code === "E2BIG")
    return new UserError("the environment is too large for this system.", "Drop its largest variables.");
  if (code !== "ENOENT") return new UserError(`cannot run ${program} (${code}).`, "Check that it is a program.", 126);
  return new UserError(`the interpreter that ${program} needs is missing.`, "Check its #! line.", 127);
}

export interface RunOptions {
  readonly descriptors: readonly number[];
  /** Feeds the command in place of envgate's standard input. */
  readonly relay?: (input: Writable) => void;
  /** The process that signals are meant for, when the one started is only a wrapper. Undefined until it runs. */
  readonly inner?: () => number | undefined;
}

/** The two ways to start a process: as the command, and as a helper whose output envgate reads. */
export interface Runner {
  run(invocation: Invocation, options: RunOptions): Promise<Outcome>;
  readonly runHelper: HelperRunner;
}

/** The one owner of a launch's signals and of everything that must be undone when it ends. */
export class Supervisor implements Runner {
  readonly #disposers: (() => void | Promise<void>)[] = [];
  readonly #watchdog = new Watchdog();
  /** The command's process, once it has been started. */
  #child: (() => number | undefined) | undefined;
  #hasCommandEnded = false;
  #closing: Promise<void> | undefined;

  readonly #unlisten: (() => void)[] = [];
  /** Done before anything is started, since a helper can read /proc as well as the command can. */
  readonly isErased = eraseOwnEnvironment();

  constructor() {
    const signals = process.platform === "win32" ? ["SIGINT" as const, "SIGHUP" as const] : RELAYED;
    for (const signal of signals) {
      const listener = (): void => this.#receive(signal);
      process.on(signal, listener);
      this.#unlisten.push(() => process.off(signal, listener));
    }
  }

  #receive(signal: NodeJS.Signals): void {
    const pid = this.#child?.();
    if (pid === undefined) void this.close().then(() => exitAs({ code: null, signal }));
    else if (!FROM_TERMINAL.includes(signal) || !isInForeground()) signalProcess(pid, signal);
  }

  /** Runs a helper that ends with the launch, even if that is cut short. */
  readonly runHelper: HelperRunner = (invocation, options) => runHelper(invocation, options, this.watch);

  readonly watch = this.#watchdog.watch;

  /** Becomes the command if nothing needs envgate to stay. Otherwise it returns. */
  async replaceWithCommand(invocation: Invocation): Promise<void> {
    if (this.#disposers.length > 0) return;
    await this.#watchdog.dismiss();
    tryExec(invocation);
  }

  /** If envgate is killed outright, has another check the sandbox's project against this file. */
  setCleanupManifest(inventory: string): void {
    this.#watchdog.setCleanupManifest(inventory);
  }

  /** Undone in reverse order when the launch ends. */
  defer(dispose: () => void | Promise<void>): void {
    this.#disposers.push(dispose);
  }

  /** Runs the command with envgate's own standard streams. */
  run(invocation: Invocation, { descriptors, relay, inner }: RunOptions): Promise<Outcome> {
    const stdio = Array.from({ length: Math.max(2, ...descriptors) + 1 }, (_, fd): "ignore" | number =>
      fd <= 2 || descriptors.includes(fd) ? fd : "ignore",
    );
    return new Promise<Outcome>((resolve, reject) => {
      const child = startProcess(invocation, relay ? ["pipe", ...stdio.slice(1)] : stdio).on("error", reject);
      if (child.pid === undefined) return;
      this.#child = inner ?? (() => child.pid);
      if (child.stdin) relay?.(child.stdin);
      const forget = this.#watchdog.watch(child.pid);
      // Held open here, a pipe would never reach its end for whoever reads it.
      for (const fd of descriptors) closeSync(fd);
      if (process.platform === "linux") process.on("SIGCHLD", () => this.#followStop(child.pid ?? 0));
      child.on("exit", (code, signal) => {
        forget();
        this.#hasCommandEnded = true;
        resolve({ code, signal });
      });
    }).catch((error: unknown) => {
      throw error instanceof UserError ? error : startFailure(error, invocation.program);
    });
  }

  /** An agent that reads Ctrl-Z as a key stops only itself, and the shell would wait for envgate for ever. */
  #followStop(pid: number): void {
    if (procStat(pid)?.(3) === "T" && isInForeground()) signalProcess(process.pid, "SIGTSTP");
  }

  close(): Promise<void> {
    this.#closing ??= (async () => {
      // A launch that is cut short waits for nothing. One that ended lets its servers stop in good order.
      if (!this.#hasCommandEnded) this.#watchdog.killAll();
      for (let dispose = this.#disposers.pop(); dispose; dispose = this.#disposers.pop()) {
        try {
          await dispose();
        } catch (error) {
          warn(
            error instanceof UserError ? error.message : `could not clean up after the launch (${errorCode(error)}).`,
          );
        }
      }
      this.#watchdog.killAll();
      await this.#watchdog.dismiss();
      if (!this.#child) for (const unlisten of this.#unlisten) unlisten();
    })();
    return this.#closing;
  }
}

export async function supervise<T>(work: (supervisor: Supervisor) => Promise<T>): Promise<T> {
  const supervisor = new Supervisor();
  try {
    return await work(supervisor);
  } finally {
    await supervisor.close();
  }
}
