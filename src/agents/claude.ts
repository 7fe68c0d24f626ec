import type { Agent, AgentContext } from "../policy/agent";
import { isOn } from "../policy/host";
import { AWS_SIGN_IN } from "./clouds";
import { asText, dig, parseJson, userFile, variable } from "./context";

const SIGN_IN = [
  "ANTHROPIC_API_KEY",
  "ANTHROPIC_AUTH_TOKEN",
  "CLAUDE_CODE_OAUTH_TOKEN",
  "CLAUDE_CODE_OAUTH_REFRESH_TOKEN",
  "CLAUDE_CODE_CLIENT_KEY_PASSPHRASE",
  "ANTHROPIC_CUSTOM_HEADERS",
  "ANTHROPIC_FOUNDRY_API_KEY",
];

/** A variable as Claude sees it: `env` in the user's settings wins. A project's settings never count. */
function setting(context: AgentContext, name: string): string | undefined {
  const settings = parseJson(context.read(userFile(context, "CLAUDE_CONFIG_DIR", ".claude", "settings.json")));
  const value = dig(settings, "env", name);
  return (value === undefined ? undefined : asText(String(value))) ?? variable(context, name);
}

export const claude: Agent = {
  id: "claude",
  commands: ["claude"],
  packages: ["@anthropic-ai/claude-code"],
  marker: "CLAUDECODE",
  settings: [
    "ANTHROPIC_*",
    "CLAUDE_CODE_*",
    "AWS_REGION",
    "AWS_PROFILE",
    "GOOGLE_APPLICATION_CREDENTIALS",
    "CLOUD_ML_REGION",
    "VERTEX_REGION_*",
    "MAX_THINKING_TOKENS",
    "MAX_MCP_OUTPUT_TOKENS",
    "MCP_*TIMEOUT",
    "BASH_*_TIMEOUT_MS",
    "API_TIMEOUT_MS",
    "DISABLE_TELEMETRY",
    "DISABLE_AUTOUPDATER",
    "DISABLE_ERROR_REPORTING",
  ],
  signIn: (context) => [
    ...SIGN_IN,
    ...(isOn(setting(context, "CLAUDE_CODE_USE_BEDROCK")) ? AWS_SIGN_IN : []),
    ...(isOn(setting(context, "CLAUDE_CODE_USE_VERTEX")) ? ["GOOGLE_APPLICATION_CREDENTIALS"] : []),
  ],
  projectSettings: [".claude/settings.json", ".claude/settings.local.json", ".claude/hooks", ".mcp.json"],
  subscription: (context) => ({
    file: userFile(context, "CLAUDE_CONFIG_DIR", ".claude", ".credentials.json"),
    beatenBy: ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"],
  }),
  reloads: () => ({ shellStartup: true }),
};
