import { describe, expect, it } from "vitest";
import { fake } from "../support/world";
import { planFor } from "./support";

const key = fake();
const SETTINGS = "/home/dev/.claude/settings.json";
const SWITCH = "CLAUDE_CODE_DISABLE_AGENT_VIEW";

describe("the background daemon", () => {
  it.each([
    ["claude", "1", /^$/],
    ["claude --bg go", "1", /background sessions are off/],
    ["claude agents", "1", /background sessions are off/],
    ["claude stop id", undefined, /^$/],
    ["claude daemon status", undefined, /^$/],
    ["claude attach id", undefined, /neither filters nor scans/],
  ])("with %s", (line, value, warning) => {
    const plan = planFor({ command: line.split(" ") });
    expect(plan.env[SWITCH]).toBe(value);
    expect(plan.warnings.join()).toMatch(warning);
  });

  it("stays on if the user says so, with a warning", () => {
    const plan = planFor({ env: { [SWITCH]: "0" } });
    expect([plan.env[SWITCH], plan.warnings]).toEqual(["0", [expect.stringContaining("withheld names can return")]]);
  });
});

it.each([
  ["ANTHROPIC_FOUNDRY_AUTH_TOKEN", {}, key],
  ["ANTHROPIC_AWS_API_KEY", {}, key],
  ["AWS_SECRET_ACCESS_KEY", { CLAUDE_CODE_USE_MANTLE: "1" }, key],
  ["AWS_SECRET_ACCESS_KEY", { CLAUDE_CODE_USE_ANTHROPIC_AWS: "1" }, key],
  ["AWS_SECRET_ACCESS_KEY", {}, undefined],
])("signs in with %s given %o, or does not get it", (name, env, expected) => {
  expect(planFor({ env: { ...env, [name]: key } }).env[name]).toBe(expected);
});

describe("an exported key and a subscription", () => {
  const saved = { "/home/dev/.claude/.credentials.json": '{"claudeAiOauth":{}}' };
  const warnings = (more) => planFor({ env: { ANTHROPIC_API_KEY: key }, files: saved, ...more }).warnings.join();

  it.each(["pass", "broker"])("are warned of with agent_key %s", (agent_key) => {
    expect(warnings({ settings: { agent_key } })).toContain("ANTHROPIC_API_KEY will be billed");
  });

  const declined = JSON.stringify({ customApiKeyResponses: { rejected: [key.slice(-20)] } });
  it.each([
    ["dropped", { settings: { drop: ["ANTHROPIC_API_KEY"] } }],
    ["passed by name", { settings: { pass: ["ANTHROPIC_API_KEY"] } }],
    ["declined in Claude", { files: { ...saved, "/home/dev/.claude.json": declined } }],
    ["beside only an MCP sign-in", { files: { "/home/dev/.claude/.credentials.json": '{"mcpOAuth":{}}' } }],
    ["in a separate home", { profile: "isolated" }],
  ])("are not when the key is %s", (_, more) => expect(warnings(more)).not.toContain("billed"));
});

describe("a separate home", () => {
  function launch(settings, files = {}) {
    const plan = planFor({ profile: "isolated", files: { ...files, [SETTINGS]: JSON.stringify(settings) } });
    const path = `${plan.env.CLAUDE_CONFIG_DIR}/settings.json`;
    const written = Object.fromEntries(plan.files.map((it) => [it.path, plan.file(it.path, files[it.path])]));
    return { ...plan, path, written, settings: JSON.parse(written[path]) };
  }

  it("gets restrictions and the model, and nothing that widens, signs in or runs", () => {
    const { settings, warnings } = launch({
      model: "opus",
      apiKeyHelper: "helper",
      enableAllProjectMcpServers: true,
      hooks: { PreToolUse: [{}] },
      env: { ANTHROPIC_MODEL: "m", ANTHROPIC_API_KEY: key, ANTHROPIC_BASE_URL: `https://u:${key}@gateway.test/a` },
      permissions: { allow: ["Bash"], deny: ["Read(~/a/**)"], ask: ["Edit"], defaultMode: "bypassPermissions" },
    });
    expect(settings).toEqual({
      model: "opus",
      env: { ANTHROPIC_MODEL: "m", ANTHROPIC_BASE_URL: "https://gateway.test/a" },
      permissions: { deny: ["Read(~/a/**)", "Read(//home/dev/a/**)"], ask: ["Edit"] },
    });
    expect(warnings.join()).toContain("PreToolUse hooks do not run");
  });

  it("gets the organisation's saved restrictions too", () => {
    const managed = { "/home/dev/.claude/remote-settings.json": '{"permissions":{"deny":["WebFetch"]}}' };
    expect(launch({ permissions: { deny: ["Bash"] } }, managed).settings.permissions.deny).toEqual([
      "Bash",
      "WebFetch",
    ]);
  });

  it("follows the user's changes, and keeps its own", () => {
    const { path, written, settings } = launch({ model: "a", effortLevel: "low", permissions: { deny: ["Old"] } });
    const edited = { ...settings, effortLevel: "high", permissions: { deny: ["Old", "Own"] }, hooks: {} };
    const second = launch(
      { model: "b", effortLevel: "low", permissions: { deny: ["New"] } },
      { ...written, [path]: JSON.stringify(edited) },
    );
    expect(second.settings).toEqual({
      model: "b",
      effortLevel: "high",
      permissions: { deny: ["New", "Own"] },
      hooks: {},
    });
  });
});
