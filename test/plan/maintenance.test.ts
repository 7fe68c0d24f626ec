import { expect, it } from "vitest";
import { maintenanceCommand } from "../../src/agents/shared/maintenance";

it.each([
  ["claude install latest", "claude install"],
  ["claude auth login --email me@example.com", "claude auth login"],
  ["opencode upgrade 1.2.3 --method npm", "opencode upgrade"],
  ["claude mcp add -s user docs -- npx -y docs", "claude mcp add"],
  ["claude plugins marketplace add owner/repo", "claude plugins marketplace add"],
  ["codex features enable hooks", "codex features enable"],
  ["gemini extensions uninstall a b", "gemini extensions uninstall"],
  // These start servers or run a plugin's code.
  ...["claude mcp list", "claude mcp get a", "claude mcp serve", "claude plugin test", "gemini mcp list"].map(
    (line) => [line, undefined],
  ),
  // Claude has no such subcommand, so it is a prompt.
  ["claude config set theme dark", undefined],
  ["qwen update the readme", undefined],
  ["claude install the dependencies", undefined],
])("%s is the maintenance command %s", (line, expected) => {
  expect(maintenanceCommand(line.split(" "))).toBe(expected);
});
