import { expect, it } from "vitest";
import { maintenanceCommand } from "../../src/agents/shared/maintenance";

it.each([
  ["claude install latest", "claude install"],
  ["claude auth login --email me@example.com", "claude auth login"],
  ["opencode upgrade 1.2.3 --method npm", "opencode upgrade"],
  ["qwen update the readme", undefined],
  ["claude install the dependencies", undefined],
])("%s is the maintenance command %s", (line, expected) => {
  expect(maintenanceCommand(line.split(" "))).toBe(expected);
});
