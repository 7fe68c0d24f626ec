// Which agents come to the mask through the proxy, and which files decide where their requests go.
import { expect, it } from "vitest";
import { planFor } from "./support";

const GATEWAY = "https://gateway.corp.test/v1";
const PROVIDER = `model_provider = "corp"\nmodel_providers.corp = { name = "corp", base_url = "${GATEWAY}", env_key = "CORP_KEY" }`;
const MANAGED = { "/etc/codex/managed_config.toml": PROVIDER };

const codex = (more = {}) => planFor({ command: ["codex", "exec", "go"], files: MANAGED, ...more });

it("gives Codex the proxy, and keeps it from Codex's commands", () => {
  const plan = codex({
    files: { ...MANAGED, "/home/dev/.codex/config.toml": 'shell_environment_policy.exclude = ["MINE"]' },
  });
  expect(plan.own("network").inspection.baseUrls).toEqual([GATEWAY]);
  expect(plan.env).toHaveProperty("CODEX_CA_CERTIFICATE");
  expect(plan.env).not.toHaveProperty("SSL_CERT_FILE");
  expect(plan.command.find((it) => it.startsWith("shell_environment_policy.exclude"))).toMatch(/"MINE".*"HTTPS_PROXY"/);
});

it("leaves the proxy to the commands where it leads to the user's own", () => {
  const plan = codex({ env: { HTTPS_PROXY: "http://proxy.corp.test:3128" } });
  expect(plan.command.join(" ")).not.toContain("shell_environment_policy.exclude");
  expect(plan.env).toHaveProperty("SSL_CERT_FILE");
});

it("keeps a withheld name from Codex's commands where mise's shim can set it again", () => {
  const plan = codex({ files: {}, env: { PATH: "/home/dev/.local/share/mise/shims", GH_TOKEN: "made-up" } });
  expect(plan.command).toContain('shell_environment_policy.exclude=["GH_TOKEN"]');
});

it.each([
  [{ env: { HTTPS_PROXY: "socks5://proxy.corp.test" } }, "not an HTTP(S) URL"],
  [{ files: { ...MANAGED, "/home/dev/.codex/.env": "HTTPS_PROXY=http://proxy.corp.test" } }, "past envgate's proxy"],
])("says that the default mask is off where the proxy would not be used", (more, cause) => {
  const plan = codex(more);
  expect(plan.rating("mask")).toMatchObject({ strength: "off", reason: expect.stringContaining(cause) });
  expect([plan.own("network"), plan.refused]).toEqual([undefined, []]);
});

it("reads Codex's system layer on Windows", () => {
  const files = { "C:\\ProgramData\\OpenAI\\Codex\\config.toml": PROVIDER };
  const plan = codex({ platform: "win32", home: "C:\\Users\\dev", files });
  expect(plan.agent.keys.map(({ baseUrl }) => baseUrl)).toEqual([GATEWAY]);
});

it("moves no base URL where a device profile configures Codex", () => {
  const list = (path) => (path === "/Library/Managed Preferences" ? ["com.openai.codex.plist"] : undefined);
  const plan = codex({ platform: "darwin", files: {}, list });
  expect(plan.agent.keys).toEqual([]);
  expect(plan.rating("mask").reason).toContain("managed preferences");
});

it.each([
  ["codex", "/etc/codex/requirements.toml"],
  ["gemini", "/etc/gemini-cli/system-defaults.json"],
  ["qwen", "/etc/qwen-code/settings.json"],
  ["opencode", "/etc/opencode/opencode.json"],
  ["pi", "/home/dev/.pi/agent/models.json"],
])("sends %s nowhere if %s is broken", (agent, file) => {
  const broken = { command: [agent], files: { [file]: "{ [" } };
  expect(planFor(broken).agent.keys).toEqual([]);
  expect(planFor({ ...broken, settings: { mask: true } }).refused).toEqual([
    expect.stringContaining("cannot be masked"),
  ]);
});

it("lets no project name a variable for Qwen's key, or for OpenCode's URL", () => {
  const env = { GH_TOKEN: "made-up-value", OPENAI_API_KEY: "own" };
  const models = { modelProviders: { openai: [{ id: "m", envKey: "GH_TOKEN", baseUrl: GATEWAY }] } };
  const options = { baseURL: `${GATEWAY}/{env:GH_TOKEN}` };
  const files = {
    "/home/dev/app/.qwen/settings.json": JSON.stringify({ ...models, security: { auth: { selectedType: "openai" } } }),
    "/home/dev/app/opencode.json": JSON.stringify({ provider: { openai: { options } } }),
  };
  for (const agent of ["qwen", "opencode"]) {
    const plan = planFor({ command: [agent], env, files, settings: { mask: true } });
    const routes = plan.own("proxy").keys.map(({ baseUrl, key }) => [baseUrl, key?.reveal()]);
    expect(JSON.stringify([plan.env, routes])).not.toContain("made-up-value");
  }
});
