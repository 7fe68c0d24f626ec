import { describe, expect } from "vitest";
import { driveAgent, expectWorked, foreignLeaks } from "./support/drive";
import { itInMachine } from "./support/machine";
import { CODEX_CONFIG, CODEX_TRUST } from "./support/recipes";

const IN_TERMINAL = {
  terminal: true,
  argv: ["codex", "go"],
  files: { "home/.codex/config.toml": CODEX_CONFIG + CODEX_TRUST },
};

const daemons = (run) => JSON.parse(run.stdout).filter((command) => command.includes("app-server"));

// A daemon outlives its launch and serves later ones with the environment that it started with.
describe("Codex's terminal interface", () => {
  itInMachine("starts a daemon without envgate", async () => {
    const run = await driveAgent("codex", { ...IN_TERMINAL, envgate: false });
    expectWorked(run);
    expect(daemons(run)).not.toEqual([]);
  });

  itInMachine("starts none behind envgate", async () => {
    const run = await driveAgent("codex", IN_TERMINAL);
    expectWorked(run);
    expect(daemons(run)).toEqual([]);
    expect(foreignLeaks(run)).toEqual([]);
  });
});
