import { asList, parseJson, valueAt } from "../base/data";
import { isWithin } from "../base/host";
import type { PlannedFile } from "../base/planned-file";
import { Secret } from "../base/secret";
import type { Agent, AgentContext, AgentSetup, GatedServer, Hook, HookDialect, Inspection, Upstream } from "./agent";
import type { BriefRecipe } from "./brief";
import type { GuardContext, GuardRecipe } from "./guard";
import { type CarryRules, carrySettings } from "./shared/carry-settings";
import { flagValues, hasFlag, operands } from "./shared/flags";
import { byReference, serverTable } from "./shared/mcp-format";
import { mcpInJson } from "./shared/mcp-places";
import { namedByFlag, namedByFlags, programsIn } from "./shared/named-paths";
import { COPILOT_HOSTS } from "./shared/providers";
import { JSON_FORMAT } from "./shared/settings-formats";
import { combineSetups, jsonFile } from "./shared/setup";
import { picked } from "./shared/tables";
import { filesIn, joinPath, projectJson, variable } from "./shared/user-files";

const copilotFile = filesIn("COPILOT_HOME", ".copilot");

const PROVIDER_KEYS = ["COPILOT_PROVIDER_API_KEY", "COPILOT_PROVIDER_BEARER_TOKEN"];
const HEADERS = "COPILOT_PROVIDER_HEADERS";

function upstreams(context: AgentContext): Upstream[] | string {
  const baseUrl = variable(context, "COPILOT_PROVIDER_BASE_URL");
  const type = variable(context, "COPILOT_PROVIDER_TYPE") ?? "openai";
  if (!baseUrl) return "the broker has no recipe for a GitHub sign-in, only for COPILOT_PROVIDER_BASE_URL";
  if (type !== "openai" && type !== "anthropic") return "the broker has no recipe for this COPILOT_PROVIDER_TYPE";
  const headers = {
    lines: new Secret(variable(context, HEADERS)?.replaceAll("\\n", "\n") ?? ""),
    variables: [HEADERS],
  };
  return PROVIDER_KEYS.map((name) => ({
    variable: name,
    api: type,
    baseUrl,
    basePath: type === "openai" ? "/v1" : "",
    headers,
  }));
}

/** GitHub names the host for each plan, under one of these. */
function inspection(context: AgentContext): Inspection | undefined {
  if (variable(context, "COPILOT_PROVIDER_BASE_URL")) return undefined;
  const { lastLoggedInUser, last_logged_in_user } = parseJson(context.read(copilotFile(context, "config.json")));
  const hosts = [
    variable(context, "COPILOT_GH_HOST"),
    variable(context, "GH_HOST"),
    valueAt(lastLoggedInUser ?? last_logged_in_user, "host"),
  ];
  const tenants = hosts.flatMap((host) => /[\w-]+\.ghe\.com/.exec(String(host))?.[0] ?? []);
  const named = [
    variable(context, "COPILOT_API_URL") ?? [],
    ...tenants.map((it) => `https://copilot-api.${it}`),
  ].flat();
  return { reason: "a GitHub sign-in has no base URL", baseUrls: ["https://*.githubcopilot.com", ...named] };
}

function trustAnswers(context: AgentContext, home: string): PlannedFile {
  const user = parseJson(context.read(copilotFile(context, "config.json")));
  const folders = asList(user.trustedFolders ?? user.trusted_folders);
  const here = folders.filter((folder) => isWithin(context.host, String(folder), context.host.cwd));
  return jsonFile(joinPath(context, home, ".copilot", "config.json"), (existing) => ({
    trustedFolders: [...new Set([...asList(existing.trustedFolders), ...here])],
  }));
}

const CARRIED: CarryRules = {
  choices: ["model", "effortLevel", "contextTier", "autoTier", "subagents.agents"],
  denyLists: ["deniedUrls", "disabledMcpServers", "disabledSkills", "permissions.deny", "permissions.ask"],
  strictValues: {
    "permissions.disableBypassPermissionsMode": ["disable"],
    defaultMode: ["plan"],
    defaultPermissionMode: ["manual"],
    memory: [false],
    "ide.autoConnect": [false],
  },
  leftBehind: ["sandbox.enabled"],
};

function userSettings(context: AgentContext, home: string): AgentSetup {
  // Older versions keep the settings in config.json.
  const from = [copilotFile(context, "config.json"), copilotFile(context, "settings.json")];
  const to = joinPath(context, home, ".copilot", "settings.json");
  return carrySettings(context, { from, to, format: JSON_FORMAT, rules: CARRIED });
}

/** A plugin, because the only other place for a hook is the user's own home. */
function hookPlugin(context: AgentContext, launchFilesDir: string, { command, timeoutSeconds }: Hook): AgentSetup {
  const folder = joinPath(context, launchFilesDir, "plugin");
  const hooks = { preToolUse: [{ type: "command", bash: command, timeoutSec: timeoutSeconds }] };
  return {
    args: [`--plugin-dir=${folder}`],
    files: [
      jsonFile(joinPath(context, folder, "plugin.json"), { name: "envgate", hooks: "hooks.json" }),
      jsonFile(joinPath(context, folder, "hooks.json"), { version: 1, hooks }),
    ],
  };
}

const dialect: HookDialect = {
  commandIn({ toolName, toolArgs }) {
    if (typeof toolName === "string" && !/^(bash|powershell)$/.test(toolName)) return undefined;
    return valueAt(typeof toolArgs === "string" ? parseJson(toolArgs) : toolArgs, "command") ?? null;
  },
  block: (reason) => ({ permissionDecision: "deny", permissionDecisionReason: reason }),
  warn: (text) => ({ additionalContext: text }),
  needsFlags: true,
  unscanned: "what is typed into a running shell",
  obstacle(context, hasOwnHome) {
    const project = ["settings.json", "settings.local.json"].flatMap((name) =>
      projectJson(context, ".github", "copilot", name),
    );
    const user = hasOwnHome
      ? []
      : ["settings.json", "config.json"].map((name) => parseJson(context.read(copilotFile(context, name))));
    return [...project, ...user].some((it) => it.disableAllHooks === true) && "its settings have disableAllHooks";
  },
};

function serversSetup(servers: readonly GatedServer[]): AgentSetup {
  const mcpServers = serverTable(servers, (server) => ({ type: "local", tools: ["*"], env: byReference(server) }));
  return { args: [`--additional-mcp-config=${JSON.stringify({ mcpServers })}`] };
}

const FOLDERS = "COPILOT_CUSTOM_INSTRUCTIONS_DIRS";
const SWITCH_OFF = "--no-custom-instructions";

const copilotBrief: BriefRecipe = {
  through: FOLDERS,
  file: { name: ".github/instructions/envgate.instructions.md", content: (text) => `${text}\n` },
  setUp(context, { folder, childValue }) {
    if (hasFlag(context, SWITCH_OFF)) return `${SWITCH_OFF} turns off copilot's only way to take it`;
    if (folder.includes(",")) return `${FOLDERS} cannot name envgate's cache, whose path has a comma`;
    return { env: { [FOLDERS]: [childValue(FOLDERS), folder].filter(Boolean).join(",") } };
  },
};

function copilotGuard(context: GuardContext): GuardRecipe {
  const folder = copilotFile(context);
  const at = (name: string): string => joinPath(context, folder, name);
  return {
    folder,
    hidden: ["*session-state", "session-store.db*", "command-history-state.json", "logs", "ide", "mcp-oauth-config"],
    trusted: ["pkg"],
    workingFiles: ["pkg"],
    settingsFiles: [
      {
        path: at("config.json"),
        format: JSON_FORMAT,
        unredacted: [["copilotTokens"], ["copilot_tokens"]],
        counters: () => [["firstLaunchAt"]],
        chosenByUser: (config) => picked(config, ["trustedFolders"]),
      },
    ],
    separate: [at("session-state")],
  };
}

export const copilot: Agent = {
  id: "copilot",
  commands: ["copilot"],
  packages: ["@github/copilot"],
  resumeArguments: ["--continue"],
  marker: "COPILOT_CLI",
  settings: ["COPILOT_*", "GH_HOST"],
  maintenance: [
    "update",
    "login",
    "mcp add|remove|enable|disable ...",
    "plugin install|uninstall|update|enable|disable ...",
    "plugin marketplace add|remove|update ...",
    "skill add|remove|enable|disable ...",
    "config ...",
  ],
  hosts: COPILOT_HOSTS,
  mcpPlaces: mcpInJson((it) => [copilotFile(it, "mcp-config.json")], [".github/mcp.json"]),
  projectSkills: [".github/skills", ".github/agents"],
  projectSettings: [
    ".github/hooks",
    ".github/copilot/settings.json",
    ".github/copilot/settings.local.json",
    ".github/mcp.json",
  ],
  places: [
    ["private", "~", ".copilot"],
    ["private", "$CONFIG", "github-copilot"],
    ["secret", "$CONFIG/github-copilot", "hosts.json apps.json"],
    ["settings", "~/.copilot", "config.json mcp-config.json"],
    ["toolchain", "~/.cache", "copilot"],
    ["transcripts", "~/.copilot", "session-state history-session-state session-store.db"],
    ["transcripts", "~/.copilot", "command-history-state.json logs"],
  ],
  // It would also take GH_TOKEN and GITHUB_TOKEN, but those open far more than a model.
  signIn: () => ["COPILOT_GITHUB_TOKEN", ...PROVIDER_KEYS, HEADERS],
  signInFiles: (context) => [copilotFile(context, "config.json")],
  homes: { COPILOT_HOME: ".copilot" },
  caches: { COPILOT_CACHE_HOME: "copilot" },
  upstreams,
  inspection,
  answersOnceWith: ["-p", "--prompt"],
  hook: dialect,
  mcp: { through: "flags" },
  setUp: (context, { home, keys: [key], launchFilesDir, hook, servers }) =>
    combineSetups(
      {
        env: key && { COPILOT_PROVIDER_BASE_URL: key.url },
        files: home ? [trustAnswers(context, home)] : [],
      },
      home !== undefined && userSettings(context, home),
      hook && hookPlugin(context, launchFilesDir, hook),
      servers.length > 0 && serversSetup(servers),
    ),
  brief: copilotBrief,
  guard: copilotGuard,
  namedPaths(context, hasOwnHome) {
    const files = hasOwnHome ? [] : ["mcp-config.json", "settings.json"].map((name) => copilotFile(context, name));
    const configs = flagValues(context, "--additional-mcp-config").flatMap((it) => /^@(.+)/s.exec(it)?.[1] ?? []);
    return [
      ...namedByFlags(context, "write", "--add-dir"),
      ...namedByFlags(context, "read", "--plugin-dir", "--attachment"),
      ...namedByFlag(context, "--additional-mcp-config", "read", configs),
      ...files.flatMap((file) => programsIn(context, [file], parseJson(context.read(file)))),
    ];
  },
  takesOverScreen: (context) =>
    operands(context, ["-i", "--interactive", "--model", "--agent", "--resume"]).length === 0,
};
