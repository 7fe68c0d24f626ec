import { describe, expect } from "vitest";
import { expectWorked } from "./support/drive";
import { ENVGATE, itInMachine, MODULES, runInMachine } from "./support/machine";
import { RECIPES } from "./support/recipes";

const PACKAGES = { claude: "@anthropic-ai/claude-code", codex: "@openai/codex", gemini: "@google/gemini-cli" };

/** There is no registry to fetch from. */
const INSTALLED_IN_PROJECT = ["sh", "-c", `ln -s ${MODULES} node_modules && exec "$@"`, "sh"];

describe.each(Object.entries(PACKAGES))("%s behind npx", (agent, name) => {
  itInMachine("gets a home and a brokered key as it does by name", async () => {
    const envgate = [...ENVGATE["this Node"], "run", "-p", "isolated", "--"];
    const argv = [...INSTALLED_IN_PROJECT, ...envgate, "npx", "--offline", name, ...RECIPES[agent].argv.slice(1)];
    const run = await runInMachine(argv, RECIPES[agent]);
    expectWorked(run);
    expect(run.toModel).toContain(`ENVGATE_AGENT=${agent}`);
    expect(run.leaked).toEqual([]);
  });
});
