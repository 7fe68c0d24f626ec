import { fstatSync, readSync, writeSync } from "node:fs";
import { errorCode, orUndefined } from "../base/errors";
import { procStat } from "./host";

export const sleepSync = (milliseconds: number): void =>
  void Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, milliseconds);

/** With NODE_DEBUG set, Node prints each child's environment and each request's headers. */
export function muteNodeDebugging(): void {
  if (process.env.NODE_DEBUG) process.stderr.write = () => true;
}

/** Avoids process.stdout and stderr, which are slow to set up and make a pipe non-blocking for the child too. */
export function write(fd: 1 | 2, text: string | Buffer): void {
  if (process.platform === "win32") {
    // Only a stream gets Unicode right in a console. Its own `write` may have been muted.
    const stream = fd === 1 ? process.stdout : process.stderr;
    return void Object.getPrototypeOf(stream).write.call(stream, text);
  }
  const bytes = typeof text === "string" ? Buffer.from(text) : text;
  for (let done = 0; done < bytes.length; ) {
    try {
      done += writeSync(fd, bytes, done);
    } catch (error) {
      if (errorCode(error) === "EAGAIN") sleepSync(5);
      else if (fd === 2 || errorCode(error) === "EPIPE") return;
      else throw error;
    }
  }
}

/**
 * Node makes a pipe non-blocking when it first opens it as a standard stream, which every `pipe()` call and some libraries
 * do. A running command that shares the pipe would then lose output. Starting a process makes its pipes blocking again,
 * so call this just before.
 */
export function openSharedPipes(): void {
  if (process.platform === "win32") return;
  for (const [fd, name] of (["stdin", "stdout", "stderr"] as const).entries()) {
    const stats = orUndefined(() => fstatSync(fd));
    if (stats?.isFIFO() || stats?.isSocket()) void process[name];
  }
}

export const isTerminal = (fd: number): boolean => process.getBuiltinModule("node:tty").isatty(fd);

/** Whether the terminal's Ctrl-C reaches this process group, and so the child, by itself. */
export function isInForeground(): boolean {
  const stat = procStat("self");
  return stat ? stat(5) === stat(8) : isTerminal(0) || isTerminal(2);
}

/** A pipe, as from `yes`, gives many lines at once. */
const firstLineOf = (text: string): string => (text.split("\n", 1)[0] ?? "").trim().toLowerCase();

/** Asks on the terminal. Gives the answer in lower case, or undefined once the input has ended. */
export function ask(question: string): string | undefined {
  write(2, `${question} `);
  const line = Buffer.alloc(1024);
  for (;;) {
    try {
      const length = readSync(0, line);
      return length === 0 ? undefined : firstLineOf(line.toString("utf8", 0, length));
    } catch (error) {
      if (errorCode(error) !== "EAGAIN") return undefined;
      sleepSync(50);
    }
  }
}

export const isYes = (answer: string): boolean => /^y(es)?$/.test(answer);

/** Takes anything but a yes for a no. */
export const confirm = (question: string): boolean => isYes(ask(`${question} [y/N]`) ?? "");

/** As `ask`, where the input is no terminal. A script's input may stay open and silent, which counts as its end. */
export async function pipedAnswer(patienceMs: number): Promise<string | undefined> {
  const { stdin } = process;
  const answer = await new Promise<string | undefined>((resolve) => {
    const none = (): void => resolve(undefined);
    setTimeout(none, patienceMs).unref();
    stdin.once("data", (data) => resolve(firstLineOf(String(data))));
    stdin.once("end", none).once("error", none);
  });
  stdin.destroy();
  return answer;
}
