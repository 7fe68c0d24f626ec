import type { Agent } from "./agent";

export const cursor: Agent = {
  id: "cursor",
  commands: ["cursor-agent"],
  packages: [],
  marker: "CURSOR_AGENT",
  settings: ["CURSOR_API_ENDPOINT"],
  projectSettings: [".cursor/mcp.json", ".cursor/hooks.json", ".cursor/cli.json"],
  homes: { CURSOR_CONFIG_DIR: ".cursor" },
  signIn: () => ["CURSOR_API_KEY"],
};
