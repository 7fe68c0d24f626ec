import type { Agent } from "../policy/agent";
import { claude, setUpClaude } from "./claude";
import { dig, isTable, merged, type Table } from "./context";

/** Keeps the project's settings, hooks and MCP servers out of a session, unless the client chose otherwise. */
function withoutSettingSources(message: Table): boolean {
  const { method, params } = message;
  if (!/^session\/(new|load|resume|fork)$/.test(String(method)) || !isTable(params)) return false;
  if (dig(params, "_meta", "claudeCode", "options", "settingSources") !== undefined) return false;
  params._meta = merged(params._meta, { claudeCode: { options: { settingSources: [] } } });
  return true;
}

export const claudeAcp: Agent = {
  ...claude,
  id: "claude-acp",
  commands: ["claude-agent-acp", "claude-code-acp"],
  packages: [
    "@agentclientprotocol/claude-agent-acp",
    "@zed-industries/claude-agent-acp",
    "@zed-industries/claude-code-acp",
  ],
  setUp: (context, wiring) => ({
    ...setUpClaude(context, wiring),
    rewrite: wiring.home ? withoutSettingSources : undefined,
  }),
};
