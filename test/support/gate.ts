import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { onTestFinished } from "vitest";
import { liveAgent } from "./broker";

/** Launches a stand-in agent, and gives the MCP helper's command as that agent was told it. */
export async function gatedAgent(world, flags, server, options = {}) {
  const agent = await liveAgent(world, "claude", flags, options);
  const config = agent.args.find((arg) => arg.startsWith("--mcp-config="));
  const { command, args } = JSON.parse(config.slice("--mcp-config=".length)).mcpServers[server];
  return { ...agent, helper: { command, args, env: agent.env, stderr: "pipe" } };
}

/** The same, with an MCP client connected as that agent's would be. */
export async function openGate(world, flags, server, options = {}) {
  const agent = await gatedAgent(world, flags, server, options);
  const client = new Client({ name: "test", version: "0" });
  onTestFinished(() => client.close());
  await client.connect(new StdioClientTransport(agent.helper));
  const end = async () => {
    await client.close();
    return agent.end();
  };
  return { ...agent, client, end };
}
