import { closeSync } from "node:fs";
import type { Writable } from "node:stream";
import { errorCode, UserError } from "../base/errors";
import { type HelperRunner, runHelper } from "./helper";
import { eraseOwnEnvironment, procStat } from "./host";
import { warn } from "./messages";
import { commandTag, killOrphans } from "./orphans";
import { exitAs, type Invocation, type Outcome, signalProcess, startProcess, tryExec, type Watch } from "./spawn";
import { isInForeground, openSharedPipes } from "./terminal";
import { Watchdog } from "./watchdog";

const FROM_TERMINAL: NodeJS.Signals[] = ["SIGINT", "SIGQUIT"];
const RELAYED: NodeJS.Signals[] = [...FROM_TERMINAL, "SIGTERM", "SIGHUP", "SIGUSR1", "SIGUSR2", "SIGALRM"];

/** How often to look whether the command has started. */
const START_POLL_MS = 5;

/** Node handles signals once in each turn of its loop, and only the second of two callbacks is sure to follow that. */
const pendingSignalsHandled = (): Promise<void> => new Promise((resolve) => setImmediate(() => setImmediate(resolve)));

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
  /** Gives the command's process once it runs. */
  #findCommand: (() => number | undefined) | undefined;
  /** Set once every signal that came before the command ran has been handled. */
  #commandPid: number | undefined;
  #hasCommandEnded = false;
  /** How the command ended, once it has. */
  outcome: Outcome | undefined;
  /** The signal that came before the command ran, and that envgate will die of. */
  #interruption: NodeJS.Signals | undefined;
  #closing: Promise<void> | undefined;

  #onStarted = (): void => {};
  /** Resolves when the command's process has been made. Work that waits for it overlaps the command's own start. */
  readonly started = new Promise<void>((resolve) => (this.#onStarted = resolve));

  readonly #unlisten: (() => void)[] = [];
  /** Done before anything is started, since a helper can read /proc as well as the command can. */
  readonly isErased = eraseOwnEnvironment();

  /** Until there is something to undo, a signal keeps its default action, which ends envgate and cannot be lost. */
  #listen(): void {
    if (this.#unlisten.length > 0) return;
    const signals = process.platform === "win32" ? ["SIGINT" as const, "SIGHUP" as const] : RELAYED;
    for (const signal of signals) {
      const listener = (): void => this.#receive(signal);
      process.on(signal, listener);
      this.#unlisten.push(() => process.off(signal, listener));
    }
  }

  #receive(signal: NodeJS.Signals): void {
    if (this.#hasCommandEnded || this.#interruption) return;
    const pid = this.#commandPid ?? this.#findCommand?.();
    if (pid === undefined) {
      this.#interruption = signal;
      void this.close();
      return;
    }
    // The terminal sends these to the command too, but only if it was running when the key was pressed.
    const hasArrived = this.#commandPid !== undefined && FROM_TERMINAL.includes(signal) && isInForeground();
    if (!hasArrived) signalProcess(pid, signal);
  }

  /** Never resolves if a signal has come: envgate then dies of it as soon as it has cleaned up. */
  async stopIfInterrupted(): Promise<void> {
    if (this.#unlisten.length > 0) await pendingSignalsHandled();
    if (this.#interruption) await this.close();
  }

  /** Runs a helper that ends with the launch, even if that is cut short. */
  readonly runHelper: HelperRunner = async (invocation, options) => {
    await this.stopIfInterrupted();
    return runHelper(invocation, options, this.watch);
  };

  readonly watch: Watch = (target, tag) => {
    this.#listen();
    return this.#watchdog.watch(target, tag);
  };

  /**
   * Becomes the command if nothing needs envgate to stay. Otherwise it returns. Once envgate handles signals it must
   * stay, because an exec would discard one that Node has caught and not yet reported.
   */
  replaceWithCommand(invocation: Invocation): void {
    if (this.#unlisten.length === 0) tryExec(invocation);
  }

  /** If envgate is killed outright, has another check the sandbox's project against this file. */
  setCleanupManifest(manifest: string): void {
    this.#listen();
    this.#watchdog.setCleanupManifest(manifest);
  }

  /** Undone in reverse order when the launch ends. */
  defer(dispose: () => void | Promise<void>): void {
    this.#listen();
    this.#disposers.push(dispose);
  }

  /** Runs the command with envgate's own standard streams. */
  async run(invocation: Invocation, options: RunOptions): Promise<Outcome> {
    await this.stopIfInterrupted();
    this.outcome = await this.#start(invocation, options).catch((error: unknown) => {
      throw error instanceof UserError ? error : startFailure(error, invocation.program);
    });
    return this.outcome;
  }

  #start(invocation: Invocation, { descriptors, relay, inner }: RunOptions): Promise<Outcome> {
    const stdio = Array.from({ length: Math.max(2, ...descriptors) + 1 }, (_, fd): "ignore" | number =>
      fd <= 2 || descriptors.includes(fd) ? fd : "ignore",
    );
    return new Promise<Outcome>((resolve, reject) => {
      // envgate can be killed before it learns the id of the process, and then only the tag leads to it.
      const tag = commandTag(invocation.env);
      const forgetTag = this.watch(undefined, tag);
      openSharedPipes();
      const child = startProcess(invocation, relay ? ["pipe", ...stdio.slice(1)] : stdio).on("error", reject);
      if (child.pid === undefined) return;
      // A wrapper that is killed while it starts leaves its own child behind, so there the tag is still needed.
      const wrapperTag = inner && tag;
      const forget = this.watch(child.pid, wrapperTag);
      forgetTag();
      this.#findCommand = inner ?? (() => child.pid);
      this.#pollForStart();
      this.#onStarted();
      if (child.stdin) relay?.(child.stdin);
      // Held open here, a pipe would never reach its end for whoever reads it.
      for (const fd of descriptors) closeSync(fd);
      if (process.platform === "linux") process.on("SIGCHLD", () => this.#followStop(child.pid ?? 0));
      child.on("exit", (code, signal) => {
        if (signal && wrapperTag) killOrphans(wrapperTag);
        forget();
        this.#hasCommandEnded = true;
        resolve({ code, signal });
      });
    });
  }

  #pollForStart(): void {
    if (this.#hasCommandEnded || this.#closing) return;
    const pid = this.#findCommand?.();
    if (pid === undefined) setTimeout(() => this.#pollForStart(), START_POLL_MS).unref();
    else void pendingSignalsHandled().then(() => (this.#commandPid = pid));
  }

  /** An agent that reads Ctrl-Z as a key stops only itself, and the shell would wait for envgate for ever. */
  #followStop(pid: number): void {
    if (procStat(pid)?.(3) === "T" && isInForeground()) signalProcess(process.pid, "SIGTSTP");
  }

  async #dispose(): Promise<void> {
    for (let dispose = this.#disposers.pop(); dispose; dispose = this.#disposers.pop()) {
      try {
        await dispose();
      } catch (error) {
        warn(error instanceof UserError ? error.message : `could not clean up after the launch (${errorCode(error)}).`);
      }
    }
  }

  close(): Promise<void> {
    this.#closing ??= (async () => {
      // A launch that is cut short waits for nothing. One that ended lets its servers stop in good order.
      if (!this.#hasCommandEnded) this.#watchdog.killAll();
      await this.#dispose();
      this.#watchdog.killAll();
      await this.#watchdog.dismiss();
      // A step of the start-up that was under way may have added more since.
      await this.#dispose();
      this.#watchdog.killAll();
      if (this.#interruption) exitAs({ code: null, signal: this.#interruption });
      if (!this.#findCommand) for (const unlisten of this.#unlisten) unlisten();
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
