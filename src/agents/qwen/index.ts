import { asList, asTable, asText, merged, parseJson, type Table, tryJson, valueAt } from "../base/data";
import type { PlannedFile } from "../base/planned-file";
import { WITHHELD_FILLER } from "../policy/detect/value-shape";
import type { Agent, AgentContext, AgentSetup, Hook, Integrations, Upstream } from "./agent";
import { AFTER_EVENTS, claudeFormat, hooksOffWith } from "./shared/hook-format";
import { byReference, serverTable } from "./shared/mcp-format";
import { combineSetups, jsonFile } from "./shared/setup";
import { dotenvCandidates, dotenvValue, joinPath, trustAnswersFor, userFile, variable } from "./shared/user-files";

const VENDORS = {
  OPENAI_API_KEY: "https://api.openai.com/v1",
  DASHSCOPE_API_KEY: "https://dashscope.aliyuncs.com/compatible-mode/v1",
};

const ownFile = (context: AgentContext, ...name: string[]): string => userFile(context, "QWEN_HOME", ".qwen", ...name);

function upstreams(context: AgentContext): Upstream[] | string {
  const settings = tryJson(context.read(ownFile(context, "settings.json")));
  if (!settings) return "its settings.json is not valid JSON, so its base URL is unknown";
  const models = Object.values(asTable(settings.modelProviders)).flatMap((it) => asList(valueAt(it, "models") ?? it));
  const name = "OPENAI_BASE_URL";
  const general =
    asText(valueAt(settings, "security", "auth", "baseUrl")) ??
    variable(context, name) ??
    dotenvValue(context, ownFile(context, ".env"), name);
  // Qwen has one base URL, so one key is brokered.
  const [key, vendor] = Object.entries(VENDORS).find(([it]) => variable(context, it)) ?? [
    "OPENAI_API_KEY",
    VENDORS.OPENAI_API_KEY,
  ];
  const configured = models.find((model) => valueAt(model, "envKey") === key);
  return [
    {
      variable: key,
      api: "openai",
      baseUrl: asText(valueAt(configured, "baseUrl")) ?? general ?? vendor,
      basePath: "/v1",
    },
  ];
}

function homeFiles(context: AgentContext, home: string, { childGets, keys }: Integrations): PlannedFile[] {
  const user = parseJson(context.read(ownFile(context, "settings.json")));
  const answers = trustAnswersFor(context, parseJson(context.read(ownFile(context, "trustedFolders.json"))));
  return [
    jsonFile(joinPath(context, home, ".qwen", "trustedFolders.json"), Object.fromEntries(answers)),
    jsonFile(joinPath(context, home, ".qwen", "settings.json"), (existing) => ({
      security: {
        auth: { selectedType: keys.length > 0 || childGets("OPENAI_API_KEY") ? "openai" : undefined },
        folderTrust: valueAt(user, "security", "folderTrust"),
      },
      model: { name: valueAt(existing, "model", "name") ?? valueAt(user, "model", "name") },
      privacy: user.privacy,
      general: { enableAutoUpdate: false },
    })),
  ];
}

const SYSTEM_SETTINGS = "QWEN_CODE_SYSTEM_SETTINGS_PATH";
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
function systemSettings(context: AgentContext, { launchFilesDir, hook, servers }: Integrations): AgentSetup {
  if (!hook && servers.length === 0) return {};
  const usual = context.host.platform === "darwin" ? "/Library/Application Support/QwenCode" : "/etc/qwen-code";
  const system = parseJson(context.read(variable(context, SYSTEM_SETTINGS) ?? `${usual}/settings.json`));
  const mcpServers = serverTable(servers, (server) => ({ env: byReference(server) }));
  const settings = merged(system, { ...(hook && hookSettings(system, hook)), mcpServers });
  const path = joinPath(context, launchFilesDir, "settings.json");
  // A project's .env sets only what is unset or empty.
  const pins = hook && Object.fromEntries(HOOKS_OFF.map((name) => [name, "false"]));
  return { env: { ...pins, [SYSTEM_SETTINGS]: path }, files: [jsonFile(path, settings)] };
}

export const qwen: Agent = {
  id: "qwen",
  commands: ["qwen"],
  packages: ["@qwen-code/qwen-code"],
  marker: "QWEN_CODE",
  settings: ["QWEN_*", "OPENAI_BASE_URL", "OPENAI_MODEL"],
  projectSettings: [".qwen/settings.json"],
  signIn: () => Object.keys(VENDORS),
  reloads: (context) => ({
    // Unlike Gemini, Qwen overwrites a variable that is empty.
    dotenvDefaults: { files: dotenvCandidates(context, ".qwen", ownFile(context)), filler: WITHHELD_FILLER },
  }),
  homes: { QWEN_HOME: ".qwen" },
  baseUrlVariables: ["OPENAI_BASE_URL"],
  projectDotenvFiles: [".env", ".qwen/.env"],
  upstreams,
  hook: {
    ...claudeFormat(/^(run_shell_command|monitor)$/),
    obstacle: hooksOffWith("--bare", "--safe-mode", ...HOOKS_OFF),
  },
  mcp: { through: "environment" },
  setUp(context, integrations) {
    const [key] = integrations.keys;
    return combineSetups(
      {
        env: key && {
          OPENAI_BASE_URL: key.url,
          ...(key.variable !== "OPENAI_API_KEY" && { OPENAI_API_KEY: key.placeholder }),
        },
        files: integrations.home ? homeFiles(context, integrations.home, integrations) : [],
      },
      systemSettings(context, integrations),
    );
  },
};
