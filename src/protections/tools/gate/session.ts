// One helper's MCP session. It outlives a connection, so that a request sent again after a reconnect is known.
import type { Socket } from "node:net";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import type { JSONRPCMessage } from "@modelcontextprotocol/sdk/types.js";
import { version } from "../../../../package.json";
import { sha256 } from "../../../system/hash";
import type { Calls } from "./calls";
import { protocolError } from "./limits";
import { type CallToolResult, GateError } from "./spec";

/** Every mutation's id is remembered, but only this many results. */
const RESULTS_KEPT = 32;

export class Session implements Transport {
  onmessage?: (message: JSONRPCMessage) => void;
  socket: Socket | undefined;
  readonly #seen = new Map<string | number, string>();
  readonly #results = new Map<string | number, Promise<CallToolResult>>();
  readonly #ready: Promise<typeof import("./sdk")>;

  constructor(readonly calls: Calls) {
    this.#ready = this.#serve();
  }

  async #serve(): Promise<typeof import("./sdk")> {
    const sdk = await import("./sdk");
    const server = new sdk.Server({ name: this.calls.upstream.spec.name, version }, { capabilities: { tools: {} } });
    server.setRequestHandler(sdk.ListToolsRequestSchema, async () => ({ tools: await this.calls.list() }));
    server.setRequestHandler(
      sdk.CallToolRequestSchema,
      ({ params: { name, arguments: args = {} } }, { requestId, signal }) =>
        this.calls.call({
          name,
          args,
          isCancelled: () => signal.aborted,
          once: (run) => this.#once(requestId, [name, args], run),
        }),
    );
    await server.connect(this);
    return sdk;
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
    let parsed: unknown;
    try {
      parsed = JSON.parse(line);
    } catch {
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
