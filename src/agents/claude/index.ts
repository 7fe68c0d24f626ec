import { asList, asText, valueAt } from "../../base/data";
import type { PlannedFile } from "../../base/planned-file";
import { Secret } from "../../base/secret";
import type { Agent, AgentContext, AgentSetup, BrokeredKey, Integrations, Upstream } from "../agent";
import { serverTable } from "../shared/mcp-format";
import { combineSetups, jsonFile } from "../shared/setup";
import { joinPath, trustAnswersFor } from "../shared/user-files";
import { carriedSetup } from "./carried";
import { setting, userSettings, userState } from "./config";
import { daemonSetup } from "./daemon";
import { claudeDialect, hookSetup } from "./hook";
import { modelVariables } from "./model";
import { cloudsInUse, signIn, subscription, VENDOR_KEYS } from "./sign-in";
import { startsNoSession } from "./subcommands";

const VENDOR = "https://api.anthropic.com";

function upstreams(context: AgentContext): Upstream[] | string {
  if (!userSettings(context)) return "its settings.json is not valid JSON, so its base URL is unknown";
  const [cloud] = cloudsInUse(context);
  if (cloud) return `the broker has no recipe for ${cloud}`;
  const legacy = () => asText(valueAt(userState(context), "env", "ANTHROPIC_BASE_URL"));
  const baseUrl = setting(context, "ANTHROPIC_BASE_URL") ?? legacy() ?? VENDOR;
  const lines = setting(context, "ANTHROPIC_CUSTOM_HEADERS");
  const headers = lines ? { lines: new Secret(lines), variables: ["ANTHROPIC_CUSTOM_HEADERS"] } : undefined;
  return VENDOR_KEYS.map((name) => ({ variable: name, api: "anthropic", baseUrl, basePath: "", headers }));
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

function brokerSetup(context: AgentContext, { url, baseUrl }: BrokeredKey, readsProject: boolean): AgentSetup {
  // With a gateway of the user's own, Claude is behind a base URL anyway.
  const isVendor = new URL(baseUrl).origin === VENDOR;
  const difference =
    "behind the broker, Claude fetches no organisation's managed settings and uses fewer beta features. If you need them: --agent-key pass";
  return {
    // The last stops a project's settings from choosing another base URL.
    env: {
      ...modelVariables(context, readsProject),
      ANTHROPIC_BASE_URL: url,
      CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST: "1",
    },
    warnings: isVendor ? [difference] : [],
  };
}

export function setUpClaude(context: AgentContext, integrations: Integrations, readsProject = true): AgentSetup {
  const { home, keys } = integrations;
  return combineSetups(
    daemonSetup(context, integrations),
    keys[0] && brokerSetup(context, keys[0], readsProject),
    home !== undefined && { files: [onboarding(context, home, integrations)] },
    home !== undefined && carriedSetup(context, home, integrations),
  );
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
  signIn,
  projectSettings: [".claude/settings.json", ".claude/settings.local.json", ".claude/hooks", ".mcp.json"],
  subscription,
  reloads: () => ({ shellStartup: true }),
  homes: { CLAUDE_CONFIG_DIR: ".claude" },
  baseUrlVariables: ["ANTHROPIC_BASE_URL"],
  upstreams,
  hook: claudeDialect,
  setUp(context, integrations) {
    const common = setUpClaude(context, integrations);
    if (startsNoSession(context)) return common;
    const { hook, launchFilesDir } = integrations;
    return combineSetups(common, hook && hookSetup(context, hook, launchFilesDir), serversSetup(integrations));
  },
  mcp: { through: "flags" },
};
