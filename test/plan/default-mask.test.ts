import { describe, expect, it } from "vitest";
import { fake } from "../support/world";
import { planFor } from "./support";

const key = fake();
const plain = (line, { env, ...more } = {}) =>
  planFor({ command: line.split(" "), env: { ANTHROPIC_API_KEY: key, ...env }, ...more });
const isMasked = (plan) => plan.own("proxy")?.mask !== undefined;

it.each(["claude", "claude -p go", "codex exec go", "opencode"])("masks %s, and says nothing of it", (line) => {
  const plan = plain(line);
  expect([isMasked(plan), plan.warnings, plan.notes, plan.refused]).toEqual([true, [], [], []]);
});

it.each([
  [{}, true],
  [{ mask: true }, false],
  [{ agent_key: "broker" }, false],
])("with %j, the agent keeps its key: %s", (settings, isKept) => {
  const plan = plain("claude -p go", { settings });
  expect([isMasked(plan), plan.env.ANTHROPIC_API_KEY === key]).toEqual([true, isKept]);
});

it.each(["shell", "permissive", "delegated", "isolated"])("does not mask under the profile %s", (profile) => {
  expect(isMasked(plain("claude", { profile }))).toBe(false);
});

it("leaves the agent's command and base URL alone when it is turned off", () => {
  const plan = plain("claude", { settings: { mask: false } });
  expect([plan.command, plan.env.ANTHROPIC_BASE_URL]).toEqual([["claude"], undefined]);
});

it.each([
  ...["make", "claude --version", "claude update", "claude mcp list", "claude stop x", "codex login"],
  ...["codex mcp list", "gemini mcp list", "qwen extensions list"],
])("runs %s, which asks no model, as if there were no mask", (line) => {
  const [plan, unmasked] = [plain(line), plain(line, { settings: { mask: false } })];
  expect([plan.command, plan.env, plan.warnings, plan.notes]).toEqual([
    unmasked.command,
    unmasked.env,
    unmasked.warnings,
    [],
  ]);
});

it.each([
  ["aider", {}, "no recipe for aider"],
  ["claude", { env: { ALL_PROXY: "socks5://proxy.test" } }, "the proxy"],
  ["claude", { isCacheReadOnly: true }, "XDG_CACHE_HOME"],
])("starts %s with %j unmasked, and has a note of it", (line, options, cause) => {
  const plan = plain(line, options);
  expect([isMasked(plan), plan.env.ANTHROPIC_API_KEY, plan.refused, plan.warnings]).toEqual([false, key, [], []]);
  expect(plan.notes).toEqual([expect.stringContaining(cause)]);
  expect(plan.rating("mask")).toMatchObject({ strength: "off", reason: expect.stringContaining(cause) });
});

describe.each([
  ["claude", ".claude/settings.json", '{"model": "a" "b"'],
  ["codex", ".codex/config.toml", "model = = 1"],
  ["opencode", ".config/opencode/opencode.json", '{"model": "a" "b"'],
  ["qwen", ".qwen/settings.json", '{"model": "a" "b"'],
])("%s with a broken %s", (agent, file, text) => {
  const files = { [`/home/dev/${file}`]: text };

  it("starts by default, with a warning that the mask is off", () => {
    const plan = plain(agent, { files });
    expect([plan.own("proxy"), plan.refused]).toEqual([undefined, []]);
    expect(plan.warnings).toContainEqual(expect.stringContaining("not masked"));
  });

  it("is refused if the mask was asked for", () => {
    expect(plain(agent, { files, settings: { mask: true } }).refused).toContainEqual(
      expect.stringContaining(`${agent} cannot be masked`),
    );
  });
});
