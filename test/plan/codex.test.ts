import { parse } from "smol-toml";
import { expect, it } from "vitest";
import { fake } from "../support/world";
import { planFor } from "./support";

const key = fake();

it.each([
  ["codex queue --thread t", "queue"],
  ["codex -m model queue", "queue"],
  ["codex --remote ws://127.0.0.1:1", "--remote"],
  ["codex remote-control stop", "remote-control"],
])("leaves %s as it is, with a warning", (line, use) => {
  const plan = planFor({ command: line.split(" "), settings: { mask: false } });
  expect([plan.command.join(" "), plan.warnings]).toEqual([
    line,
    [expect.stringContaining(`codex ${use} uses a server`)],
  ]);
});

it.each([
  ["codex", "/usr/lib/node_modules", "0.155.1", false],
  ["codex", "/usr/lib/node_modules", "0.156.0", true],
  ["node_modules/.bin/codex", "/home/dev/app/node_modules", "0.99.0", false],
  ["npx @openai/codex", "/home/dev/app/node_modules", "0.99.0", false],
  ["npx @openai/codex@0.150", "/none", "", false],
  ["npx @openai/codex@latest", "/home/dev/app/node_modules", "0.99.0", true],
])("for %s with %s at %s, adds --no-daemon: %s", (line, folder, version, isAdded) => {
  const { command } = planFor({
    command: line.split(" "),
    env: { PATH: "/opt/bin:/usr/bin" },
    list: (path) => (path === "/usr/bin" ? ["codex"] : []),
    files: { [`${folder}/@openai/codex/package.json`]: JSON.stringify({ version }) },
  });
  expect(command.includes("--no-daemon")).toBe(isAdded);
});

it("signs in with CODEX_ACCESS_TOKEN", () => {
  expect(planFor({ command: ["codex"], env: { CODEX_ACCESS_TOKEN: key } }).env.CODEX_ACCESS_TOKEN).toBe(key);
});

it.each([
  ["codex exec go", "CODEX_API_KEY", "pass", true],
  ["codex", "CODEX_API_KEY", "pass", false],
  ["codex exec go", "OPENAI_API_KEY", "pass", false],
  ["codex", "OPENAI_API_KEY", "broker", true],
  ["codex", "CODEX_API_KEY", "broker", true],
])("%s with %s and agent_key %s warns of the bill: %s", (line, name, agent_key, isWarned) => {
  const files = { "/home/dev/.codex/auth.json": '{"tokens":{}}' };
  const { warnings } = planFor({
    command: line.split(" "),
    env: { [name]: key },
    settings: { agent_key, mask: false },
    files,
  });
  expect(warnings.filter((it) => it.includes(`${name} will be billed`))).toHaveLength(Number(isWarned));
});

function inSeparateHome(config, existing) {
  const plan = planFor({ profile: "isolated", command: ["codex"], files: { "/home/dev/.codex/config.toml": config } });
  return { ...plan, text: plan.file(`${plan.env.CODEX_HOME}/config.toml`, existing) };
}

it("carries restrictions and the provider into a separate home, without credentials", () => {
  const { text, warnings } = inSeparateHome(`approval_policy = "untrusted"
sandbox_mode = "read-only"
shell_environment_policy = { exclude = ["A_*"], set = { B = "${key}" } }
model_provider = "corp"
[model_providers.corp]
name = "corp"
base_url = "https://gateway.test/v1"
requires_openai_auth = true
http_headers = { X-Key = "${key}" }`);
  expect(parse(text)).toEqual({
    approval_policy: "untrusted",
    sandbox_mode: "read-only",
    shell_environment_policy: { exclude: ["A_*"] },
    model_provider: "corp",
    model_providers: { corp: { name: "corp", base_url: "https://gateway.test/v1", requires_openai_auth: true } },
  });
  expect(warnings.join()).toContain("lacks its http_headers");
});

it("carries nothing that widens or runs", () => {
  const { text } = inSeparateHome(`model = "m"
approval_policy = "never"
sandbox_mode = "danger-full-access"
notify = ["x"]
mcp_servers.a.command = "x"
sandbox_workspace_write = { network_access = true, writable_roots = ["/"] }`);
  expect(parse(text)).toEqual({ model: "m" });
});

it("leaves a persistent home's file alone when it lacks nothing", () => {
  const existing = '# mine\nnotify = ["x"]\nmodel = "own"\n';
  expect(inSeparateHome('model = "m"', existing).text).toBe(existing);
});
