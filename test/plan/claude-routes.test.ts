// Where Claude's settings send its requests, and which way into the mask that leaves.
import { expect, it } from "vitest";
import { fake } from "../support/world";
import { planFor } from "./support";

const json = JSON.stringify;
const at = (name: string) => json({ env: { ANTHROPIC_BASE_URL: `https://${name}.test` } });
const USER = "/home/dev/.claude/settings.json";
const PROJECT = "/home/dev/app/.claude/settings.json";
const LOCAL = "/home/dev/app/.claude/settings.local.json";
const MANAGED = "/etc/claude-code/managed-settings.json";
const TEAM = { "/home/dev/.claude/.credentials.json": json({ claudeAiOauth: { subscriptionType: "team" } }) };
const PRINT = ["claude", "-p", "go"];

function wayOf(options) {
  const plan = planFor({ command: PRINT, ...options });
  if (plan.rating("mask").strength === "off") return "off";
  if (plan.agent.inspection) return "proxy";
  return plan.agent.maskHooks?.isWayIn ? "hooks" : new URL(plan.agent.keys[0].baseUrl).host;
}

const brokered = { settings: { agent_key: "broker" }, env: { ANTHROPIC_API_KEY: fake() } };
const noHooks = (env = {}, files = {}) => ({
  files: {
    [MANAGED]: json({ allowManagedHooksOnly: true, env: { ANTHROPIC_BASE_URL: "https://llm.corp.test", ...env } }),
    ...files,
  },
});
const PROXY = "http://p.test";
const listing = (folders) => ({ list: (path) => folders[path] });

it.each([
  ["no settings", {}, "api.anthropic.com"],
  ["the project over the user", { files: { [USER]: at("user"), [PROJECT]: at("project") } }, "project.test"],
  ["local over the project", { files: { [LOCAL]: at("local"), [PROJECT]: at("project") } }, "local.test"],
  [
    "the flag over local",
    { files: { [LOCAL]: at("local") }, command: [...PRINT, "--settings", at("flag")] },
    "flag.test",
  ],
  ["no source", { files: { [USER]: at("user") }, command: [...PRINT, "--setting-sources="] }, "api.anthropic.com"],
  ["a project that is not trusted yet", { files: { [PROJECT]: at("project") }, command: ["claude"] }, "hooks"],
  ["a project, and a brokered key", { ...brokered, files: { [PROJECT]: at("project") } }, "api.anthropic.com"],
  ["a managed gateway", { files: { [MANAGED]: at("managed") } }, "hooks"],
  ["a managed gateway, and a brokered key", { ...brokered, files: { [MANAGED]: at("managed") } }, "managed.test"],
  [
    "drop-ins, in order",
    {
      ...brokered,
      ...listing({ "/etc/claude-code/managed-settings.d": ["b.json", "c.txt", "a.json"] }),
      files: Object.fromEntries(
        ["a.json", "b.json", "c.txt"].map((it) => [`/etc/claude-code/managed-settings.d/${it}`, at(it)]),
      ),
    },
    "b.json.test",
  ],
  [
    "macOS's file",
    { platform: "darwin", files: { "/Library/Application Support/ClaudeCode/managed-settings.json": at("m") } },
    "hooks",
  ],
  [
    "macOS's preferences",
    { platform: "darwin", ...listing({ "/Library/Managed Preferences": ["com.anthropic.claudecode.plist"] }) },
    "hooks",
  ],
  [
    "Windows's file",
    {
      platform: "win32",
      home: "C:\\Users\\dev",
      files: { "C:\\Program Files\\ClaudeCode\\managed-settings.json": at("m") },
    },
    "hooks",
  ],
  [
    "a managed proxy for loopback too",
    { files: { [MANAGED]: json({ env: { https_proxy: "http://p.test", no_proxy: "a" } }) } },
    "off",
  ],
  ["a team plan", { files: TEAM }, "hooks"],
  ["a team plan behind the user's gateway", { files: { ...TEAM, [USER]: at("user") } }, "user.test"],
  ["Remote Control", { command: ["claude", "--remote-control"] }, "hooks"],
  ["a team plan with --bare", { files: TEAM, command: [...PRINT, "--bare"] }, "off"],
  [
    "a team plan with only managed hooks",
    { files: { ...TEAM, [MANAGED]: json({ allowManagedHooksOnly: true }) } },
    "off",
  ],
  ["a team plan with no HTTP hooks", { files: { ...TEAM, [MANAGED]: json({ allowedHttpHookUrls: [] }) } }, "off"],
  ["a project that switches hooks off", { files: { ...TEAM, [PROJECT]: json({ disableAllHooks: true }) } }, "hooks"],
  ["a managed gateway without hooks", noHooks(), "proxy"],
  ["the same for the ACP adapter", { ...noHooks(), command: ["claude-agent-acp"] }, "proxy"],
  ["a managed gateway with --bare", { files: { [MANAGED]: at("managed") }, command: [...PRINT, "--bare"] }, "proxy"],
  ["no hooks, and a managed proxy in capitals", noHooks({ HTTPS_PROXY: PROXY, NO_PROXY: ".corp.test" }), "proxy"],
  ["no hooks, and a managed proxy in lower case", noHooks({ https_proxy: PROXY }), "off"],
  ["no hooks, and a managed exemption of the gateway", noHooks({ no_proxy: "a, .corp.test:443" }), "off"],
  ["no hooks, and a managed exemption of another host", noHooks({ no_proxy: "wiki.test" }), "proxy"],
  ["no hooks, and both authorities managed", noHooks({ NODE_EXTRA_CA_CERTS: "/a", SSL_CERT_FILE: "/a" }), "off"],
  ["no hooks at Anthropic's own host", noHooks({ ANTHROPIC_BASE_URL: "https://api.anthropic.com" }), "off"],
  ["no hooks at Bedrock", noHooks({ CLAUDE_CODE_USE_BEDROCK: "1" }), "off"],
  ["no hooks and a read-only cache", { ...noHooks(), isCacheReadOnly: true }, "off"],
  [
    "no hooks, and an untrusted project's proxy",
    { ...noHooks({}, { [PROJECT]: json({ env: { HTTPS_PROXY: PROXY } }) }), command: ["claude"] },
    "off",
  ],
  ["a broken managed file", { files: { [MANAGED]: at("managed").slice(1) } }, "off"],
  ["a project's broken file with no variables", { files: { [PROJECT]: "{" } }, "api.anthropic.com"],
])("%s", (_, options, way) => expect(wayOf(options)).toBe(way));

it("refuses a mask that was asked for if a file that could name the host is broken", () => {
  const { refused } = planFor({ settings: { mask: true }, files: { [LOCAL]: at("local").slice(1) } });
  expect(refused).toEqual([expect.stringContaining(LOCAL)]);
});

it("does not let a project's cloud switch choose which credentials are passed", () => {
  const files = { [PROJECT]: json({ env: { CLAUDE_CODE_USE_BEDROCK: "1" } }) };
  expect(planFor({ files, env: { AWS_SECRET_ACCESS_KEY: fake("", 40) } }).env.AWS_SECRET_ACCESS_KEY).toBeUndefined();
});

it("keeps the user's hooks and the key with Claude, and the hooks' address out of the arguments", () => {
  const own = { hooks: [{ type: "command", command: "mine" }] };
  const key = fake();
  const plan = planFor({
    settings: { mask: true },
    command: [...PRINT, "--settings", json({ hooks: { PostToolUse: [own] } })],
    env: { ANTHROPIC_AUTH_TOKEN: key },
    files: { [MANAGED]: at("managed") },
  });
  const { hooks } = JSON.parse(plan.file(plan.command[plan.command.lastIndexOf("--settings") + 1]));
  const { url } = plan.agent.maskHooks;
  expect(hooks.PostToolUse).toEqual([own, { hooks: [{ type: "http", url, onFailure: "block" }] }]);
  expect([plan.env.ANTHROPIC_AUTH_TOKEN, plan.env.ANTHROPIC_BASE_URL]).toEqual([key, undefined]);
  expect(plan.command.join()).not.toContain(url);
  expect(plan.agent.brief.text).toContain("[envgate:NAME#tag]");
});

it.each([
  { env: { ANTHROPIC_BASE_URL: "https://project.test" } },
  { env: { HTTPS_PROXY: "http://project.test" } },
  { env: { CLAUDE_CODE_USE_BEDROCK: "1" } },
  { env: { ANTHROPIC_AUTH_TOKEN: "made-up" } },
  { remoteControlAtStartup: true },
  { proxyAuthHelper: "true" },
  { apiKeyHelper: "true" },
])("does not let a project take the key from the guard's broker with %j", (settings) => {
  const files = { [LOCAL]: json(settings) };
  const plan = planFor({ command: PRINT, settings: { guard: true }, env: { ANTHROPIC_API_KEY: fake() }, files });
  expect(plan.env.ANTHROPIC_API_KEY).toMatch(/^envgate-placeholder-/);
  expect(plan.agent.keys.map(({ baseUrl }) => baseUrl)).toEqual(["https://api.anthropic.com"]);
});

it("keeps the user's settings from taking Claude past the proxy, and the proxy's password out of the arguments", () => {
  const plan = planFor({ command: PRINT, ...noHooks({}, { [USER]: json({ env: { https_proxy: PROXY } }) }) });
  const { env } = JSON.parse(plan.file(plan.command[plan.command.lastIndexOf("--settings") + 1]));
  expect(env).toEqual({ https_proxy: expect.stringContaining("@127.0.0.1:") });
  expect(plan.own("network").client.host.env.get("https_proxy")).toBe(PROXY);
  expect(plan.command.join()).not.toContain(env.https_proxy);
});

const BASHRC = "/home/dev/.bashrc";
const withBashrc = ({ files = {}, ...options }) =>
  planFor({
    settings: { mask: false },
    env: { GH_TOKEN: fake() },
    files: { [BASHRC]: "export GH_TOKEN=x", ...files },
    reloaded: [{ path: BASHRC, variables: new Map([["GH_TOKEN", "x"]]) }],
    ...options,
  });

it.each([
  ["Claude", {}, false],
  ["Codex", { command: ["codex"] }, false],
  ["Claude with a read-only cache", { isCacheReadOnly: true }, true],
  ["Codex with a read-only cache", { command: ["codex"], isCacheReadOnly: true }, true],
  ["Claude with a managed CLAUDE_ENV_FILE", { files: { [MANAGED]: json({ env: { CLAUDE_ENV_FILE: "/a" } }) } }, true],
])("warns of ~/.bashrc only if the name comes back: %s", (_, options, warns) =>
  expect(withBashrc(options).warnings.some((it) => it.includes("sets GH_TOKEN again"))).toBe(warns),
);

it.each(["claude", "codex"])("%s needs no file in a read-only cache", (agent) =>
  expect(withBashrc({ command: [agent], isCacheReadOnly: true }).files).toEqual([]),
);
