import { asList, asText, valueAt } from "../../base/data";
import { isOn } from "../../base/host";
import type { PlannedFile } from "../../base/planned-file";
import { Secret } from "../../base/secret";
import type { Agent, AgentContext, AgentSetup, Integrations, Upstream } from "../agent";
import { serverTable } from "../shared/mcp-format";
import { AWS_SIGN_IN } from "../shared/providers";
import { combineSetups, jsonFile } from "../shared/setup";
import { joinPath, trustAnswersFor, userFile } from "../shared/user-files";
import { setting, userSettings, userState } from "./config";
import { claudeDialect, hookSetup } from "./hook";

const SIGN_IN = [
  "ANTHROPIC_API_KEY",
  "ANTHROPIC_AUTH_TOKEN",
  "CLAUDE_CODE_OAUTH_TOKEN",
  "CLAUDE_CODE_OAUTH_REFRESH_TOKEN",
  "CLAUDE_CODE_CLIENT_KEY_PASSPHRASE",
  "ANTHROPIC_CUSTOM_HEADERS",
  "ANTHROPIC_FOUNDRY_API_KEY",
];

function upstreams(context: AgentContext): Upstream[] | string {
  if (!userSettings(context)) return "its settings.json is not valid JSON, so its base URL is unknown";
  const cloud = ["BEDROCK", "VERTEX", "FOUNDRY"].find((name) => isOn(setting(context, `CLAUDE_CODE_USE_${name}`)));
  if (cloud) return `the broker has no recipe for CLAUDE_CODE_USE_${cloud}`;
  const legacy = () => asText(valueAt(userState(context), "env", "ANTHROPIC_BASE_URL"));
  const baseUrl = setting(context, "ANTHROPIC_BASE_URL") ?? legacy() ?? "https://api.anthropic.com";
  const lines = setting(context, "ANTHROPIC_CUSTOM_HEADERS");
  const headers = lines ? { lines: new Secret(lines), variables: ["ANTHROPIC_CUSTOM_HEADERS"] } : undefined;
  return SIGN_IN.slice(0, 3).map((name) => ({ variable: name, api: "anthropic", baseUrl, basePath: "", headers }));
}

function onboarding(context: AgentContext, home: string, { keys }: Integrations): PlannedFile {
  const user = userState(context);
  const trusted = trustAnswersFor(context, user.projects).filter(
    ([, it]) => valueAt(it, "hasTrustDialogAccepted") === true,
  );
  // Claude asks about a key that it has not seen, and remembers it by its last 20 characters.
  const approved = keys.map(({ placeholder }) => placeholder.slice(-20));
  return jsonFile(joinPath(context, home, ".claude", ".claude.json"), (existing) => ({
    hasCompletedOnboarding: true,
    theme: existing.theme ?? asText(user.theme),
    customApiKeyResponses: {
      approved: [...asList(valueAt(existing, "customApiKeyResponses", "approved")).slice(-20), ...approved],
    },
    projects: Object.fromEntries(trusted.map(([folder]) => [folder, { hasTrustDialogAccepted: true }])),
  }));
}

export function setUpClaude(context: AgentContext, integrations: Integrations): AgentSetup {
  const [key] = integrations.keys;
  return {
    // The second stops a project's settings from choosing another base URL.
    env: key ? { ANTHROPIC_BASE_URL: key.url, CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST: "1" } : {},
    files: integrations.home ? [onboarding(context, integrations.home, integrations)] : [],
  };
}

/** Joined with `=`, or the flag would take the prompt for a second configuration. */
const serversSetup = ({ servers }: Integrations): AgentSetup => ({
  args: servers.length > 0 ? [`--mcp-config=${JSON.stringify({ mcpServers: serverTable(servers) })}`] : [],
});

export const claude: Agent = {
  id: "claude",
  commands: ["claude"],
  packages: ["@anthropic-ai/claude-code"],
  installedAs: /\/claude\/versions\/[\d.]+$/,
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
    overriddenBy: ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"],
  }),
  reloads: () => ({ shellStartup: true }),
  homes: { CLAUDE_CONFIG_DIR: ".claude" },
  baseUrlVariables: ["ANTHROPIC_BASE_URL"],
  upstreams,
  hook: claudeDialect,
  setUp: (context, integrations) =>
    combineSetups(
      setUpClaude(context, integrations),
      integrations.hook && hookSetup(context, integrations.hook, integrations.launchFilesDir),
      serversSetup(integrations),
    ),
  mcp: { through: "flags" },
};
