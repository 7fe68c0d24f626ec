// envgate's side of a tool server. It starts the server when it is first needed, and again after a crash or a timeout.
import { errorCode } from "../../../base/errors";
import { matchesGlob } from "../../../base/glob";
import type { Watch } from "../../../system/spawn";
import { Connection, type Sdk } from "./connection";
import { MAX_REPLY_BYTES } from "./limits";
import { FROM_SERVER, REPLY_TOO_LARGE, ServerProcess } from "./process";
import { type Arguments, type CallOptions, type CallToolResult, GateError, type ServerSpec, type Tool } from "./spec";

/** `npx` may have to download the server first. */
const MIN_START_TIMEOUT_MS = 30_000;
const MAX_PAGES = 50;

function toGateError(error: unknown, sdk: Sdk, { name, timeoutSeconds }: ServerSpec, isMutation: boolean): GateError {
  if (error instanceof GateError) return error;
  const caveat = isMutation ? ", and the action may or may not have happened" : "";
  if (!(error instanceof sdk.McpError))
    return new GateError("SERVER_FAILED", `${name} failed (${errorCode(error)})${caveat}`);
  if (error.data === FROM_SERVER) return new GateError("SERVER_ERROR", error.message);
  switch (error.code) {
    case REPLY_TOO_LARGE:
      return new GateError("TOO_LARGE", `the reply was over ${MAX_REPLY_BYTES / 2 ** 20} MiB${caveat}`);
    case sdk.ErrorCode.ConnectionClosed:
      return new GateError("SERVER_FAILED", `${name} stopped${caveat}`, !isMutation);
    case sdk.ErrorCode.RequestTimeout:
      return new GateError("TIMEOUT", `${name} did not answer within ${timeoutSeconds} s${caveat}`, !isMutation);
    default:
      return new GateError("SERVER_ERROR", error.message);
  }
}

export class Upstream {
  onToolsChanged: (() => void) | undefined;
  #process: ServerProcess | undefined;
  #connection: Promise<Connection> | undefined;
  #tools: Promise<Tool[]> | undefined;
  #hasChangedTools = false;
  #isMutating = false;
  /** The process that let a request time out. It is killed as soon as no mutation is running. */
  #hung: ServerProcess | undefined;
  #isClosed = false;

  constructor(
    readonly spec: ServerSpec,
    readonly watch: Watch,
  ) {}

  get #timeout(): number {
    return this.spec.timeoutSeconds * 1000;
  }

  async #connect(sdk: Sdk): Promise<Connection> {
    if (this.#isClosed) throw new GateError("LAUNCH_ENDED", "this launch has ended");
    const process = new ServerProcess(this.spec.invocation, this.watch);
    this.#process = process;
    const connection = new Connection(sdk, process, {
      onToolsChanged: () => {
        this.#tools = undefined;
        this.#hasChangedTools = true;
        this.onToolsChanged?.();
      },
      onClose: () => {
        this.#connection = undefined;
        this.#tools = undefined;
      },
    });
    // A restarted server is back at its first list of tools.
    const isListReset = this.#hasChangedTools;
    this.#hasChangedTools = false;
    try {
      await connection.open(Math.max(this.#timeout, MIN_START_TIMEOUT_MS));
    } catch (error) {
      await process.kill();
      throw error;
    }
    if (isListReset) this.onToolsChanged?.();
    return connection;
  }

  async #ask<Result>(
    send: (connection: Connection) => Promise<Result>,
    isMutation = false,
    signal?: AbortSignal,
  ): Promise<Result> {
    const sdk = await import("./sdk");
    // A restart may be under way, and nothing should be sent to the process that it is ending.
    await this.#killIfHung();
    let connection: Connection | undefined;
    try {
      this.#connection ??= this.#connect(sdk);
      connection = await this.#connection;
      if (isMutation) this.#isMutating = true;
      return await send(connection);
    } catch (error) {
      if (signal?.aborted) {
        if (connection) this.#checkResponsive(connection);
        throw new GateError("CANCELLED", "the agent cancelled it");
      }
      const failure = toGateError(error, sdk, this.spec, isMutation);
      // Left running, it could block every later call, or finish this mutation after the next one.
      if (failure.code === "TIMEOUT" && connection) this.#hung = connection.process;
      throw failure;
    } finally {
      if (isMutation) this.#isMutating = false;
      await this.#killIfHung();
    }
  }

  async #killIfHung(): Promise<void> {
    if (this.#isMutating || !this.#hung) return;
    const hung = this.#hung;
    await hung.kill();
    if (this.#hung === hung) this.#hung = undefined;
  }

  /** An agent with a shorter timeout cancels each call to a hung server, so that none of them times out here. */
  #checkResponsive(connection: Connection): void {
    connection.request("tools/list", {}, { timeout: this.#timeout }).catch(async (error: unknown) => {
      if (toGateError(error, connection.sdk, this.spec, false).code !== "TIMEOUT") return;
      this.#hung = connection.process;
      await this.#killIfHung();
    });
  }

  async #list(connection: Connection): Promise<Tool[]> {
    const tools: Tool[] = [];
    let cursor: string | undefined;
    for (let page = 0; page === 0 || (cursor && page < MAX_PAGES); page++) {
      const reply = await connection.request("tools/list", { cursor }, { timeout: this.#timeout });
      const result = connection.sdk.ListToolsResultSchema.parse(reply);
      tools.push(...result.tools);
      cursor = result.nextCursor;
    }
    const { allow, guard } = this.spec;
    return tools
      .filter(({ name }) => allow.some((pattern) => matchesGlob(pattern, name)))
      .filter(({ execution }) => execution?.taskSupport !== "required")
      .map((tool) => guard?.describe(tool) ?? tool);
  }

  instructions(): Promise<string | undefined> {
    return this.#ask(async ({ instructions }) => instructions);
  }

  /** The allowed tools. */
  tools(): Promise<Tool[]> {
    this.#tools ??= this.#ask((connection) => this.#list(connection)).catch((error: unknown) => {
      this.#tools = undefined;
      throw error;
    });
    return this.#tools;
  }

  /** The caller sends one mutation at a time. */
  call(name: string, args: Arguments, isMutation: boolean, options: CallOptions = {}): Promise<CallToolResult> {
    const send = async (connection: Connection): Promise<CallToolResult> => {
      const params = { name, arguments: args };
      const reply = await connection.request("tools/call", params, { ...options, timeout: this.#timeout });
      return connection.sdk.CallToolResultSchema.parse(reply);
    };
    return this.#ask(send, isMutation, options.signal);
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#process?.close();
  }
}
