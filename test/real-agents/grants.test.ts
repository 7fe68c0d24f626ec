import { expect } from "vitest";
import { fake } from "../support/world";
import { driveAgent, expectWorked } from "./support/drive";
import { itInMachine as it } from "./support/machine";

it("Claude Code's commands get the github grant's placeholder, with the mask and the allowlist on", async () => {
  const token = fake("ghp_Zq", 34);
  const run = await driveAgent("claude", {
    flags: ["--guard", "--mask", "--allow-host", "@npm", "--grant", "github"],
    env: { GH_TOKEN: token },
    shell: 'git ls-remote --get-url git@github.com:me/app.git; echo "$GH_TOKEN"',
  });
  expectWorked(run);
  expect(run.toModel).toMatch(/https:\/\/github.com\/me\/app.git.*ghp_envgate/s);
  expect(run.toModel).not.toContain(token);
});
