import type { Agent, AgentContext, Hook, PlannedFile, Setup, Upstream, Wiring } from "../policy/agent";
import { isOn } from "../policy/host";
import { Secret } from "../policy/secret";
import { claudeDialect, claudeHookEntry, flagSettings, HOOKS_PINNED } from "./claude-hook";
import { AWS_SIGN_IN } from "./clouds";
import {
  afterLastFlag,
  answersHere,
  asList,
  asText,
  combined,
  dig,
  flagValues,
  jsonFile,
  merged,
  parseJson,
  type Table,
  tryJson,
  userFile,
  variable,
  within,
} from "./context";

const SIGN_IN = [
  "ANTHROPIC_API_KEY",
  "ANTHROPIC_AUTH_TOKEN",
  "CLAUDE_CODE_OAUTH_TOKEN",
  "CLAUDE_CODE_OAUTH_REFRESH_TOKEN",
  "CLAUDE_CODE_CLIENT_KEY_PASSPHRASE",
  "ANTHROPIC_CUSTOM_HEADERS",
  "ANTHROPIC_FOUNDRY_API_KEY",
];

const userSettings = (context: AgentContext): Table | undefined =>
  tryJson(context.read(userFile(context, "CLAUDE_CONFIG_DIR", ".claude", "settings.json")));

const userState = (context: AgentContext): Table =>
  parseJson(context.read(userFile(context, "CLAUDE_CONFIG_DIR", "", ".claude.json")));

/** A variable as Claude sees it: `env` in the user's settings wins. A project's settings never count. */
function setting(context: AgentContext, name: string): string | undefined {
  const given = flagValues(context, "--settings").at(-1);
  const value = dig(given && flagSettings(context, given), "env", name) ?? dig(userSettings(context), "env", name);
  return (value === undefined ? undefined : asText(String(value))) ?? variable(context, name);
}

function upstreams(context: AgentContext): Upstream[] | string {
  if (!userSettings(context)) return "its settings.json is not valid JSON, so its base URL is unknown";
  const cloud = ["BEDROCK", "VERTEX", "FOUNDRY"].find((name) => isOn(setting(context, `CLAUDE_CODE_USE_${name}`)));
  if (cloud) return `the broker has no recipe for CLAUDE_CODE_USE_${cloud}`;
  const legacy = () => asText(dig(userState(context), "env", "ANTHROPIC_BASE_URL"));
  const baseUrl = setting(context, "ANTHROPIC_BASE_URL") ?? legacy() ?? "https://api.anthropic.com";
  const lines = setting(context, "ANTHROPIC_CUSTOM_HEADERS");
  const headers = lines ? { lines: new Secret(lines), variables: ["ANTHROPIC_CUSTOM_HEADERS"] } : undefined;
  return SIGN_IN.slice(0, 3).map((name) => ({ variable: name, api: "anthropic", baseUrl, mount: "", headers }));
}

function onboarding(context: AgentContext, home: string, { keys }: Wiring): PlannedFile {
  const user = userState(context);
  const trusted = answersHere(context, user.projects).filter(([, it]) => dig(it, "hasTrustDialogAccepted") === true);
  // Claude asks about a key that it has not seen, and remembers it by its last 20 characters.
  const approved = keys.map(({ placeholder }) => placeholder.slice(-20));
  return jsonFile(within(context, home, ".claude", ".claude.json"), (existing) => ({
    hasCompletedOnboarding: true,
    theme: existing.theme ?? asText(user.theme),
    customApiKeyResponses: {
      approved: [...asList(dig(existing, "customApiKeyResponses", "approved")).slice(-20), ...approved],
    },
    projects: Object.fromEntries(trusted.map(([folder]) => [folder, { hasTrustDialogAccepted: true }])),
  }));
}

export function setUpClaude(context: AgentContext, wiring: Wiring): Setup {
  const [key] = wiring.keys;
  return {
    // The second stops a project's settings from choosing another base URL.
    env: key ? { ANTHROPIC_BASE_URL: key.url, CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST: "1" } : {},
    files: wiring.home ? [onboarding(context, wiring.home, wiring)] : [],
  };
}

/** A later `--settings` replaces an earlier one, so the user's own is merged into envgate's, which goes last. */
function hookSetup(context: AgentContext, hook: Hook, kit: string): Setup {
  const given = flagValues(context, "--settings").at(-1);
  const own = given === undefined ? {} : (flagSettings(context, given) ?? {});
  const hooks = [...asList(dig(own, "hooks", "PreToolUse")), claudeHookEntry(hook)];
  const settings = merged(own, { ...HOOKS_PINNED, hooks: { PreToolUse: hooks } });
  if (given === undefined) return { args: ["--settings", JSON.stringify(settings)] };
  // The user's settings may hold a secret, which must not become an argument.
  const path = within(context, kit, "settings.json");
  return {
    args: ["--settings", path],
    argsAt: afterLastFlag(context, "--settings"),
    files: [jsonFile(path, settings)],
  };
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
  homes: { CLAUDE_CONFIG_DIR: ".claude" },
  upstreams,
  hook: claudeDialect,
  setUp: (context, wiring) =>
    combined(setUpClaude(context, wiring), wiring.hook && hookSetup(context, wiring.hook, wiring.kit)),
};
