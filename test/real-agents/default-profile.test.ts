import { describe, expect } from "vitest";
import { driveAgent, expectWorked, foreignLeaks } from "./support/drive";
import { ENVGATE, itInMachine, MODEL_URL, PLANTED } from "./support/machine";
import { AGENTS } from "./support/recipes";

describe.each(AGENTS)("%s", (agent) => {
  itInMachine("shows the model planted credentials without envgate", async () => {
    const run = await driveAgent(agent, { envgate: false });
    expectWorked(run);
    expect(foreignLeaks(run)).not.toEqual([]);
  });

  for (const envgate of Object.keys(ENVGATE)) {
    itInMachine(`works behind envgate on ${envgate}, and shows the model no key but its own`, async () => {
      const run = await driveAgent(agent, { envgate });
      expectWorked(run);
      expect(run.toModel).toContain(`ENVGATE_AGENT=${agent}`);
      expect(foreignLeaks(run)).toEqual([]);
      for (const value of Object.values(PLANTED)) expect(run.output).not.toContain(value);
    });
  }
});

itInMachine("Qwen's commands get no OPENAI_BASE_URL that the user has not set", async () => {
  const settings = { security: { auth: { selectedType: "openai", baseUrl: `${MODEL_URL}/v1` } } };
  const files = { "home/.qwen/settings.json": JSON.stringify(settings) };
  const run = await driveAgent("qwen", { env: { OPENAI_BASE_URL: undefined }, files });
  expectWorked(run);
  expect(run.toModel).not.toContain("OPENAI_BASE_URL");
  expect(run.toModel).toContain("OPENAI_API_KEY=[envgate:");
});
