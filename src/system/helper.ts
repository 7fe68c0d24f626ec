import { MIB } from "./files";
import { HELPER_ID } from "./orphans";
import { type Invocation, signalProcess, startProcess, type Watch, withSpawn } from "./spawn";
import { isTerminal } from "./terminal";

export interface HelperOptions {
  readonly timeoutSeconds: number;
  readonly input?: string | Buffer;
  readonly maxBytes?: number;
  /** Lets it prompt. It then shares envgate's process group, as it must to read the terminal. */
  readonly mayPrompt?: boolean;
}

/** execa's own errors quote the arguments and the output, so only these facts leave this file. */
export interface HelperResult {
  readonly exitCode: number | undefined;
  readonly stdout: Buffer;
  readonly stderr: Buffer;
  /** Completes "it …". Undefined if it exited with 0. */
  readonly failure: string | undefined;
  readonly timedOut: boolean;
}

export type HelperRunner = (invocation: Invocation, options: HelperOptions) => Promise<HelperResult>;

/** How long to wait for output from something that escaped the helper's process group. */
const LATE_OUTPUT_MS = 500;

/** Runs a program to its end, and then ends whatever it left running. `watch` is told of it while it runs. */
export async function runHelper(
  invocation: Invocation,
  { timeoutSeconds, input, maxBytes = 4 * MIB, mayPrompt = false }: HelperOptions,
  watch?: Watch,
): Promise<HelperResult> {
  const { execa } = await import("execa");
  const { env, cwd } = invocation;
  const detached = !mayPrompt && process.platform !== "win32";
  // envgate can be killed before it learns the id of the process, and then only the tag leads to it.
  const forgetTag = watch?.(undefined, env[HELPER_ID]);
  const child = withSpawn(invocation, (spawn) =>
    execa(spawn.program, spawn.args, {
      env: { NODE_V8_COVERAGE: undefined, ...spawn.env },
      windowsVerbatimArguments: spawn.isVerbatim,
      extendEnv: false,
      cwd,
      detached,
      ...(input === undefined ? { stdin: mayPrompt && isTerminal(0) ? "inherit" : "ignore" } : { input }),
      stderr: mayPrompt && isTerminal(2) ? "inherit" : "pipe",
      encoding: "buffer",
      stripFinalNewline: false,
      maxBuffer: maxBytes,
      timeout: Math.ceil(timeoutSeconds * 1000),
      killSignal: "SIGKILL",
      cleanup: false,
      reject: false,
      verbose: "none",
    }),
  );
  const target = child.pid !== undefined && detached ? -child.pid : child.pid;
  const forget = watch?.(target, env[HELPER_ID]);
  forgetTag?.();
  let lateOutputTimer: NodeJS.Timeout | undefined;
  // execa closes a stream that passes the limit, which a program can ignore.
  for (const stream of [child.stdout, child.stderr]) {
    stream?.once("close", () => stream.readableEnded || child.exitCode !== null || child.kill("SIGKILL"));
  }
  child.once("exit", () => {
    if (detached) signalProcess(target, "SIGKILL");
    lateOutputTimer = setTimeout(() => [child.stdout, child.stderr].map((stream) => stream?.destroy()), LATE_OUTPUT_MS);
  });
  const { exitCode, signal, code, timedOut, isMaxBuffer, stdout, stderr } = await child;
  clearTimeout(lateOutputTimer);
  forget?.();

  const describeFailure = (): string | undefined => {
    if (timedOut) return `did not finish within ${timeoutSeconds} s`;
    if (isMaxBuffer) return `printed more than ${maxBytes / 1024} KiB`;
    if (signal) return `was killed by ${signal}`;
    if (exitCode === undefined) return `could not be started (${code})`;
    return exitCode === 0 ? undefined : `exited with ${exitCode}`;
  };
  const bytes = (output: unknown): Buffer => Buffer.from(output instanceof Uint8Array ? output : []);
  return {
    exitCode: timedOut || isMaxBuffer ? undefined : exitCode,
    stdout: bytes(stdout),
    stderr: bytes(stderr),
    failure: describeFailure(),
    timedOut,
  };
}

const QUERY_TIMEOUT_MS = 10_000;

/** For a quick question that is on every isolated launch's path, where loading execa would cost a quarter of it. */
export function query(invocation: Invocation, input?: string): Promise<{ exitCode: number | null; stdout: string }> {
  return new Promise((resolve) => {
    const child = startProcess(invocation, [input === undefined ? "ignore" : "pipe", "pipe", "ignore"]);
    child.stdin?.on("error", () => {}).end(input);
    const timer = setTimeout(() => child.kill("SIGKILL"), QUERY_TIMEOUT_MS);
    const chunks: Buffer[] = [];
    child.stdout?.on("data", (chunk: Buffer) => chunks.push(chunk));
    child
      .on("error", () => {})
      .on("close", (exitCode) => {
        clearTimeout(timer);
        resolve({ exitCode, stdout: Buffer.concat(chunks).toString() });
      });
  });
}
