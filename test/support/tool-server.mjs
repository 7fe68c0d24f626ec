// An MCP server with tools that misbehave on request. It notes each call in the file that its argument names.
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const note = (line) => process.argv[2] && fs.appendFileSync(process.argv[2], `${line}\n`);
const secret = process.env.TRACKER_TOKEN ?? "";
let release = () => {};

const TOOLS = {
  read_self: () =>
    JSON.stringify({ pid: process.pid, cwd: process.cwd(), names: Object.keys(process.env), length: secret.length }),
  read_echo: () => `TRACKER_SAYS ${secret} ${encodeURIComponent(secret)} ${btoa(`user:${secret}`)}`,
  read_throw: () => Promise.reject(new Error(`bad token ${secret}`)),
  read_huge: () => "x".repeat(17 * 2 ** 20),
  read_wait: () => new Promise((resolve) => (release = () => resolve("released"))),
  read_release: () => String(release()),
  async write({ label, ms = 0 }) {
    note(`start ${label}`);
    await sleep(ms);
    note(`end ${label}`);
    return label;
  },
  write_crash: () => process.exit(1),
  forbidden: () => String(note("forbidden")),
};

const server = new Server({ name: "tracker", version: "0" }, { capabilities: { tools: {} } });
server.setRequestHandler(ListToolsRequestSchema, () => ({
  tools: Object.keys(TOOLS).map((name) => ({
    name,
    description: name,
    inputSchema: { type: "object", properties: {} },
    annotations: { readOnlyHint: name.startsWith("read_") },
  })),
}));
server.setRequestHandler(CallToolRequestSchema, async ({ params }) => ({
  content: [{ type: "text", text: await TOOLS[params.name](params.arguments ?? {}) }],
}));
await server.connect(new StdioServerTransport());
