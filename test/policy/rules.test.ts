import { inspect } from "node:util";
import { describe, expect, it } from "vitest";
import { Secret } from "../../src/base/secret";
import { filterEnv } from "../../src/index";
import { fake } from "../support/world";

const ENV = {
  PATH: "/bin",
  EDITOR_THEME: "dark",
  ANTHROPIC_MODEL: "m",
  ANTHROPIC_API_KEY: fake(),
  GH_TOKEN: fake(),
  OPENAI_ADMIN_KEY: fake(),
  SSH_AUTH_SOCK: "/tmp/s",
  WEBCODEX_TOKEN: fake(),
  HTTPS_PROXY: `http://u:${fake()}@proxy:1`,
  ENVGATE_PROFILE: "shell",
};
const names = (options) => Object.keys(filterEnv(ENV, options).env).sort();
const ruleOf = (name, options) => filterEnv(ENV, options).decisions.find((it) => it.name === name).rule;
const ALWAYS = ["CLAUDE_CODE_DISABLE_AGENT_VIEW", "ANTHROPIC_MODEL", "ENVGATE_AGENT", "PATH"];
const DEFAULT = [...ALWAYS, "ANTHROPIC_API_KEY", "EDITOR_THEME", "HTTPS_PROXY"];

it.each([
  ["shell", [...DEFAULT, "GH_TOKEN", "SSH_AUTH_SOCK", "OPENAI_ADMIN_KEY"]],
  ["permissive", [...DEFAULT, "GH_TOKEN", "SSH_AUTH_SOCK"]],
  ["default", DEFAULT],
  ["delegated", ALWAYS],
])("gives the whole environment of %s", (profile, expected) => {
  expect(names({ profile, command: ["claude"] })).toEqual([...expected].sort());
});

it.each([
  ["WEBCODEX_TOKEN", { pass: ["WEBCODEX_TOKEN"] }, "own-name"],
  ["GH_TOKEN", { pass: ["GH_TOKEN"], drop: ["GH_TOKEN"] }, "drop-exact"],
  ["GH_TOKEN", { pass: ["GH_TOKEN"], drop: ["GH_*"] }, "pass-exact"],
  ["ANTHROPIC_API_KEY", { command: ["claude"], drop: ["ANTHROPIC_*"] }, "drop-glob"],
  ["OPENAI_ADMIN_KEY", { profile: "permissive", pass: ["*"] }, "admin-name"],
  ["ANTHROPIC_API_KEY", { command: ["claude"] }, "agent-sign-in"],
  ["HTTPS_PROXY", { command: ["ls"] }, "proxy-sign-in"],
  ["GH_TOKEN", { pass: ["GH_*"] }, "credential-name"],
  ["EDITOR_THEME", { profile: "delegated", pass: ["EDITOR_?HEME"] }, "pass-glob"],
  ["PATH", { profile: "delegated" }, "allowlist"],
  ["ANTHROPIC_MODEL", { profile: "delegated", command: ["claude"] }, "agent-setting"],
  ["EDITOR_THEME", { profile: "delegated" }, "not-allowlisted"],
  ["EDITOR_THEME", {}, "inherited"],
])("decides %s under %j by %s", (name, options, rule) => expect(ruleOf(name, options)).toBe(rule));

it("says when a glob matched a credential", () => {
  const { env, decisions } = filterEnv({ APP_DB: "postgres://u:madeup@h/x" }, { pass: ["APP_*"] });
  expect(env).toEqual({});
  expect(decisions[0].reason).toContain("a glob never passes one");
});

it("warns when an admin credential is passed", () => {
  expect(filterEnv(ENV, { pass: ["OPENAI_ADMIN_KEY"] }).warnings).toEqual([
    expect.stringContaining("OPENAI_ADMIN_KEY"),
  ]);
});

it("withholds an admin key that is exported as the agent's own", () => {
  expect(filterEnv({ OPENAI_API_KEY: fake("sk-admin-") }, { command: ["codex"] }).env).toEqual({
    ENVGATE_AGENT: "codex",
  });
});

it("renumbers git's pairs round a secret one", () => {
  const pair = (index, key, value) => ({ [`GIT_CONFIG_KEY_${index}`]: key, [`GIT_CONFIG_VALUE_${index}`]: value });
  const source = { GIT_CONFIG_COUNT: "2", ...pair(0, "github.token", fake()), ...pair(1, "core.pager", "cat") };
  expect(filterEnv(source).env).toEqual({ GIT_CONFIG_COUNT: "1", ...pair(0, "core.pager", "cat") });
});

it("keeps empty, multi-line and oddly named variables as they are", () => {
  const source = { X: "", "BASH_FUNC_ml%%": "() { echo hi\n}", ["__proto__"]: "a", constructor: "b" };
  expect(Object.entries(filterEnv(source).env).sort()).toEqual(Object.entries(source).sort());
});

describe("letter case", () => {
  it("makes Path and PATH one variable on Windows", () => {
    const { env, decisions } = filterEnv({ Path: "a", PATH: "b", Foo: "c" }, { platform: "win32", drop: ["FOO"] });
    expect(env).toEqual({ PATH: "b" });
    expect(decisions).toHaveLength(2);
  });

  it.each(["linux", "darwin"])("keeps two variables on %s", (platform) => {
    const options = { platform, profile: "delegated", drop: ["HTTP_PROXY"] };
    expect(filterEnv({ http_proxy: "a", HTTP_PROXY: "b" }, options).env).toEqual({ http_proxy: "a" });
  });
});

it.each([
  { profile: "isolated" },
  { agentKey: "broker" },
  { dorp: ["A"] },
  { drop: "A" },
  { drop: ["A,B"] },
  { platform: "windows" },
  { agent: "nobody" },
])("refuses the options %j", (options) => expect(() => filterEnv(ENV, options)).toThrow(/filterEnv|no agent/));

it("masks a Secret however it is printed", () => {
  const secret = new Secret("madeup");
  expect([`${secret}`, JSON.stringify(secret), inspect(secret, { showHidden: true })].join()).not.toContain("madeup");
  expect(secret.reveal()).toBe("madeup");
});
