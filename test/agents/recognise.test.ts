import { expect, it } from "vitest";
import { AGENTS } from "../../src/agents";
import { NO_PROGRAM_FACTS, recognise } from "../../src/agents/recognise";
import { filterEnv } from "../../src/index";

const identify = (line) => recognise(line.split(" "), undefined, NO_PROGRAM_FACTS);

it("knows each agent by its command", () => {
  const ids = `claude claude-acp codex gemini opencode qwen copilot kimi hermes aider cursor amp
    codex-acp pi continue cline droid auggie crush goose kiro openhands vibe`.split(/\s+/);
  expect(AGENTS.map((agent) => identify(agent.commands[0]).recognition.agent.id)).toEqual(ids);
});

it.each([
  ["/opt/bin/claude -p hi", "claude"],
  ["C:\\npm\\Codex.CMD", "codex"],
  ["opencode.exe", "opencode"],
  ["npx -y @anthropic-ai/claude-code@latest", "claude"],
  ["npx -p @openai/codex codex", "codex"],
  ["bunx @google/gemini-cli", "gemini"],
  ["pnpm dlx @qwen-code/qwen-code@0.24.4", "qwen"],
  ["yarn dlx @github/copilot", "copilot"],
  ["npm exec --yes -- @zed-industries/claude-code-acp", "claude-acp"],
  ["node --no-warnings /x/node_modules/@openai/codex/bin/codex.js", "codex"],
])("recognises %s", (line, id) => expect(identify(line).recognition?.agent.id).toBe(id));

it.each([
  "claude-wrapper",
  "my_claude.sh",
  "npx claude",
  "npx @other/claude-code",
  "npx -p other claude",
  "npx -p @anthropic-ai/claude-code -p other claude",
  "npx @anthropic-ai/claude-code@npm:other",
  "node claude.js",
  "node --title claude other.js",
  "npx --userconfig @anthropic-ai/claude-code other",
  "env claude",
])("takes %s for a lookalike", (line) => {
  expect(identify(line)).toEqual({ recognition: undefined, lookalike: "claude" });
});

it.each([
  "ls claude",
  "example",
  "node /x/node_modules/@openai/codex/node_modules/other/a.js",
  "npx -p @openai/codex sh",
])("does not take %s for an agent", (line) => expect(identify(line).recognition).toBeUndefined());

it.each([
  ["codex exec go", "codex --no-daemon exec go"],
  ["codex --no-daemon", "codex --no-daemon"],
  ["npx -y @openai/codex go", "npx -y @openai/codex --no-daemon go"],
  ["npm exec @openai/codex go", "npm exec @openai/codex -- --no-daemon go"],
])("keeps the daemon out of %s", (line, expected) => {
  expect(filterEnv({}, { command: line.split(" ") }).command.join(" ")).toBe(expected);
});

it("says so when a flag cannot be handed to a forced agent", () => {
  const { command, warnings } = filterEnv({}, { command: ["sh", "-c", "codex go"], agent: "codex" });
  expect(command).toEqual(["sh", "-c", "codex go"]);
  expect(warnings[0]).toContain("--no-daemon");
});
