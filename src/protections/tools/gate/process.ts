// A tool server's process as an MCP transport. The SDK's own would add to the environment that it is given.
import { setTimeout as sleep } from "node:timers/promises";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import type { JSONRPCMessage } from "@modelcontextprotocol/sdk/types.js";
import { idAtEdges, readLines } from "../../../system/lines";
import { HELPER_ID, killOrphans, noteOrphans } from "../../../system/orphans";
import { type ChildProcess, type Invocation, signalProcess, startProcess, type Watch } from "../../../system/spawn";
import { MAX_REPLY_BYTES } from "./limits";

export const REPLY_TOO_LARGE = -32090;
/** The `data` of an error that the server sent. Its code may be one that the SDK uses for a timeout or a crash. */
export const FROM_SERVER = Symbol("from the server");

/** Time to save its state, as a browser saves its cookies. */
const GRACE_MS = 3000;

export class ServerProcess implements Transport {
  onmessage?: (message: JSONRPCMessage) => void;
  onclose?: () => void;
  /** The SDK leaves the handshake to its caller when a transport has a session id. Nothing sends it anywhere. */
  readonly sessionId = "stdio";
  #lastDelivery: Promise<void> = Promise.resolve();
  #child: ChildProcess | undefined;
  #ended: Promise<void> = Promise.resolve();

  constructor(
    readonly invocation: Invocation,
    readonly watch: Watch,
  ) {}

  async start(): Promise<void> {
    const tag = this.invocation.env[HELPER_ID];
    const isGroup = process.platform !== "win32";
    // Its standard error may hold its secrets, so it is discarded.
    const child = startProcess(this.invocation, ["pipe", "pipe", "ignore"], isGroup);
    const target = child.pid !== undefined && isGroup ? -child.pid : child.pid;
    const forget = this.watch(target, tag);
    this.#child = child;
    this.#ended = new Promise<void>((resolve) => {
      child.on("error", () => {
        forget();
        resolve();
      });
      child.on("exit", () => {
        signalProcess(target, "SIGKILL");
        if (tag) killOrphans(tag);
        forget();
        // Its last answer may still be in the pipe.
        if (child.stdout?.closed) resolve();
        child.stdout?.on("close", resolve);
        setTimeout(resolve, 100);
      });
    }).then(() => this.onclose?.());
    child.stdin?.on("error", () => {});
    if (child.stdout) readLines(child.stdout, MAX_REPLY_BYTES, this.#receive, this.#receiveOversized);
  }

  /** The SDK handles a notification a tick late, and would drop the progress that arrives together with its result. */
  #deliver(message: JSONRPCMessage): void {
    this.#lastDelivery = this.#lastDelivery.then(() => this.onmessage?.(message)).catch(() => {});
  }

  readonly #receive = (line: string): void => {
    try {
      const message = JSON.parse(line);
      if (message.error) message.error.data = FROM_SERVER;
      this.#deliver(message);
    } catch {
      // Many servers log to standard output by mistake.
    }
  };

  readonly #receiveOversized = (edges: string): void => {
    const id = idAtEdges(edges);
    if (id === null) this.kill();
    else this.#deliver({ jsonrpc: "2.0", id, error: { code: REPLY_TOO_LARGE, message: "too large" } });
  };

  async send(message: JSONRPCMessage): Promise<void> {
    this.#child?.stdin?.write(`${JSON.stringify(message)}\n`);
  }

  #noteOrphans(): (() => void) | undefined {
    const tag = this.invocation.env[HELPER_ID];
    const { pid, exitCode, signalCode } = this.#child ?? {};
    return tag && pid !== undefined && exitCode === null && signalCode === null ? noteOrphans(tag, pid) : undefined;
  }

  kill(): Promise<void> {
    const killNoted = this.#noteOrphans();
    // On Windows its children can be found only while it lives.
    if (process.platform === "win32" && this.#child?.exitCode === null && !this.#child.signalCode)
      signalProcess(this.#child.pid, "SIGKILL");
    this.#child?.kill("SIGKILL");
    killNoted?.();
    return this.#ended;
  }

  async close(): Promise<void> {
    const killNoted = this.#noteOrphans();
    this.#child?.stdin?.end();
    await Promise.race([this.#ended, sleep(GRACE_MS, undefined, { ref: false })]);
    await this.kill();
    killNoted?.();
  }
}
