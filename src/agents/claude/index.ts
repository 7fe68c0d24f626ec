import { asList, asTable, asText, merged, type Table, valueAt } from "../../base/data";
import { isOn } from "../../base/host";
import type { PlannedFile } from "../../base/planned-file";
import type { Agent, AgentContext, AgentSetup, Integrations } from "../agent";
import { afterLastFlag, flagValues } from "../shared/flags";
import { serverTable } from "../shared/mcp-format";
import { mcpInJson } from "../shared/mcp-places";
import { ANTHROPIC_HOSTS, bedrockHosts, vertexHosts } from "../shared/providers";
import { combineSetups, jsonFile } from "../shared/setup";
import { isEmpty, layered } from "../shared/tables";
import { joinPath, trustAnswersFor } from "../shared/user-files";
import { claudeBrief } from "./brief";
import {
  brokerDifferences,
  brokerSetup,
  connection,
  maskPins,
  maskRecipe,
  unknownDestination,
  upstreams,
} from "./broker";
import { carriedSetup } from "./carried";
import { givenSettings, statePath, userState } from "./config";
import { daemonSetup } from "./daemon";
import { ENV_FILE, envFileSetup, namesInSettings } from "./env-file";
import { claudeGuard, SIGN_IN_FOLDER } from "./guard";
import { claudeDialect, hookSettings } from "./hook";
import { inspection, maskHooks, proxyPins } from "./inspection";
import { maskHookSettings } from "./mask-hooks";
import { namedPaths } from "./named-paths";
import { setting } from "./setting";
import { signInFacts } from "./sign-in";
import { firstFlagAt, isPrinting, isRemoteControl, startsNoSession } from "./subcommands";

function cloudHosts(context: AgentContext): string[] {
  if (isOn(setting(context, "CLAUDE_CODE_USE_VERTEX"))) return vertexHosts(setting(context, "CLOUD_ML_REGION"));
  return isOn(setting(context, "CLAUDE_CODE_USE_BEDROCK")) ? bedrockHosts(setting(context, "AWS_REGION")) : [];
}

function onboarding(context: AgentContext, home: string, { keys }: Integrations): PlannedFile {
  const user = userState(context);
  const trusted = trustAnswersFor(context, user.projects).filter(
    ([, it]) => valueAt(it, "hasTrustDialogAccepted") === true,
  );
  // Claude asks about a key that it has not seen, and remembers it by its last 20 characters.
  const approved = keys.flatMap(({ placeholder }) => placeholder?.slice(-20) ?? []);
  return jsonFile(joinPath(context, home, ".claude", ".claude.json"), (existing) => ({
    hasCompletedOnboarding: true,
    theme: existing.theme ?? asText(user.theme),
    customApiKeyResponses: {
      approved: [...asList(valueAt(existing, "customApiKeyResponses", "approved")).slice(-20), ...approved],
    },
    projects: Object.fromEntries(trusted.map(([folder]) => [folder, { hasTrustDialogAccepted: true }])),
  }));
}

export function setUpClaude(context: AgentContext, integrations: Integrations, readsProject = true): AgentSetup {
  const { home, keys } = integrations;
  return combineSetups(
    daemonSetup(context, integrations),
    !startsNoSession(context) && envFileSetup(context, integrations),
    keys[0] && brokerSetup(context, keys[0], readsProject),
    home !== undefined && { files: [onboarding(context, home, integrations)] },
    home !== undefined && carriedSetup(context, home, integrations),
  );
}

/** What a session's settings must gain, or a settings file could undo the rest of the set-up. */
export function withLaunchSettings(context: AgentContext, integrations: Integrations, own: Table): Table {
  const { env } = envFileSetup(context, integrations);
  const envFile = env && namesInSettings(context).includes(ENV_FILE) ? { env } : {};
  const hooked = layered(own, maskHookSettings(context, integrations.maskHooks));
  return merged(merged(hooked, envFile), maskPins(context, integrations.keys) ?? proxyPins(context, integrations));
}

const REMOTE_SETTINGS =
  "with envgate's --settings, Remote Control turns on neither auto-compact nor auto mode for a session that a project on claude.ai starts. To avoid that: --no-mask";

/** A later `--settings` replaces an earlier one, so the user's own is merged into envgate's, which goes last. */
function settingsFlag(context: AgentContext, integrations: Integrations): AgentSetup {
  const { hook, launchFilesDir } = integrations;
  const own = givenSettings(context);
  const isPrivate = !isEmpty(withLaunchSettings(context, integrations, {}));
  if (!own || (!hook && !isPrivate)) return {};
  const given = flagValues(context, "--settings").at(-1);
  const settings = withLaunchSettings(context, integrations, merged(own, hook ? hookSettings(context, hook, own) : {}));
  const argsAt = given === undefined ? firstFlagAt(context) : afterLastFlag(context, "--settings");
  if (given === undefined && !isPrivate) return { args: ["--settings", JSON.stringify(settings)], argsAt };
  // The user's settings may hold a secret, and the broker's address is private. Neither may become an argument.
  const path = joinPath(context, launchFilesDir, "settings.json");
  const warnings = isRemoteControl(context) && given === undefined ? [REMOTE_SETTINGS] : [];
  return { args: ["--settings", path], argsAt, files: [jsonFile(path, settings)], warnings };
}

/** Joined with `=`, or the flag would take the prompt for a second configuration. */
const serversSetup = ({ servers }: Integrations): AgentSetup => ({
  args: servers.length > 0 ? [`--mcp-config=${JSON.stringify({ mcpServers: serverTable(servers) })}`] : [],
});

function serversForFolder(state: Table, folder: string): { settings: Table; switchedOff: unknown[] } {
  const settings = asTable(valueAt(state, "projects", folder));
  return { settings, switchedOff: [settings.disabledMcpServers, settings.disabledMcpjsonServers].flatMap(asList) };
}

export const claude: Agent = {
  id: "claude",
  commands: ["claude"],
  packages: ["@anthropic-ai/claude-code"],
  resumeArguments: ["--continue"],
  installedAs: /\/claude\/versions\/[\d.]+$/,
  // The older installer puts it here, behind an alias.
  programInHome: ".claude/local/claude",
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
  maintenance: [
    "update",
    "upgrade",
    "install",
    "auth login",
    "auth logout",
    "setup-token",
    "mcp add|add-json|add-from-claude-desktop|remove|logout|reset-project-choices ...",
    "plugin|plugins install|i|uninstall|remove|enable|disable|update|configure|prune|autoremove|init|new ...",
    "plugin|plugins marketplace add|remove|rm|update ...",
    "auto-mode reset",
  ],
  hosts: ANTHROPIC_HOSTS,
  configuredHosts: cloudHosts,
  mcpPlaces: { ...mcpInJson((it) => [statePath(it)], [".mcp.json"]), forFolder: serversForFolder },
  places: [
    ["private", "~", ".claude .claude.json .claude.json.backup"],
    ["private", "~/.cache", "claude-cli-nodejs"],
    ["secret", "~/.claude", ".credentials.json"],
    ["settings", "~", ".claude.json"],
    // The state file is in this folder only where CLAUDE_CONFIG_DIR has moved it.
    ["settings", "~/.claude", "settings.json settings.local.json .claude.json"],
    ["settings", "**", ".mcp.json"],
    ["toolchain", "$DATA", "claude"],
    ["transcripts", "~/.claude", "projects history.jsonl file-history shell-snapshots todos tasks plans"],
    ["transcripts", "~/.claude", "paste-cache debug transcripts"],
  ],
  ...signInFacts,
  projectSettings: [".claude/settings.json", ".claude/settings.local.json", ".claude/hooks", ".mcp.json"],
  projectSkills: [".claude/skills", ".claude/commands", ".claude/agents"],
  permissionsFile: ".claude/settings.local.json",
  reloads: () => ({ shellStartup: true }),
  sessionNotes: { files: "sessions/*.json", shared: ["history.jsonl", "shell-snapshots"] },
  homes: { CLAUDE_CONFIG_DIR: ".claude" },
  certificateVariables: ["SSL_CERT_FILE"],
  baseUrlVariables: ["ANTHROPIC_BASE_URL"],
  unknownDestination,
  connection,
  upstreams,
  brokerDifferences,
  maskRecipe,
  maskHooks,
  inspection,
  hook: claudeDialect,
  setUp(context, integrations) {
    const common = setUpClaude(context, integrations);
    if (startsNoSession(context)) return common;
    return combineSetups(common, settingsFlag(context, integrations), serversSetup(integrations));
  },
  mcp: { through: "flags" },
  brief: claudeBrief,
  guard: claudeGuard,
  namedPaths,
  guardVariables: [SIGN_IN_FOLDER],
  takesOverScreen: (context) => !isPrinting(context),
};
