import { asList, asTable, parseJson, type Table, valueAt } from "../../base/data";
import { isOn } from "../../base/host";
import type { PlannedFile } from "../../base/planned-file";
import type {
  Agent,
  AgentContext,
  Hook,
  HookDialect,
  Inspection,
  Integrations,
  MaskedLaunch,
  MaskRecipe,
  Upstream,
} from "../agent";
import { type CarryRules, carrySettings } from "../shared/carry-settings";
import { claudeFormat } from "../shared/hook-format";
import { byReference, serversFile, serverTable } from "../shared/mcp-format";
import { mcpInJson } from "../shared/mcp-places";
import { vertexHosts } from "../shared/providers";
import { JSON_FORMAT } from "../shared/settings-formats";
import { brokenSettings, containerObstacle, namedPathsOf, systemFiles } from "../shared/settings-layers";
import { combineSetups, jsonFile } from "../shared/setup";
import {
  connectionDefaults,
  dotenvCandidates,
  joinPath,
  projectJson,
  trustAnswersFor,
  userFile,
  variable,
} from "../shared/user-files";
import { geminiBrief } from "./brief";
import { GEMINI, geminiFile, loadedDotenv, settingsOf } from "./config";
import { geminiGuard } from "./guard";
import { carryPolicies } from "./policies";

const VENDOR = "https://generativelanguage.googleapis.com";
const SIGN_IN = ["GEMINI_API_KEY", "GOOGLE_API_KEY"];

const setting = (context: AgentContext, name: string): string | undefined =>
  variable(context, name) ?? (loadedDotenv(context)[name] || undefined);

const CARRIED: CarryRules = {
  choices: ["model.name", "modelConfigs"],
  denyLists: [
    "tools.exclude",
    "tools.confirmationRequired",
    "mcp.excluded",
    "skills.disabled",
    "advanced.excludedEnvVars",
    "security.environmentVariableRedaction.blocked",
  ],
  limits: ["tools.core", "mcp.allowed", "model.maxSessionTurns", "agents.browser.allowedDomains"],
  strictValues: {
    "general.defaultApprovalMode": ["default", "plan"],
    "security.disableYoloMode": [true],
    "security.disableAlwaysAllow": [true],
    "security.blockGitExtensions": [true],
    "security.enableConseca": [true],
    "security.environmentVariableRedaction.enabled": [true],
    "advanced.ignoreLocalEnv": [true],
    "skills.enabled": [false],
    "billing.overageStrategy": ["never"],
  },
  leftBehind: ["tools.sandbox", "security.toolSandboxing", "policyPaths", "adminPolicyPaths"],
};

const usesVertex = (context: AgentContext): boolean => isOn(variable(context, "GOOGLE_GENAI_USE_VERTEXAI"));

function upstreams(context: AgentContext): Upstream[] | string {
  if (usesVertex(context)) return "the broker has no recipe for Vertex AI";
  const baseUrl = setting(context, "GOOGLE_GEMINI_BASE_URL") ?? VENDOR;
  return SIGN_IN.map((key) => ({ variable: key, api: "gemini", baseUrl, basePath: "" }));
}

const HOOK_VARIABLE = "ENVGATE_HOOK";

/** Launches that share a persistent home share this file, so each names its own hook in a variable. */
function hookEntries(existing: Table, hook: Hook | undefined): unknown[] {
  const entries = asList(valueAt(existing, "hooks", "BeforeTool"));
  if (!hook) return entries;
  const own = {
    name: "envgate",
    type: "command",
    // Gemini expands this as it loads the file. The hook's shell may never see it, since Gemini can redact variables.
    command: `$${HOOK_VARIABLE}`,
    timeout: hook.timeoutSeconds * 1000,
  };
  return [
    ...entries.filter((it) => !JSON.stringify(it).includes(HOOK_VARIABLE)),
    { matcher: "run_shell_command", hooks: [own] },
  ];
}

const dialect: HookDialect = {
  commandIn: claudeFormat(/^run_shell_command$/).commandIn,
  block: (reason) => ({ decision: "deny", reason }),
  warn: (text) => ({ systemMessage: text }),
  unscanned: "a project that switches hooks off later",
  obstacle(context, hasOwnHome) {
    if (!hasOwnHome) return "gemini takes a hook only from its home, so it needs --home disposable or persistent";
    const configs = projectJson(context, ".gemini", "settings.json").map((it) => asTable(it.hooksConfig));
    return (
      configs.some((it) => it.enabled === false || asList(it.disabled).includes("envgate")) &&
      "the project's settings switch hooks off"
    );
  },
};

function homeFiles(context: AgentContext, home: string, { childGets, hook, servers }: Integrations): PlannedFile[] {
  const user = parseJson(context.read(geminiFile(context, "settings.json")));
  const answers = trustAnswersFor(context, parseJson(context.read(geminiFile(context, "trustedFolders.json"))));
  return [
    jsonFile(joinPath(context, home, ".gemini", "trustedFolders.json"), Object.fromEntries(answers)),
    jsonFile(joinPath(context, home, ".gemini", "settings.json"), (existing) => ({
      hooks: { BeforeTool: hookEntries(existing, hook) },
      hooksConfig: hook && {
        enabled: true,
        disabled: asList(valueAt(existing, "hooksConfig", "disabled")).filter((it) => it !== "envgate"),
      },
      security: {
        auth: { selectedType: childGets("GEMINI_API_KEY") ? "gemini-api-key" : undefined },
        folderTrust: valueAt(user, "security", "folderTrust"),
      },
      privacy: user.privacy,
      general: { enableAutoUpdate: false },
    })),
    serversFile(
      joinPath(context, home, ".gemini", "settings.json"),
      serverTable(servers, (server) => ({ env: byReference(server) })),
    ),
  ];
}

const selectedIn = (settings: Table): unknown => valueAt(settings, "security", "auth", "selectedType");

/** The saved way of signing in. The system's wins, and then a project's. */
function authTypeOf(context: AgentContext, hasOwnHome = false): unknown {
  const { settings, defaults } = systemFiles(context, GEMINI);
  const inFile = (path: string): Table => parseJson(context.read(path));
  const user = hasOwnHome ? {} : inFile(geminiFile(context, "settings.json"));
  const layers = [inFile(settings), ...projectJson(context, ".gemini", "settings.json"), user, inFile(defaults)];
  return layers.map(selectedIn).find(Boolean);
}

function maskRecipe(context: AgentContext, { upstreams, hasOwnHome, hasKey }: MaskedLaunch): MaskRecipe | string {
  const fromVariable = isOn(setting(context, "GOOGLE_GENAI_USE_GCA")) ? "oauth-personal" : undefined;
  const inOwnHome = hasOwnHome && hasKey("GEMINI_API_KEY") ? "gemini-api-key" : undefined;
  const authType = authTypeOf(context, hasOwnHome) ?? inOwnHome ?? fromVariable;
  if (authType === "oauth-personal") return "Google's terms let no other program relay a Google sign-in";
  if (authType === undefined) return "it has no saved way to sign in; choose the API key in its /auth once";
  if (authType !== "gemini-api-key" && authType !== "gateway") return "the broker has a recipe only for its API key";
  return sandboxObstacle(context) ?? { passThrough: upstreams.slice(0, 1) };
}

const sandboxObstacle = (context: AgentContext): string | undefined =>
  containerObstacle(context, settingsOf(context), "GEMINI_SANDBOX");

function inspection(context: AgentContext, { hasOwnHome, isKeyHeld, hasKey }: MaskedLaunch): Inspection | undefined {
  const choosers = ["GOOGLE_GENAI_USE_GCA", "GOOGLE_GENAI_USE_VERTEXAI", "GOOGLE_GEMINI_BASE_URL"];
  if (hasOwnHome || isKeyHeld || authTypeOf(context) || choosers.some((name) => setting(context, name)))
    return undefined;
  if (!hasKey("GEMINI_API_KEY") && !setting(context, "GEMINI_API_KEY")) return undefined;
  return { reason: "a base URL would change how it signs in", baseUrls: [VENDOR], obstacle: sandboxObstacle(context) };
}

/** With a base URL and no saved way of signing in, Gemini picks one that it then rejects. Only its home can say otherwise. */
function authTypeWarnings(context: AgentContext): string[] {
  if (authTypeOf(context)) return [];
  return [
    "with the broker, gemini needs a saved way to sign in. Choose the API key in its /auth once, or add --home disposable.",
  ];
}

export const gemini: Agent = {
  id: "gemini",
  commands: ["gemini"],
  packages: ["@google/gemini-cli"],
  resumeArguments: ["--resume"],
  marker: "GEMINI_CLI",
  settings: ["GEMINI_*", "GOOGLE_GEMINI_BASE_URL", "GOOGLE_GENAI_*", "GOOGLE_CLOUD_PROJECT", "GOOGLE_CLOUD_LOCATION"],
  usesCloud: usesVertex,
  configuredHosts: (context) => (usesVertex(context) ? vertexHosts(variable(context, "GOOGLE_CLOUD_LOCATION")) : []),
  hosts: [
    ...["generativelanguage.googleapis.com", "cloudcode-pa.googleapis.com", "oauth2.googleapis.com"],
    "www.googleapis.com",
  ],
  mcpPlaces: mcpInJson((it) => [geminiFile(it, "settings.json")], [".gemini/settings.json"]),
  projectSkills: [".gemini/skills", ".gemini/commands", ".gemini/agents"],
  projectSettings: [".gemini/settings.json"],
  places: [
    ["private", "~", ".gemini"],
    ["secret", "~/.gemini", "oauth_creds.json mcp-oauth-tokens.json"],
    ["settings", "~/.gemini", "settings.json .env"],
    ["transcripts", "~/.gemini", "tmp history"],
  ],
  // This token opens all of Google Cloud, and Gemini reads it only for Code Assist.
  signIn: (context) =>
    setting({ ...context, followsProject: false }, "GOOGLE_GENAI_USE_GCA")
      ? [...SIGN_IN, "GOOGLE_CLOUD_ACCESS_TOKEN"]
      : SIGN_IN,
  signInFileVariables: (context) => (usesVertex(context) ? ["GOOGLE_APPLICATION_CREDENTIALS"] : []),
  hasSavedSignIn: (context) => context.read(geminiFile(context, "oauth_creds.json")) !== undefined,
  signInFiles: (context) => ["oauth_creds.json", ".env"].map((name) => geminiFile(context, name)),
  reloads: (context) => ({
    dotenvDefaults: {
      files: dotenvCandidates(context, ".gemini", userFile(context, "GEMINI_CLI_HOME", "")),
      filler: "",
    },
  }),
  homes: { GEMINI_CLI_HOME: "" },
  baseUrlVariables: ["GOOGLE_GEMINI_BASE_URL"],
  projectDotenvFiles: [".env", ".gemini/.env"],
  upstreams,
  maskRecipe,
  inspection,
  unknownDestination: (context) => brokenSettings(context, GEMINI),
  connection: (context) => ({ variables: connectionDefaults(context, loadedDotenv(context)) }),
  answersOnceWith: ["-p", "--prompt"],
  hook: dialect,
  mcp: { through: "home" },
  setUp(context, integrations) {
    const { home, hook, keys } = integrations;
    const env = {
      ...(keys[0] && { GOOGLE_GEMINI_BASE_URL: keys[0].url }),
      ...(hook && { [HOOK_VARIABLE]: hook.command }),
    };
    if (!home) return { env, warnings: keys.length > 0 ? authTypeWarnings(context) : [] };
    const from = geminiFile(context, "settings.json");
    const to = joinPath(context, home, ".gemini", "settings.json");
    return combineSetups(
      { env, files: homeFiles(context, home, integrations) },
      carrySettings(context, { from: [from], to, format: JSON_FORMAT, rules: CARRIED }),
      carryPolicies(
        context,
        integrations,
        geminiFile(context, "policies"),
        joinPath(context, home, ".gemini", "policies"),
      ),
    );
  },
  brief: geminiBrief,
  maintenance: [
    "mcp add|remove|enable|disable ...",
    "extensions|extension install|uninstall|update|enable|disable|link|config ...",
    "skills|skill install|uninstall|enable|disable|link ...",
  ],
  guard: geminiGuard,
  namedPaths: namedPathsOf(GEMINI, "GEMINI.md"),
};
