// One run of a tool server, in whichever revision of MCP it speaks.
import type { RequestOptions } from "@modelcontextprotocol/sdk/shared/protocol.js";
import { version } from "../../../../package.json";
import { asList, asText, type Table, valueAt } from "../../../base/data";
import { FROM_SERVER, type ServerProcess } from "./process";
import type { Client } from "./sdk";
import { GateError } from "./spec";
import { STATELESS_REVISION, SUBSCRIBE_TO_TOOL_CHANGES, toEarlierRevision, withStatelessMeta } from "./stateless";

export type Sdk = typeof import("./sdk");

const CLIENT_INFO = { name: "envgate", version };

/** The server has answered once by then, so it needs no time to start. */
const DISCOVER_TIMEOUT_MS = 10_000;

const unsupportedRevision = (): GateError =>
  new GateError("SERVER_FAILED", "the server speaks no revision of MCP that envgate knows");

export class Connection {
  instructions: string | undefined;
  readonly #client: Client;
  #isStateless = false;

  constructor(
    readonly sdk: Sdk,
    readonly process: ServerProcess,
    { onToolsChanged, onClose }: { onToolsChanged: () => void; onClose: () => void },
  ) {
    this.#client = new sdk.Client(CLIENT_INFO);
    this.#client.setNotificationHandler(sdk.ToolListChangedNotificationSchema, onToolsChanged);
    this.#client.onclose = onClose;
  }

  /** `initialize` goes first, because some older servers exit or stay silent when anything else does. */
  async open(timeout: number): Promise<void> {
    await this.#client.connect(this.process);
    try {
      await this.#initialize(timeout);
    } catch (error) {
      const isRefused = error instanceof this.sdk.McpError && error.data === FROM_SERVER;
      if (!isRefused || !(await this.#discover())) throw error;
    }
  }

  async #initialize(timeout: number): Promise<void> {
    const { InitializeResultSchema, LATEST_PROTOCOL_VERSION, SUPPORTED_PROTOCOL_VERSIONS } = this.sdk;
    const params = { protocolVersion: LATEST_PROTOCOL_VERSION, capabilities: {}, clientInfo: CLIENT_INFO };
    const result = InitializeResultSchema.parse(await this.request("initialize", params, { timeout }));
    if (!SUPPORTED_PROTOCOL_VERSIONS.includes(result.protocolVersion)) throw unsupportedRevision();
    this.instructions = result.instructions;
    await this.#client.notification({ method: "notifications/initialized" });
  }

  /** False if the server does not answer `server/discover` either. */
  async #discover(): Promise<boolean> {
    this.#isStateless = true;
    const result = await this.request("server/discover", {}, { timeout: DISCOVER_TIMEOUT_MS }).catch(() => undefined);
    if (!result) return false;
    if (!asList(result.supportedVersions).includes(STATELESS_REVISION)) throw unsupportedRevision();
    this.instructions = asText(result.instructions);
    if (valueAt(result, "capabilities", "tools", "listChanged")) await this.process.send(SUBSCRIBE_TO_TOOL_CHANGES);
    return true;
  }

  async request(method: string, params: Table, options: RequestOptions): Promise<Table> {
    const request = { method, params: this.#isStateless ? withStatelessMeta(params) : params };
    const result = await this.#client.request(request, this.sdk.ResultSchema, options);
    return this.#isStateless ? toEarlierRevision(result) : result;
  }
}
