import { expect } from "vitest";
import { driveAgent } from "./support/drive";
import { itInMachine } from "./support/machine";

for (const line of ["stop none", "logs none", "attach none", "rm none", "respawn none", "daemon status"]) {
  itInMachine(`claude ${line} answers under --scan as it does without envgate`, async () => {
    const argv = ["claude", ...line.split(" ")];
    const direct = await driveAgent("claude", { argv, envgate: false });
    const scanned = await driveAgent("claude", { argv, flags: ["--scan"] });
    expect(direct.output).toMatch(/none|not running/);
    expect(scanned.output).toContain(direct.output);
    expect([scanned.exit, scanned.requests]).toEqual([direct.exit, []]);
  });
}

itInMachine("claude --bg is refused, with the reason", async () => {
  const run = await driveAgent("claude", { argv: ["claude", "--bg", "go"] });
  expect(run.stderr).toContain("background sessions are off");
  expect(run.output).toContain("'--bg' is disabled");
  expect(run.requests).toEqual([]);
});

itInMachine("codex queue gets as far as looking for its session", async () => {
  const run = await driveAgent("codex", { argv: ["codex", "queue", "--thread", "none", "--message", "go"] });
  expect(run.stderr).toMatch(/Error: .*none/);
});

itInMachine("claude remote-control gets as far under --scan as without envgate", async () => {
  const argv = ["claude", "remote-control"];
  const direct = await driveAgent("claude", { argv, envgate: false });
  const scanned = await driveAgent("claude", { argv, flags: ["--scan"] });
  expect(direct.output).toContain("Remote Control");
  expect(scanned.output).toContain(direct.output);
});
