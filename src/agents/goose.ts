import type { Agent, AgentContext } from "./agent";
import { type CarryRules, carriesSettings } from "./shared/carry-settings";
import { PROVIDER_KEYS } from "./shared/providers";
import { YAML_FORMAT } from "./shared/settings-formats";
import { userFile, variable } from "./shared/user-files";

const ownFile = (context: AgentContext, name: string): string =>
  variable(context, "GOOSE_PATH_ROOT")
    ? userFile(context, "GOOSE_PATH_ROOT", "", "config", name)
    : userFile(context, "XDG_CONFIG_HOME", ".config", "goose", name);

/** How a command of the database migration tool begins: with a command, a driver or a long flag with one dash. */
const MIGRATION_WORDS = [
  /^(up|up-by-one|up-to|down|down-to|redo|reset|status|create|fix|validate|env)$/,
  /^(postgres|pgx|mysql|sqlite3?|mssql|azuresql|redshift|tidb|clickhouse|vertica|ydb|turso|starrocks|spanner)$/,
  /^(-[a-z][a-z-]+|--dir|--table)(=|$)/,
];

const CARRIED: CarryRules = {
  choices: ["GOOSE_PROVIDER", "GOOSE_MODEL", "ANTHROPIC_HOST", "OPENAI_HOST", "OPENAI_BASE_PATH"],
  strictValues: { GOOSE_MODE: ["approve", "smart_approve", "chat"] },
};

export const goose: Agent = {
  id: "goose",
  commands: ["goose"],
  packages: [],
  // The migration tool is written in Go, and has the name in Homebrew.
  namesakes: {
    installedAs: /\/(go\/bin|\.goose\/bin|Cellar\/goose\/[^/]+\/bin)\/[^/]+$/,
    takes: (args) => MIGRATION_WORDS.some((word) => word.test(args.find((arg) => arg !== "-v" && arg !== "-s") ?? "")),
  },
  marker: "GOOSE_TERMINAL",
  // Not GOOSE_*, since the migration tool's GOOSE_DBSTRING opens a database.
  settings: [
    ...["GOOSE_PROVIDER*", "GOOSE_MODE*", "GOOSE_LEAD_*", "GOOSE_PLANNER_*", "GOOSE_MAX_*", "GOOSE_CONTEXT_*"],
    ...["GOOSE_CLI_*", "GOOSE_TOOLSHIM*", "GOOSE_DISABLE_*", "GOOSE_TELEMETRY_*", "GOOSE_TEMPERATURE"],
    ...["GOOSE_ALLOWLIST", "ANTHROPIC_HOST", "OPENAI_HOST", "OPENAI_BASE_PATH", "OLLAMA_HOST"],
  ],
  places: [
    ["private", "$CONFIG", "goose"],
    ["private", "$DATA", "goose"],
    ["secret", "$CONFIG/goose", "secrets.yaml"],
    ["settings", "$CONFIG/goose", "config.yaml"],
    ["transcripts", "$DATA/goose", "sessions"],
    ["transcripts", "$CONFIG/goose", "history.txt"],
    ["transcripts", "~/.local/state/goose", "logs history.txt"],
  ],
  signIn: () => ["GOOSE_PROVIDER__API_KEY", "GOOGLE_API_KEY", ...PROVIDER_KEYS],
  signInFiles: (context) => [ownFile(context, "secrets.yaml")],
  // Without it, goose follows the XDG variables.
  settingsVariables: ["GOOSE_PATH_ROOT"],
  setUp: carriesSettings((it) => [ownFile(it, "config.yaml")], ".config/goose/config.yaml", YAML_FORMAT, CARRIED),
  guard: (context) => ({
    folder: ownFile(context, ""),
    hidden: ["history.txt"],
    configuration: ["config.yaml", "permission.yaml", ".goosehints", "recipes"],
    signIn: { file: ownFile(context, "secrets.yaml") },
  }),
};
