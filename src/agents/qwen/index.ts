import { asList, merged, parseJson, type Table, valueAt } from "../../base/data";
import { WITHHELD_FILLER } from "../../policy/detect/value-shape";
import type { Agent, AgentContext, AgentSetup, Hook, Integrations } from "../agent";
import { type CarryRules, carrySettings } from "../shared/carry-settings";
import { operands } from "../shared/flags";
import { AFTER_EVENTS, claudeFormat, hooksOffWith } from "../shared/hook-format";
import { byReference, serverTable } from "../shared/mcp-format";
import { mcpInJson } from "../shared/mcp-places";
import { JSON_FORMAT } from "../shared/settings-formats";
import { namedPathsOf, systemFiles } from "../shared/settings-layers";
import { combineSetups, jsonFile } from "../shared/setup";
import { dotenvCandidates, joinPath, trustAnswersFor } from "../shared/user-files";
import { qwenBrief } from "./brief";
import { qwenGuard } from "./guard";
import {
  brokerSetup,
  connection,
  inspection,
  maskRecipe,
  ownFile,
  QWEN,
  SYSTEM_SETTINGS,
  signIn,
  systemSettingsOf,
  unknownDestination,
  upstreams,
  usableAuthType,
} from "./models";

const CARRIED: CarryRules = {
  choices: [
    "model.name",
    "model.baseUrl",
    "model.reasoningEffort",
    "model.generationConfig",
    "fastModel",
    "security.auth.baseUrl",
  ],
  denyLists: [
    "permissions.deny",
    "permissions.ask",
    "tools.exclude",
    "tools.disabled",
    "mcp.excluded",
    "skills.disabled",
    "slashCommands.disabled",
    "advanced.excludedEnvVars",
  ],
  limits: [
    "modelProviders",
    "providerProtocol",
    "tools.core",
    "mcp.allowed",
    "model.maxSessionTurns",
    "model.maxToolCalls",
    "model.maxWallTimeSeconds",
    "model.sessionTokenLimit",
  ],
  strictValues: { "tools.approvalMode": ["plan", "default", "auto-edit"] },
  leftBehind: ["tools.sandbox", "tools.executionSandbox"],
};

function homeSetup(context: AgentContext, home: string, { childGets, keys }: Integrations): AgentSetup {
  const from = ownFile(context, "settings.json");
  const to = joinPath(context, home, ".qwen", "settings.json");
  const user = parseJson(context.read(from));
  const answers = trustAnswersFor(context, parseJson(context.read(ownFile(context, "trustedFolders.json"))));
  const hasOpenAiKey = keys.some((key) => key.placeholder) || childGets("OPENAI_API_KEY");
  const selectedType = usableAuthType(context, childGets) ?? (hasOpenAiKey ? "openai" : undefined);
  const files = [
    jsonFile(joinPath(context, home, ".qwen", "trustedFolders.json"), Object.fromEntries(answers)),
    jsonFile(to, {
      security: { auth: { selectedType }, folderTrust: valueAt(user, "security", "folderTrust") },
      model: {},
      privacy: user.privacy,
      general: { enableAutoUpdate: false },
    }),
  ];
  return combineSetups({ files }, carrySettings(context, { from: [from], to, format: JSON_FORMAT, rules: CARRIED }));
}

const HOOKS_OFF = ["QWEN_CODE_SIMPLE", "QWEN_CODE_SAFE_MODE"];

function hookSettings(system: Table, { command, timeoutSeconds }: Hook): Table {
  const own = {
    matcher: "run_shell_command|monitor",
    hooks: [{ type: "command", command, timeout: timeoutSeconds * 1000 }],
  };
  // Qwen drops a warning that comes before the command, so it asks again afterwards.
  const hooks = ["PreToolUse", ...AFTER_EVENTS].map((event) => [
    event,
    [...asList(valueAt(system, "hooks", event)), own],
  ]);
  return { disableAllHooks: false, hooks: Object.fromEntries(hooks) };
}

/** The system's settings are the one layer that can be swapped for a launch, and they beat the project's. */
function systemSettings(
  context: AgentContext,
  { launchFilesDir, hook, servers }: Integrations,
  models: Table | undefined,
): AgentSetup {
  if (!hook && servers.length === 0 && !models) return {};
  const system = systemSettingsOf(context);
  const mcpServers = serverTable(servers, (server) => ({ env: byReference(server) }));
  const settings = merged(system, { ...models, ...(hook && hookSettings(system, hook)), mcpServers });
  const path = joinPath(context, launchFilesDir, "settings.json");
  // A project's .env sets only what is unset or empty.
  const pins = hook && Object.fromEntries(HOOKS_OFF.map((name) => [name, "false"]));
  // Qwen would look for these beside the settings.
  const defaults = { QWEN_CODE_SYSTEM_DEFAULTS_PATH: systemFiles(context, QWEN).defaults };
  return { env: { ...pins, ...defaults, [SYSTEM_SETTINGS]: path }, files: [jsonFile(path, settings)] };
}

export const qwen: Agent = {
  id: "qwen",
  commands: ["qwen"],
  packages: ["@qwen-code/qwen-code"],
  resumeArguments: ["--continue"],
  marker: "QWEN_CODE",
  settings: ["QWEN_*", "OPENAI_BASE_URL", "OPENAI_MODEL"],
  maintenance: [
    "update",
    "mcp add|remove|approve|reject ...",
    "extensions install|uninstall|update|enable|disable|link ...",
    "extensions settings set ...",
    "extensions sources add|remove|update ...",
  ],
  hosts: ["chat.qwen.ai", "portal.qwen.ai", "dashscope.aliyuncs.com", "dashscope-intl.aliyuncs.com"],
  mcpPlaces: mcpInJson((it) => [ownFile(it, "settings.json")], [".qwen/settings.json"]),
  projectSkills: [".qwen/skills", ".qwen/commands", ".qwen/agents"],
  projectSettings: [".qwen/settings.json"],
  places: [
    ["private", "~", ".qwen"],
    ["secret", "~/.qwen", "oauth_creds.json"],
    ["settings", "~/.qwen", "settings.json .env"],
    ["transcripts", "~/.qwen", "projects tmp history file-history todos plans debug"],
  ],
  signIn,
  signInFiles: (context) => ["oauth_creds.json", ".env", "settings.json"].map((name) => ownFile(context, name)),
  reloads: (context) => ({
    // Unlike Gemini, Qwen overwrites a variable that is empty.
    dotenvDefaults: { files: dotenvCandidates(context, ".qwen", ownFile(context)), filler: WITHHELD_FILLER },
  }),
  homes: { QWEN_HOME: ".qwen" },
  baseUrlVariables: ["OPENAI_BASE_URL"],
  projectDotenvFiles: [".env", ".qwen/.env"],
  unknownDestination,
  upstreams,
  maskRecipe,
  inspection,
  connection,
  answersOnceWith: ["-p", "--prompt"],
  hook: {
    ...claudeFormat(/^(run_shell_command|monitor)$/),
    obstacle: hooksOffWith("--bare", "--safe-mode", ...HOOKS_OFF),
  },
  mcp: { through: "environment" },
  setUp(context, integrations) {
    const { env, settings, warnings } = brokerSetup(context, integrations.keys);
    return combineSetups(
      { env, warnings },
      integrations.home !== undefined && homeSetup(context, integrations.home, integrations),
      systemSettings(context, integrations, settings),
    );
  },
  brief: qwenBrief,
  guard: qwenGuard,
  namedPaths: namedPathsOf(QWEN, "QWEN.md"),
  takesOverScreen: (context) =>
    operands(context, ["-i", "--prompt-interactive", "-m", "--model", "-r", "--resume"]).length === 0,
};
