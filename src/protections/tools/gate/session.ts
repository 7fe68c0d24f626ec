// One helper's MCP session. It outlives a connection, so that a request sent again after a reconnect is known.
import type { Socket } from "node:net";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import type { JSONRPCMessage } from "@modelcontextprotocol/sdk/types.js";
import { version } from "../../../../package.json";
import { strictJson } from "../../../base/data";
import { sha256 } from "../../../system/hash";
import type { Calls } from "./calls";
import type { Sdk } from "./connection";
import { protocolError } from "./limits";
import { type CallOptions, type CallToolResult, GateError } from "./spec";

/** Every mutation's id is remembered, but only this many results. */
const RESULTS_KEPT = 32;

const CAPABILITIES = { tools: { listChanged: true } };

export class Session implements Transport {
  onmessage?: (message: JSONRPCMessage) => void;
  socket: Socket | undefined;
  readonly #seen = new Map<string | number, string>();
  readonly #results = new Map<string | number, Promise<CallToolResult>>();
  readonly #ready: Promise<Sdk>;
  #isInitialized = false;

  constructor(readonly calls: Calls) {
    this.#ready = this.#serve();
  }

  async #serve(): Promise<Sdk> {
    const sdk = await import("./sdk");
    const serverInfo = { name: this.calls.upstream.spec.name, version };
    const server = new sdk.Server(serverInfo, { capabilities: CAPABILITIES });
    // The SDK's own handler needs the instructions in advance, and the tool server has not started yet.
    server.setRequestHandler(sdk.InitializeRequestSchema, async ({ params: { protocolVersion: wanted } }) => ({
      protocolVersion: sdk.SUPPORTED_PROTOCOL_VERSIONS.includes(wanted) ? wanted : sdk.LATEST_PROTOCOL_VERSION,
      capabilities: CAPABILITIES,
      serverInfo,
      instructions: await this.calls.instructions(),
    }));
    server.setRequestHandler(sdk.ListToolsRequestSchema, async () => ({ tools: await this.calls.list() }));
    server.oninitialized = () => {
      this.#isInitialized = true;
    };
    server.setRequestHandler(
      sdk.CallToolRequestSchema,
      ({ params: { name, arguments: args = {}, _meta } }, { requestId, signal }) =>
        this.calls.call({
          name,
          args,
          signal,
          onprogress: this.#progressSender(_meta?.progressToken),
          once: (run) => this.#once(requestId, [name, args], run),
        }),
    );
    await server.connect(this);
    return sdk;
  }

  #progressSender(progressToken: string | number | undefined): CallOptions["onprogress"] {
    if (progressToken === undefined) return undefined;
    return (progress) => this.#notify("notifications/progress", { ...progress, progressToken });
  }

  #notify(method: string, params?: object): void {
    void this.send({ jsonrpc: "2.0", method, params });
  }

  notifyToolsChanged(): void {
    if (this.#isInitialized) this.#notify("notifications/tools/list_changed");
  }

  #once(id: string | number, request: unknown, run: () => Promise<CallToolResult>): Promise<CallToolResult> {
    const digest = sha256(JSON.stringify(request));
    if (this.#seen.has(id)) {
      const earlier = this.#seen.get(id) === digest ? this.#results.get(id) : undefined;
      return earlier ?? Promise.reject(new GateError("REPEATED_ID", "a request with this id has already run"));
    }
    const result = run();
    this.#seen.set(id, digest);
    this.#results.set(id, result);
    for (const old of [...this.#results.keys()].slice(0, -RESULTS_KEPT)) this.#results.delete(old);
    return result;
  }

  async receive(line: string): Promise<void> {
    const { JSONRPCMessageSchema } = await this.#ready;
    const parsed = strictJson(line);
    if (parsed === undefined) {
      return this.send(protocolError(null, -32700, "MALFORMED: that is not JSON. Do not retry it unchanged."));
    }
    const { data } = JSONRPCMessageSchema.safeParse(parsed);
    if (data) return this.onmessage?.(data);
    const { id } = Object(parsed);
    return this.send(
      protocolError(
        ["string", "number"].includes(typeof id) ? id : null,
        -32600,
        "MALFORMED: that is not JSON-RPC 2.0. Do not retry it unchanged.",
      ),
    );
  }

  async send(message: object): Promise<void> {
    this.socket?.write(`${JSON.stringify(message)}\n`);
  }

  async start(): Promise<void> {}

  async close(): Promise<void> {}
}
