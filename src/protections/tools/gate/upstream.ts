// envgate's own connection to a tool server. It starts the server when it is first needed, and again after a crash.
import { version } from "../../../../package.json";
import { errorCode } from "../../../base/errors";
import { matchesGlob } from "../../../base/glob";
import type { Watch } from "../../../system/spawn";
import { MAX_REPLY_BYTES } from "./limits";
import { FROM_SERVER, REPLY_TOO_LARGE, ServerProcess } from "./process";
import type { Client } from "./sdk";
import { type Arguments, type CallToolResult, GateError, type ServerSpec, type Tool } from "./spec";

/** `npx` may have to download the server first. */
const MIN_START_TIMEOUT_MS = 30_000;
const MAX_PAGES = 50;

export class Upstream {
  #process: ServerProcess | undefined;
  #client: Promise<Client> | undefined;
  #tools: Promise<Tool[]> | undefined;
  #isClosed = false;

  constructor(
    readonly spec: ServerSpec,
    readonly watch: Watch,
  ) {}

  get #timeout(): number {
    return this.spec.timeoutSeconds * 1000;
  }

  async #connect(): Promise<Client> {
    const sdk = await import("./sdk");
    if (this.#isClosed) throw new GateError("LAUNCH_ENDED", "this launch has ended");
    const client = new sdk.Client({ name: "envgate", version });
    client.setNotificationHandler(sdk.ToolListChangedNotificationSchema, () => {
      this.#tools = undefined;
    });
    client.onclose = () => {
      this.#client = undefined;
      this.#tools = undefined;
    };
    this.#process = new ServerProcess(this.spec.invocation, this.watch);
    await client.connect(this.#process, { timeout: Math.max(this.#timeout, MIN_START_TIMEOUT_MS) });
    return client;
  }

  async #ask<T>(request: (client: Client, sdk: typeof import("./sdk")) => Promise<T>, isMutation: boolean): Promise<T> {
    const sdk = await import("./sdk");
    try {
      this.#client ??= this.#connect();
      return await request(await this.#client, sdk);
    } catch (error) {
      if (error instanceof GateError) throw error;
      const { name, timeoutSeconds } = this.spec;
      const caveat = isMutation ? ", and the action may or may not have happened" : "";
      if (!(error instanceof sdk.McpError))
        throw new GateError("SERVER_FAILED", `${name} failed (${errorCode(error)})${caveat}`);
      if (error.data === FROM_SERVER) throw new GateError("SERVER_ERROR", error.message);
      if (error.code === REPLY_TOO_LARGE)
        throw new GateError("TOO_LARGE", `the reply was over ${MAX_REPLY_BYTES / 2 ** 20} MiB${caveat}`);
      if (error.code === sdk.ErrorCode.ConnectionClosed)
        throw new GateError("SERVER_FAILED", `${name} stopped${caveat}`, !isMutation);
      if (error.code !== sdk.ErrorCode.RequestTimeout) throw new GateError("SERVER_ERROR", error.message);
      // Left running, it could overtake the next mutation.
      if (isMutation) await this.#process?.kill();
      throw new GateError("TIMEOUT", `${name} did not answer within ${timeoutSeconds} s${caveat}`, !isMutation);
    }
  }

  async #list(client: Client, { ListToolsResultSchema }: typeof import("./sdk")): Promise<Tool[]> {
    const tools: Tool[] = [];
    let cursor: string | undefined;
    for (let page = 0; page === 0 || (cursor && page < MAX_PAGES); page++) {
      const result = await client.request({ method: "tools/list", params: { cursor } }, ListToolsResultSchema, {
        timeout: this.#timeout,
      });
      tools.push(...result.tools);
      cursor = result.nextCursor;
    }
    const { allow, guard } = this.spec;
    return tools
      .filter(({ name }) => allow.some((pattern) => matchesGlob(pattern, name)))
      .filter(({ execution }) => execution?.taskSupport !== "required")
      .map((tool) => guard?.describe(tool) ?? tool);
  }

  /** The allowed tools. */
  tools(): Promise<Tool[]> {
    this.#tools ??= this.#ask((client, sdk) => this.#list(client, sdk), false).catch((error: unknown) => {
      this.#tools = undefined;
      throw error;
    });
    return this.#tools;
  }

  call(name: string, args: Arguments, isMutation: boolean): Promise<CallToolResult> {
    const request = { method: "tools/call", params: { name, arguments: args } };
    return this.#ask(
      (client, sdk) => client.request(request, sdk.CallToolResultSchema, { timeout: this.#timeout }),
      isMutation,
    );
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#process?.close();
  }
}
