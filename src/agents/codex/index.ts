import type { TomlValue } from "../../base/quote";
import type { Agent, AgentContext, AgentSetup, GatedServer, Integrations } from "../agent";
import { afterLastFlag } from "../shared/flags";
import { OPENAI_HOSTS } from "../shared/providers";
import { TOML_FORMAT } from "../shared/settings-formats";
import { combineSetups } from "../shared/setup";
import { codexBrief } from "./brief";
import { brokerDifferences, brokerWarnings, providerOverrides, unknownDestination, upstreams } from "./broker";
import { carriedSetup } from "./carried";
import { commandEnv } from "./command-env";
import { codexFile, hasSavedSignIn, hasSubscription, isNonInteractive, overrideFlags, subcommandOf } from "./config";
import { daemonFlags, daemonWarnings } from "./daemon";
import { codexGuard } from "./guard";
import { bypassHook, codexDialect, hookOverrides } from "./hook";
import { connection, inspection } from "./inspection";
import { addressOverrides, keepsProvider, keyVariables, maskRecipe } from "./mask";
import { namedPaths } from "./named-paths";
import { ownSignIn, signIn } from "./sign-in";

const WITHOUT_SCREEN = ["app-server", "debug", "e", "exec", "mcp-server", "remote-control", "review"];

/** Codex gives a server only the variables that it is told to, and would give up before the gate does. */
const serverOverrides = (servers: readonly GatedServer[]): Record<string, TomlValue> =>
  Object.fromEntries(
    servers.map(({ name, command, args, variable }) => [
      `mcp_servers.${name}`,
      { command, args, env_vars: [variable], startup_timeout_sec: 130, tool_timeout_sec: 86_400 },
    ]),
  );

function setUp(context: AgentContext, integrations: Integrations): AgentSetup {
  const { home, keys, hook, servers } = integrations;
  const [key] = keys;
  const isMoved = key !== undefined && keepsProvider(context, key, home !== undefined);
  const hooks = [...(hook ? [hook] : []), ...bypassHook(context, integrations.maskedMark)];
  const commands = commandEnv(context, integrations);
  const overrides = {
    ...(key && (isMoved ? addressOverrides(context, key) : providerOverrides(context, key))),
    ...(hooks.length > 0 && hookOverrides(context, ...hooks)),
    ...commands.overrides,
    ...serverOverrides(servers),
  };
  return combineSetups(home !== undefined && carriedSetup(context, home, integrations), commands.setup, {
    env: isMoved ? keyVariables(context, key) : {},
    args: overrideFlags(overrides),
    // The last `-c` wins, and one after a subcommand hides those before it.
    argsAt: afterLastFlag(context, "-c", "--config"),
    warnings: [
      ...daemonWarnings(context),
      ...(key && !isMoved ? brokerWarnings(context, key, home !== undefined) : []),
    ],
  });
}

export const codex: Agent = {
  id: "codex",
  commands: ["codex"],
  packages: ["@openai/codex"],
  resumeArguments: ["resume", "--last"],
  // Homebrew and version managers use a folder named codex, and Codex's own installer standalone/releases.
  versionInPath: /[\\/](?:codex|standalone[\\/]releases)[\\/](\d+\.\d+\.\d+)[^\\/]*[\\/]/,
  marker: "CODEX_THREAD_ID",
  settings: ["OPENAI_BASE_URL", "OPENAI_ORGANIZATION", "OPENAI_PROJECT", "CODEX_CA_CERTIFICATE", "RUST_LOG"],
  maintenance: [
    "update",
    "login",
    "logout",
    "mcp add|remove|login|logout ...",
    "features enable|disable ...",
    "plugin add|remove ...",
    "plugin marketplace add|upgrade|remove ...",
  ],
  hosts: OPENAI_HOSTS,
  mcpPlaces: {
    format: TOML_FORMAT,
    key: "mcp_servers",
    userFiles: (it) => [codexFile(it, "config.toml")],
    projectFiles: [".codex/config.toml"],
    isLiteral: true,
  },
  places: [
    ["private", "~", ".codex"],
    ["secret", "~/.codex", "auth.json .credentials.json"],
    ["settings", "~/.codex", "config.toml .env"],
    ["transcripts", "~/.codex", "sessions archived_sessions history.jsonl session_index.jsonl shell_snapshots"],
    ["transcripts", "~/.codex", "memories log *.sqlite sqlite .envgate-guard"],
  ],
  signIn,
  projectSkills: [".codex/skills", ".codex/agents", ".agents/skills"],
  projectSettings: [".codex/config.toml", ".codex/hooks.json", ".codex/rules"],
  subscription: (context) => ({
    file: codexFile(context, "auth.json"),
    overriddenBy: ["CODEX_API_KEY"],
    losesTo: () => isNonInteractive(context) && hasSubscription(context),
  }),
  hasSavedSignIn,
  ownSignIn,
  signInFiles: (context) => ["auth.json", "config.toml", ".env"].map((name) => codexFile(context, name)),
  reloads: (context) => ({ dotenvOverrides: [codexFile(context, ".env")], shellStartup: true }),
  homes: { CODEX_HOME: ".codex" },
  certificateVariables: ["CODEX_CA_CERTIFICATE"],
  needsUserNamespace: true,
  unknownDestination,
  upstreams,
  brokerDifferences,
  maskRecipe,
  inspection,
  connection,
  needsFlagsForBroker: true,
  hook: codexDialect,
  mcp: { through: "flags" },
  setUp,
  filterFlags: daemonFlags,
  brief: codexBrief,
  guard: codexGuard,
  namedPaths,
  takesOverScreen: (context) => !WITHOUT_SCREEN.includes(subcommandOf(context)),
  answersOnceWith: ["exec", "e", "review"],
  usesLoginShell: true,
};
