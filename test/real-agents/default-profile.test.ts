import { describe, expect } from "vitest";
import { driveAgent, expectWorked, foreignLeaks } from "./support/drive";
import { ENVGATE, itInMachine, PLANTED } from "./support/machine";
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
