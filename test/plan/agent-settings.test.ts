import { parse as parseToml } from "smol-toml";
import { describe, expect, it } from "vitest";
import { parse as parseYaml } from "yaml";
import { fake } from "../support/world";
import { planFor } from "./support";

const KEY = fake("sk-");
const json = JSON.stringify;
const DASHSCOPE = "https://dashscope.aliyuncs.com/compatible-mode/v1";

/** The plan with `text` in the user's file, and what the separate home's file then holds. */
function carried(agent: string, from: string, text: string, { to = from, existing = undefined } = {}) {
  const plan = planFor({ profile: "isolated", command: [agent], files: { [`/home/dev/${from}`]: text } });
  return { plan, text: plan.file(`${plan.agent.home}/${to}`, existing) };
}

const WIDENING = { hooks: { Stop: ["WIDENS"] }, mcpServers: { a: { command: "WIDENS" } }, env: { A: KEY } };
const NO_RM = ["shell(rm)"];

const CASES = [
  {
    agent: "gemini",
    from: ".gemini/settings.json",
    text: json({
      ...WIDENING,
      model: { name: "m" },
      tools: { exclude: NO_RM, allowed: ["WIDENS"] },
      security: { disableYoloMode: true },
    }),
    kept: { model: { name: "m" }, tools: { exclude: NO_RM }, security: { disableYoloMode: true } },
  },
  {
    agent: "qwen",
    from: ".qwen/settings.json",
    text: json({
      ...WIDENING,
      model: { name: "m" },
      permissions: { deny: NO_RM, allow: ["WIDENS"] },
      tools: { approvalMode: "yolo" },
      modelProviders: {
        openai: [{ id: "m", envKey: "MY_KEY", generationConfig: { customHeaders: { "x-a": "WIDENS" } } }],
      },
    }),
    kept: {
      model: { name: "m" },
      permissions: { deny: NO_RM },
      modelProviders: { openai: [{ id: "m", envKey: "MY_KEY" }] },
    },
  },
  {
    agent: "opencode",
    from: ".config/opencode/opencode.jsonc",
    to: ".config/opencode/config.json",
    text: `// mine\r\n${json({
      model: "g/m",
      plugin: ["WIDENS"],
      mcp: { WIDENS: {} },
      permission: { bash: { "rm *": "deny", "cat *.key": "deny", WIDENS: "allow" }, edit: "ask" },
      agent: { build: { tools: { write: false, WIDENS: true } } },
      provider: { g: { options: { baseURL: "https://g.test", apiKey: KEY } }, own: { npm: "file://WIDENS" } },
    })}`,
    kept: {
      model: "g/m",
      permission: { bash: { "rm *": "deny", "cat *.key": "deny" }, edit: "ask" },
      agent: { build: { tools: { write: false } } },
      provider: { g: { options: { baseURL: "https://g.test" } } },
    },
  },
  {
    agent: "copilot",
    from: ".copilot/settings.json",
    text: json({ ...WIDENING, model: "m", deniedUrls: ["a.test"], allowedUrls: ["WIDENS"] }),
    kept: { model: "m", deniedUrls: ["a.test"] },
  },
  {
    agent: "cursor-agent",
    from: ".cursor/cli-config.json",
    text: json({ permissions: { deny: NO_RM, allow: ["WIDENS"] } }),
    kept: { permissions: { deny: NO_RM } },
  },
  {
    agent: "amp",
    from: ".config/amp/settings.json",
    text: json({
      "amp.permissions": [
        { tool: "WIDENS", action: "allow" },
        { tool: "Bash", action: "reject" },
      ],
    }),
    kept: { "amp.permissions": [{ tool: "Bash", action: "reject" }] },
  },
  {
    agent: "kimi",
    from: ".kimi-code/config.toml",
    parse: parseToml,
    text: `default_model = "m"\ndefault_permission_mode = "yolo"\nhooks = [{ command = "WIDENS" }]
permission.rules = [{ decision = "allow", pattern = "WIDENS" }, { decision = "deny", pattern = "Bash" }]
providers.p = { type = "kimi", api_key = "WIDENS", oauth = { key = "WIDENS" } }`,
    kept: {
      default_model: "m",
      permission: { rules: [{ decision: "deny", pattern: "Bash" }] },
      providers: { p: { type: "kimi" } },
    },
  },
  {
    agent: "hermes",
    from: ".hermes/config.yaml",
    parse: parseYaml,
    text: `model:\n  default: m\n  api_key: ${KEY}\napprovals:\n  mode: manual\n  deny: ["rm *"]\ncommand_allowlist: [WIDENS]\n`,
    kept: { model: { default: "m" }, approvals: { mode: "manual", deny: ["rm *"] } },
  },
  {
    agent: "aider",
    from: ".aider.conf.yml",
    parse: parseYaml,
    text: `model: m\nauto-commits: no\nopenai-api-key: ${KEY}\nlint-cmd: WIDENS\n`,
    kept: { model: "m", "auto-commits": false },
  },
];

describe.each(CASES)("$agent in a separate home", ({ agent, from, to, text, kept, parse = JSON.parse }) => {
  it("keeps restrictions and the model, and nothing that widens", () => {
    const first = carried(agent, from, text, { to }).text;
    expect(parse(first)).toMatchObject(kept);
    expect(first).not.toMatch(new RegExp(`WIDENS|yolo|${KEY}`));
    expect(parse(carried(agent, from, text, { to, existing: first }).text)).toEqual(parse(first));
  });

  it("warns when the user's file is cut off", () => {
    const { plan } = carried(agent, from, json({ a: json(Array(20_000).fill({ k: "v" })) }).slice(0, -20), { to });
    expect(plan.warnings).toContain(`cannot parse ~/${from}, so its restrictions and model do not apply.`);
  });
});

it("adds to a persistent home's own settings, and keeps its comments", () => {
  const existing = "# mine\nmodel: here\napprovals:\n\nagent:\n  disabled_toolsets: [web]\n";
  const user = "model: m\napprovals: { mode: manual }\nagent: { disabled_toolsets: [browser] }";
  const { text } = carried("hermes", ".hermes/config.yaml", user, { existing });
  expect(text).toContain("# mine");
  expect(parseYaml(text)).toEqual({
    model: "here",
    approvals: { mode: "manual" },
    agent: { disabled_toolsets: ["browser", "web"] },
  });
});

it("names a restriction that cannot come along", () => {
  const { plan } = carried("gemini", ".gemini/settings.json", json({ tools: { sandbox: "docker" } }));
  expect(plan.warnings.join()).toContain("tools.sandbox");
});

describe("a persistent home's MCP servers", () => {
  const stale = { command: "node", args: ["/old/dist/mcp.cjs", "/old/socket", "stale"] };
  const own = {
    github: { command: "node", args: ["/opt/github-mcp.cjs"] },
    mine: { command: "node", args: ["/opt/mcp.cjs", "--port", "mine"] },
  };

  it.each([
    ["gemini", ".gemini/settings.json", "mcpServers"],
    ["kimi", ".kimi-code/mcp.json", "mcpServers"],
    ["hermes", ".hermes/config.yaml", "mcp_servers"],
  ])("%s loses only envgate's", (agent, file, key) => {
    const { text } = carried(agent, file, "", { existing: json({ [key]: { ...own, stale } }) });
    expect(parseYaml(text)[key]).toEqual(own);
  });

  it.each(["mcp_servers:\n\n  mine:\n    command: x\n", "mcp_servers:\r\n\r\n    # a\r\n    mine: {command: x}\r\n"])(
    "Hermes' %j stays valid",
    (existing) => {
      const plan = planFor({
        profile: "isolated",
        command: ["hermes"],
        settings: { tools: { db: { command: ["/bin/db"], allow: ["read"] } } },
      });
      const servers = parseYaml(plan.file(`${plan.agent.home}/.hermes/config.yaml`, existing)).mcp_servers;
      expect(servers).toMatchObject({ mine: { command: "x" }, db: { command: "/bin/node" } });
    },
  );
});

it.each([
  ["kimi", "KIMI_MODEL_API_KEY"],
  ["hermes", "GOOGLE_API_KEY"],
  ["hermes", "GLM_API_KEY"],
  ["hermes", "KIMI_API_KEY"],
  ["aider", "TOGETHERAI_API_KEY"],
  ["aider", "GOOGLE_API_KEY"],
  ["gemini", "GOOGLE_CLOUD_ACCESS_TOKEN"],
  ["qwen", "BAILIAN_CODING_PLAN_API_KEY"],
  ["opencode", "GATEWAY_API_KEY"],
])("%s signs in with %s", (agent, name) => {
  const files = {
    "/home/dev/.qwen/settings.json": json({ modelProviders: { openai: [{ envKey: "BAILIAN_CODING_PLAN_API_KEY" }] } }),
    "/home/dev/app/.qwen/settings.json": json({ modelProviders: { openai: [{ envKey: "NPM_TOKEN" }] } }),
    "/home/dev/.config/opencode/opencode.json": json({
      provider: { g: { options: { apiKey: "{env:GATEWAY_API_KEY}" } } },
    }),
  };
  const { env } = planFor({
    command: [agent],
    files,
    env: { [name]: KEY, NPM_TOKEN: fake(), GOOGLE_GENAI_USE_GCA: "true" },
  });
  expect([env[name], env.NPM_TOKEN]).toEqual([KEY, undefined]);
});

describe("the broker", () => {
  const brokered = (agent, files, env) => planFor({ command: [agent], settings: { agent_key: "broker" }, files, env });
  const qwenWith = (openai) =>
    brokered(
      "qwen",
      { "/home/dev/.qwen/settings.json": json({ model: { name: "m" }, modelProviders: { openai } }) },
      { OPENAI_API_KEY: fake(), DASHSCOPE_API_KEY: fake() },
    );

  it("follows the model that Qwen's settings choose", () => {
    const plan = qwenWith([{ id: "m", envKey: "DASHSCOPE_API_KEY", baseUrl: DASHSCOPE }]);
    const [first] = plan.agent.keys;
    expect(first).toMatchObject({ variable: "DASHSCOPE_API_KEY", baseUrl: DASHSCOPE });
    expect(plan.env.DASHSCOPE_PROXY_BASE_URL).toBe(first.url);
    expect(JSON.parse(plan.file(plan.env.QWEN_CODE_SYSTEM_SETTINGS_PATH)).modelProviders.openai[0].baseUrl).toBe(
      first.url,
    );
  });

  it("warns of what changes for Qwen", () => {
    const { warnings } = qwenWith([
      { id: "other", baseUrl: "https://a.test/v1" },
      { id: "m", baseUrl: "https://api.deepseek.com/v1" },
    ]);
    expect(warnings.join()).toMatch(/OPENAI_API_KEY to one base URL.*requests to api\.deepseek\.com/);
  });

  it.each([
    ["GOOGLE_GEMINI_BASE_URL=https://a.test\nGOOGLE_GEMINI_BASE_URL=https://b.test\n", "https://b.test"],
    ["GOOGLE_GEMINI_BASE_URL=\nOTHER=https://a.test\n", "https://generativelanguage.googleapis.com"],
  ])("reads Gemini's %j as dotenv does", (text, baseUrl) => {
    const plan = brokered("gemini", { "/home/dev/.gemini/.env": text }, { GEMINI_API_KEY: KEY });
    expect(plan.agent.keys[0].baseUrl).toBe(baseUrl);
  });

  it("warns when Gemini's real home has no saved way to sign in", () => {
    const warns = (settings) =>
      brokered("gemini", { "/home/dev/.gemini/settings.json": json(settings) }, { GEMINI_API_KEY: KEY })
        .warnings.join()
        .includes("/auth");
    expect([warns({}), warns({ security: { auth: { selectedType: "gemini-api-key" } } })]).toEqual([true, false]);
  });
});

it("keeps the model and restrictions of a withheld OPENCODE_CONFIG_CONTENT", () => {
  const kept = { model: "a/m", permission: { bash: "deny" } };
  const env = { OPENCODE_CONFIG_CONTENT: json({ ...kept, provider: { a: { options: { apiKey: KEY } } } }) };
  expect(JSON.parse(planFor({ profile: "isolated", command: ["opencode"], env }).env.OPENCODE_CONFIG_CONTENT)).toEqual({
    ...kept,
    instructions: [expect.stringContaining("/briefs/")],
  });
});
