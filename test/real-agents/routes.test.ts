// The real agents other than Claude, alone and behind envgate: the same host, path and credential, and no secret.
import { expect } from "vitest";
import { itWith } from "../support/extras";
import { fake } from "../support/world";
import { type DriveOptions, driveAgent } from "./support/drive";
import { ENVGATE, MACHINE_NEEDS, MODEL_URL, PLANTED } from "./support/machine";
import { CODEX_CONFIG, CODEX_TRUST, GEMINI_SETTINGS } from "./support/recipes";
import { SUBSCRIPTIONS } from "./support/subscriptions";
import { mockVendor } from "./support/vendor";

const it = itWith(...MACHINE_NEEDS, "openssl");
const TIMEOUT = 240_000;
const json = JSON.stringify;

const stripe = fake("sk_live_");
const GATEWAY = "https://gateway.corp.test";

function task({ env, files, ...more }: DriveOptions = {}): DriveOptions {
  const mock = mockVendor();
  return {
    vendor: mock.vendor,
    shell: "cat keys.txt",
    watch: { stripe },
    timeout: 60_000,
    ...more,
    env: { ...mock.env, ...env },
    files: { ...mock.files, "home/project/keys.txt": `PORT=4321\nSTRIPE_KEY=${stripe}\n`, ...files },
  };
}

const CODEX_USER = "home/.codex/config.toml";
const NO_PROVIDER = CODEX_CONFIG.replace(/^model_provider.*\n/gm, "");
const provider = (url = `${GATEWAY}/v1`) =>
  `model_provider = "corp"\n[model_providers.corp]\nname = "corp"\nbase_url = "${url}"\nenv_key = "OPENAI_API_KEY"\n`;

const workspace = (origin: string): DriveOptions => ({
  files: SUBSCRIPTIONS.codex("enterprise").files,
  replies: {
    "/config/bundle": {},
    "/accounts/check": {
      accounts: [{ id: "account", workspace_backend_origin: origin, account_routing_override: "us" }],
    },
  },
});

const QWEN_AT = (baseUrl: string, more = {}) =>
  json({
    security: { auth: { selectedType: "openai" } },
    model: { name: "mock" },
    modelProviders: { openai: [{ id: "mock", envKey: "OPENAI_API_KEY", baseUrl, ...more }] },
  });
const OPENCODE_AT = json({ provider: { anthropic: { options: { baseURL: `${GATEWAY}/v1` } } } });
const NO_GEMINI_URL = { GOOGLE_GEMINI_BASE_URL: undefined };
const GEMINI_USER = "home/.gemini/settings.json";
const GEMINI_UNCHOSEN = json({ ...GEMINI_SETTINGS, security: {} });
const COPILOT_MODEL = {
  id: "gpt-4.1",
  name: "GPT-4.1",
  model_picker_enabled: true,
  policy: { state: "enabled" },
  supported_endpoints: ["/chat/completions"],
  capabilities: {
    type: "chat",
    family: "gpt-4.1",
    supports: { tool_calls: true, streaming: true },
    limits: { max_prompt_tokens: 100_000, max_context_window_tokens: 128_000 },
  },
};

/** `levels` are the further flags to try it with. */
const SET_UPS: Record<string, Record<string, DriveOptions & { levels?: string[] }>> = {
  codex: {
    "a system provider": {
      files: { [CODEX_USER]: NO_PROVIDER, "etc/codex/config.toml": provider() },
      levels: ["--mask"],
    },
    "a managed provider": { files: { "etc/codex/managed_config.toml": provider() }, levels: ["--guard"] },
    "a managed provider on loopback": { files: { "etc/codex/managed_config.toml": provider(`${MODEL_URL}/corp/v1`) } },
    "a required provider": { files: { "etc/codex/requirements.toml": provider() } },
    "a project's provider": {
      files: { [CODEX_USER]: CODEX_CONFIG + CODEX_TRUST, "home/project/.codex/config.toml": provider() },
    },
    "a proxy in its .env": {
      env: { HTTPS_PROXY: undefined },
      files: { [CODEX_USER]: NO_PROVIDER + provider(), "home/.codex/.env": `HTTPS_PROXY=${MODEL_URL}\n` },
    },
    "a workspace that has its own host": { ...workspace(GATEWAY), levels: ["--guard"] },
    "a workspace that has a region": {
      ...workspace("https://chatgpt.com"),
      levels: ["--allow-host=example.com --guard"],
    },
    chatgpt_base_url: {
      files: {
        ...SUBSCRIPTIONS.codex().files,
        "etc/codex/config.toml": `chatgpt_base_url = "${GATEWAY}/backend-api/"\n`,
      },
      replies: workspace(GATEWAY).replies,
    },
  },
  gemini: {
    "only a key": { env: NO_GEMINI_URL, files: { [GEMINI_USER]: GEMINI_UNCHOSEN } },
    "a gateway and a proxy in the project's .env": {
      env: { ...NO_GEMINI_URL, HTTPS_PROXY: undefined },
      files: { "home/project/.env": `GOOGLE_GEMINI_BASE_URL=${GATEWAY}\nHTTPS_PROXY=${MODEL_URL}\n` },
    },
  },
  qwen: {
    "a gateway in the system's defaults": {
      env: { OPENAI_BASE_URL: undefined },
      files: { "etc/qwen-code/system-defaults.json": QWEN_AT(`${GATEWAY}/v1`) },
    },
    "a project's gateway": { files: { "home/project/.qwen/settings.json": QWEN_AT(`${GATEWAY}/v1`) } },
    "a gateway in the project's .env, and a proxy in its settings": {
      env: { OPENAI_BASE_URL: undefined, HTTPS_PROXY: undefined },
      files: {
        "home/project/.env": `OPENAI_BASE_URL=${GATEWAY}/v1\n`,
        "home/.qwen/settings.json": json({ proxy: MODEL_URL }),
      },
    },
    "a header in a model's entry": {
      env: { OPENAI_BASE_URL: undefined },
      files: {
        "home/.qwen/settings.json": QWEN_AT(`${GATEWAY}/v1`, {
          generationConfig: { customHeaders: { "x-api-key": fake() } },
        }),
      },
    },
  },
  opencode: {
    "a managed gateway": { files: { "etc/opencode/opencode.json": OPENCODE_AT } },
    "a project's gateway": { files: { "home/project/opencode.json": OPENCODE_AT } },
    "a ChatGPT sign-in": {
      argv: ["opencode", "run", "-m", "openai/gpt-5.5", "go"],
      files: {
        "home/.local/share/opencode/auth.json": json({
          openai: { type: "oauth", access: fake(), refresh: fake(), expires: Date.UTC(2099, 0), accountId: "account" },
        }),
      },
    },
  },
  copilot: {
    "a GitHub sign-in": {
      env: {
        COPILOT_GITHUB_TOKEN: fake("gho_", 36),
        COPILOT_MODEL: COPILOT_MODEL.id,
        COPILOT_PROVIDER_API_KEY: undefined,
        COPILOT_PROVIDER_BASE_URL: undefined,
        COPILOT_OFFLINE: undefined,
      },
      replies: {
        "/copilot_internal/user": {
          login: "dev",
          copilot_plan: "business",
          chat_enabled: true,
          cli_enabled: true,
          endpoints: { api: "https://api.business.githubcopilot.com" },
        },
        "/user": { login: "dev", id: 1 },
        "/models": { data: [COPILOT_MODEL] },
      },
    },
  },
};

function routesOf({ requests }): string[] {
  const line = ({ url, headers }) => {
    const chosen = Object.keys(headers).filter((name) => /authorization|api-key|account|routing-override/.test(name));
    const path = url.replace(/^http:\/\/[^/]*|\?.*/g, "");
    return [headers.host + path, ...chosen.sort().map((name) => `${name}: ${headers[name]}`)].join(" ");
  };
  return [...new Set<string>(requests.filter(({ tools }) => tools.length > 0).map(line))].sort();
}

for (const [agent, setUps] of Object.entries(SET_UPS)) {
  for (const [name, { levels = [], ...setUp }] of Object.entries(setUps)) {
    it(
      `${agent} goes the same way with ${name}`,
      async () => {
        const options = task(setUp);
        const alone = await driveAgent(agent, { ...options, envgate: false });
        expect(alone.leaked, alone.output + json(alone.requests.map(({ url }) => url))).toEqual(["stripe"]);
        for (const flags of [[], ...levels.map((level) => level.split(" "))]) {
          const run = await driveAgent(agent, { ...options, flags });
          expect(run.exit, run.output).toBe(0);
          expect(run.toModel, run.output).toMatch(/PORT=4321.*STRIPE_KEY=(\[envgate:|\S*withheld)/s);
          expect(run.leaked).toEqual([]);
          expect(routesOf(run), String(flags)).toEqual(routesOf(alone));
          expect(run.stderr).not.toContain("envgate: warning");
        }
      },
      TIMEOUT,
    );
  }
}

it(
  "Codex's commands get neither the proxy's variables nor a withheld name from ~/.bashrc",
  async () => {
    const files = {
      "etc/codex/managed_config.toml": provider(`${MODEL_URL}/v1`),
      "home/.bashrc": `export GH_TOKEN=${PLANTED.GH_TOKEN}\n`,
      "home/.profile": ". ~/.bashrc\n",
    };
    const shell = `echo "[\${GH_TOKEN+token}\${HTTPS_PROXY+proxy}]"; GH_TOKEN=mine bash -c 'echo "given $GH_TOKEN"'`;
    const run = await driveAgent("codex", task({ files, shell, env: { HTTPS_PROXY: undefined } }));
    expect(run.toModel, run.output).toContain("[]");
    expect(run.toModel).toContain("given mine");
  },
  TIMEOUT,
);

it(
  "a bypass stops Codex's tools, and is said at exit",
  async () => {
    // The wrapper sends it elsewhere after envgate has read its configuration.
    const wrapper = '#!/bin/sh\nexport no_proxy="127.0.0.1" NO_PROXY="127.0.0.1"\nexec codex "$@"\n';
    const files = { "etc/codex/managed_config.toml": provider(`${MODEL_URL}/v1`), "home/bin/codex": wrapper };
    const run = await driveAgent("codex", task({ files, argv: ["/home/dev/bin/codex", "exec", "go"] }));
    expect(run.leaked).toEqual([]);
    expect(run.toModel, run.output).toContain("envgate stopped this tool");
    expect(run.stderr).toContain("none of codex's requests passed the mask");
  },
  TIMEOUT,
);

it(
  "Codex lists the same MCP servers, and resumes a session that it began alone",
  async () => {
    const envgate = `${ENVGATE["this Node"].join(" ")} run --`;
    const steps = ["codex exec first-prompt", `${envgate} codex mcp list`, `${envgate} codex exec resume --last again`];
    const config = `${NO_PROVIDER}mcp_servers.listed = { command = "true", enabled = false }\n`;
    for (const file of ["config.toml", "managed_config.toml"]) {
      const files = { [CODEX_USER]: config, [`etc/codex/${file}`]: provider() };
      const run = await driveAgent("codex", task({ files, envgate: false, argv: ["sh", "-c", steps.join(" && ")] }));
      expect(run.exit, run.output).toBe(0);
      expect(run.stdout).toContain("listed");
      expect(json(run.requests.at(-1).body)).toMatch(/first-prompt.*\[envgate:.*again/s);
      expect(run.stderr).not.toContain("envgate: warning");
    }
  },
  TIMEOUT,
);
