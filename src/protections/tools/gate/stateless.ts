// MCP revision 2026-07-28 has no `initialize`, and the SDK does not speak it. The agent gets the earlier revisions' shapes.
import { version } from "../../../../package.json";
import { asList, asTable, isTable, type Table } from "../../../base/data";
import { GateError } from "./spec";

export const STATELESS_REVISION = "2026-07-28";

/** Each request carries what `initialize` used to say once. */
export const withStatelessMeta = (params: Table): Table => ({
  ...params,
  _meta: {
    "io.modelcontextprotocol/protocolVersion": STATELESS_REVISION,
    "io.modelcontextprotocol/clientCapabilities": {},
    "io.modelcontextprotocol/clientInfo": { name: "envgate", version },
  },
});

/** A server announces changes only to a subscriber. It does not answer this request while the subscription lasts. */
export const SUBSCRIBE_TO_TOOL_CHANGES = {
  jsonrpc: "2.0",
  id: "tool-changes",
  method: "subscriptions/listen",
  params: withStatelessMeta({ notifications: { toolsListChanged: true } }),
} as const;

function withObjectOutputOnly(tool: unknown): Table {
  const { outputSchema, ...rest } = asTable(tool);
  return asTable(outputSchema).type === "object" ? { ...rest, outputSchema } : rest;
}

/** The earlier revisions know only finished results, and only an object as structured output. */
export function toEarlierRevision({ resultType = "complete", structuredContent, ...result }: Table): Table {
  if (resultType !== "complete") {
    throw new GateError("INPUT_REQUIRED", "the server needs more input to finish, which envgate cannot pass on");
  }
  if (Array.isArray(result.tools)) return { ...result, tools: result.tools.map(withObjectOutputOnly) };
  if (isTable(structuredContent)) return { ...result, structuredContent };
  if (structuredContent === undefined || asList(result.content).length > 0) return result;
  return { ...result, content: [{ type: "text", text: JSON.stringify(structuredContent) }] };
}
