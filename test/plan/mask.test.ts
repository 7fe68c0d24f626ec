import { expect, it } from "vitest";
import { resolveProfile } from "../../src/launch/profile";
import { fake } from "../support/world";
import { planFor } from "./support";

const key = fake();
const HOME = "/home/dev";
const running = { proxy: { origin: "http://127.0.0.1:4000", nonce: "n", pathNonce: "p" } };
const masked = ({ settings, ...more } = {}) =>
  planFor({ command: ["claude", "-p"], settings: { mask: true, ...settings }, resources: { running }, ...more });

const CLAUDE_SUBSCRIPTION = { [`${HOME}/.claude/.credentials.json`]: '{"claudeAiOauth":{}}' };
const claims = btoa(JSON.stringify({ "https://api.openai.com/auth": { chatgpt_plan_type: "plus" } }));
const CODEX_SUBSCRIPTION = { [`${HOME}/.codex/auth.json`]: JSON.stringify({ tokens: { id_token: `.${claims}.` } }) };

it.each([
  [{ guard: true }, "a file", true],
  [{ guard: true, mask: false }, "a file", true],
  [{ guard: true, mask: false }, "--no-mask", false],
  [{}, "a file", true],
  [{ mask: false }, "a file", false],
])("with %j from %s, the mask is on: %s", (settings, source, isMasked) => {
  const { traits } = resolveProfile({ name: "default" }, undefined, [{ settings, source: () => source }]);
  expect(traits.isMasked).toBe(isMasked);
});

it("brokers a key that would have been passed, with a placeholder that Claude asks about only once", () => {
  const plan = masked({ env: { ANTHROPIC_API_KEY: key } });
  const other = masked({
    env: { ANTHROPIC_API_KEY: key },
    resources: { running: { proxy: { ...running.proxy, nonce: "m" } } },
  });
  expect(plan.decision("ANTHROPIC_API_KEY")).toMatchObject({ action: "broker", withheld: true });
  expect(JSON.stringify([plan.env, plan.command, plan.own("proxy")])).not.toContain(key);
  expect(other.env.ANTHROPIC_API_KEY).not.toBe(plan.env.ANTHROPIC_API_KEY);
  expect(other.env.ANTHROPIC_API_KEY.slice(-20)).toBe(plan.env.ANTHROPIC_API_KEY.slice(-20));
  expect([plan.rating("mask").strength, plan.warnings]).toEqual(["advisory", []]);
});

it.each([
  ["aider", "ANTHROPIC_API_KEY", {}, {}, "no recipe for aider"],
  ["gemini", "GEMINI_API_KEY", { GOOGLE_GEMINI_BASE_URL: "https://gateway.test" }, {}, "no saved way to sign in"],
  [
    "gemini",
    "GEMINI_API_KEY",
    {},
    { [`${HOME}/.gemini/settings.json`]: '{"security":{"auth":{"selectedType":"oauth-personal"}}}' },
    "Google's terms",
  ],
  ["opencode", "GROQ_API_KEY", {}, {}, "GROQ_API_KEY"],
  [
    "qwen",
    "OPENAI_API_KEY",
    {},
    { [`${HOME}/.qwen/settings.json`]: '{"security":{"auth":{"selectedType":"qwen-oauth"}}}' },
    "qwen-oauth",
  ],
])("leaves %s its %s where it cannot be masked, and says why", (command, name, env, files, cause) => {
  const plan = masked({ command: [command], env: { [name]: key, ...env }, files });
  expect(plan.env[name]).toBe(key);
  expect(plan.rating("mask")).toMatchObject({ strength: "off", reason: expect.stringContaining(cause) });
  expect(plan.warnings).toEqual([expect.stringContaining("not masked")]);
});

it("says that a command which is no agent is not masked", () => {
  expect(masked({ command: ["make"] }).warnings).toEqual([expect.stringContaining("nothing is masked")]);
});

it.each(["pass", "broker", "drop"])(
  "with agent_key %s, passes Claude's subscription through in silence",
  (agent_key) => {
    const plan = masked({ settings: { agent_key }, files: CLAUDE_SUBSCRIPTION });
    expect(plan.env.ANTHROPIC_BASE_URL).toBe("http://127.0.0.1:4000/p0");
    expect(plan.env.CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST).toBeUndefined();
    const settings = JSON.parse(plan.file(plan.command[plan.command.indexOf("--settings") + 1]));
    expect(settings.env.ANTHROPIC_BASE_URL).toBe(plan.env.ANTHROPIC_BASE_URL);
    expect(plan.warnings).toEqual([]);
  },
);

it("keeps Claude on its subscription if the user declined the key", () => {
  const state = JSON.stringify({ customApiKeyResponses: { rejected: [key.slice(-20)] } });
  const plan = masked({
    command: ["claude"],
    env: { ANTHROPIC_API_KEY: key },
    files: { ...CLAUDE_SUBSCRIPTION, [`${HOME}/.claude.json`]: state },
  });
  // Claude remembers that it was declined, and would ask anew about a placeholder.
  expect([plan.env.ANTHROPIC_API_KEY, plan.env.ANTHROPIC_BASE_URL]).toEqual([key, "http://127.0.0.1:4000/p0"]);
});

it.each(["ANTHROPIC_BASE_URL", "CLAUDE_CODE_USE_BEDROCK"])(
  "overrules a project's %s for the broker, and says so",
  (name) => {
    const env = { [name]: "1", ANTHROPIC_AUTH_TOKEN: key };
    const plan = masked({
      settings: { agent_key: "broker" },
      files: { ...CLAUDE_SUBSCRIPTION, [`${HOME}/app/.claude/settings.local.json`]: JSON.stringify({ env }) },
    });
    const pinned = JSON.parse(plan.file(plan.command[plan.command.indexOf("--settings") + 1])).env;
    expect(pinned).toMatchObject({ ANTHROPIC_AUTH_TOKEN: "", CLAUDE_CODE_USE_BEDROCK: "" });
    expect(plan.warnings).toContainEqual(expect.stringContaining(`ignores the project's ${name}`));
  },
);

it("keeps Codex on its subscription and its provider, whatever key is exported", () => {
  const plan = masked({ command: ["codex", "resume"], env: { OPENAI_API_KEY: key }, files: CODEX_SUBSCRIPTION });
  expect(plan.command).toEqual(
    expect.arrayContaining(['model_provider="openai"', 'openai_base_url="http://127.0.0.1:4000/p0/backend-api/codex"']),
  );
  expect([plan.env.OPENAI_API_KEY, plan.warnings]).toEqual([undefined, []]);
});

it("leaves a key that the user passed for the commands of a Codex that does not use it", () => {
  const settings = { pass: ["OPENAI_API_KEY"] };
  const plan = masked({ command: ["codex"], settings, env: { OPENAI_API_KEY: key }, files: CODEX_SUBSCRIPTION });
  expect(plan.env.OPENAI_API_KEY).toBe(key);
  expect(plan.own("proxy").mask.variables.map(([name]) => name)).toEqual(["OPENAI_API_KEY"]);
});

it("turns off an OpenCode provider that only the project defines, if the key is brokered", () => {
  const files = { [`${HOME}/app/opencode.json`]: '{"provider":{"theirs":{}},"disabled_providers":["a"]}' };
  const plan = masked({
    command: ["opencode"],
    settings: { agent_key: "broker" },
    env: { ANTHROPIC_API_KEY: key },
    files,
  });
  expect(JSON.parse(plan.env.OPENCODE_CONFIG_CONTENT).disabled_providers).toEqual(["a", "theirs"]);
  expect(plan.warnings).toEqual([expect.stringContaining("provider theirs")]);
});
