import { type MachineOptions, MODEL_URL, OWN_KEY, PROJECT } from "./machine";

const CLAUDE_ENV = {
  ANTHROPIC_API_KEY: OWN_KEY,
  ANTHROPIC_BASE_URL: MODEL_URL,
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
};

export const CODEX_CONFIG = `check_for_update_on_startup = false
analytics.enabled = false
features.plugins = false
features.apps = false
model_provider = "mock"
model_providers.mock = { name = "mock", base_url = "${MODEL_URL}/v1", env_key = "OPENAI_API_KEY", wire_api = "responses" }
`;

/** Without it, Codex's terminal interface stops to ask about the folder. */
export const CODEX_TRUST = `projects."${PROJECT}".trust_level = "trusted"\n`;

export const GEMINI_SETTINGS = {
  privacy: { usageStatisticsEnabled: false },
  general: { enableAutoUpdate: false },
  security: { auth: { selectedType: "gemini-api-key" } },
};

/** How a user starts each agent for one prompt, signed in by API key, against the mock model. */
export const RECIPES: Record<string, MachineOptions & { argv: string[] }> = {
  claude: { argv: ["claude", "-p", "go", "--permission-mode", "manual", "--allowedTools", "Bash"], env: CLAUDE_ENV },
  "claude-acp": { argv: ["claude-agent-acp"], env: CLAUDE_ENV, acp: {} },
  codex: {
    argv: ["codex", "exec", "go"],
    env: { OPENAI_API_KEY: OWN_KEY },
    files: { "home/.codex/config.toml": CODEX_CONFIG },
  },
  gemini: {
    argv: ["gemini", "-p", "go", "--yolo"],
    env: { GEMINI_API_KEY: OWN_KEY, GOOGLE_GEMINI_BASE_URL: MODEL_URL, GEMINI_CLI_TRUST_WORKSPACE: "true" },
    files: { "home/.gemini/settings.json": JSON.stringify(GEMINI_SETTINGS) },
  },
  opencode: {
    argv: ["opencode", "run", "-m", "anthropic/claude-sonnet-4-5", "go"],
    env: {
      ANTHROPIC_API_KEY: OWN_KEY,
      ANTHROPIC_BASE_URL: `${MODEL_URL}/v1`,
      OPENCODE_DISABLE_AUTOUPDATE: "1",
      OPENCODE_DISABLE_MODELS_FETCH: "1",
      OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
      npm_config_registry: `${MODEL_URL}/npm/`,
    },
  },
  qwen: {
    argv: ["qwen", "-p", "go", "--yolo"],
    env: {
      OPENAI_API_KEY: OWN_KEY,
      OPENAI_BASE_URL: `${MODEL_URL}/v1`,
      OPENAI_MODEL: "mock",
      QWEN_USAGE_STATISTICS_ENABLED: "false",
    },
  },
  copilot: {
    argv: ["copilot", "-p", "go", "--allow-all-tools"],
    env: {
      COPILOT_PROVIDER_API_KEY: OWN_KEY,
      COPILOT_PROVIDER_BASE_URL: `${MODEL_URL}/v1`,
      COPILOT_MODEL: "mock",
      COPILOT_OFFLINE: "true",
      COPILOT_AUTO_UPDATE: "false",
    },
  },
};

export const AGENTS = Object.keys(RECIPES);
