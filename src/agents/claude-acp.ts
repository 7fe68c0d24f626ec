import type { Agent } from "../policy/agent";
import { claude } from "./claude";

export const claudeAcp: Agent = {
  ...claude,
  id: "claude-acp",
  commands: ["claude-agent-acp", "claude-code-acp"],
  packages: [
    "@agentclientprotocol/claude-agent-acp",
    "@zed-industries/claude-agent-acp",
    "@zed-industries/claude-code-acp",
  ],
};
