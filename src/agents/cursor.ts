import type { Agent } from "../policy/agent";

export const cursor: Agent = {
  id: "cursor",
  commands: ["cursor-agent"],
  packages: [],
  marker: "CURSOR_AGENT",
  settings: ["CURSOR_API_ENDPOINT"],
  projectSettings: [".cursor/mcp.json", ".cursor/hooks.json", ".cursor/cli.json"],
  signIn: () => ["CURSOR_API_KEY"],
};
