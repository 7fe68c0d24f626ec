import { describe, expect } from "vitest";
import { driveAgent, expectWorked, foreignLeaks } from "./support/drive";
import { itInMachine, PLANTED } from "./support/machine";

const DOTENV = Object.entries({ ...PLANTED, FROM_DOTENV: "loaded" })
  .map(([name, value]) => `${name}=${value}\n`)
  .join("");

/** Taking the credentials out of the environment, as a filter that knew nothing of `.env` files would. */
const MERELY_UNSET = Object.fromEntries(Object.keys(PLANTED).map((name) => [name, undefined]));

describe.each(["gemini", "qwen"])("%s", (agent) => {
  itInMachine("gets a credential back from .env when it is merely unset", async () => {
    const run = await driveAgent(agent, { envgate: false, env: MERELY_UNSET, files: { "home/project/.env": DOTENV } });
    expectWorked(run);
    expect(foreignLeaks(run)).not.toEqual([]);
  });

  for (const file of ["home/project/.env", "home/.env", `home/project/.${agent}/.env`, `home/.${agent}/.env`]) {
    itInMachine(`does not get a withheld credential back from ${file}`, async () => {
      const run = await driveAgent(agent, { files: { [file]: DOTENV } });
      expectWorked(run);
      expect(run.toModel, "the agent should have read the file").toContain("FROM_DOTENV=loaded");
      expect(foreignLeaks(run)).toEqual([]);
    });
  }
});
