import type { Agent, AgentContext } from "./agent";
import { PROVIDER_KEYS } from "./shared/providers";
import { JSON_FORMAT } from "./shared/settings-formats";
import { joinPath, reloadsProjectDotenv, userFile, variable } from "./shared/user-files";

const OWN_KEYS = [
  "HYPER_API_KEY",
  "ZAI_API_KEY",
  "MINIMAX_API_KEY",
  "SYNTHETIC_API_KEY",
  "IONET_API_KEY",
  "AVIAN_API_KEY",
  "OPENCODE_API_KEY",
];

const folderOf = (context: AgentContext, own: string, shared: string, usual: string): string =>
  variable(context, own) ? userFile(context, own, "") : userFile(context, shared, usual, "crush");

const configFolder = (context: AgentContext): string =>
  folderOf(context, "CRUSH_GLOBAL_CONFIG", "XDG_CONFIG_HOME", ".config");

const dataFolder = (context: AgentContext): string =>
  folderOf(context, "CRUSH_GLOBAL_DATA", "XDG_DATA_HOME", ".local/share");

const settingsFiles = (context: AgentContext): string[] =>
  [configFolder(context), dataFolder(context)].map((folder) => joinPath(context, folder, "crush.json"));

export const crush: Agent = {
  id: "crush",
  commands: ["crush"],
  packages: ["@charmland/crush"],
  // A shell written in Rust, and a Python library for Ceph.
  namesakes: { installedAs: /\/(\.cargo|\.?venv|(venvs|tools)\/crush)\/bin\/[^/]+$/ },
  marker: "CRUSH",
  settings: [
    "CRUSH_*",
    "VERTEXAI_PROJECT",
    "VERTEXAI_LOCATION",
    "AZURE_OPENAI_API_ENDPOINT",
    "AZURE_OPENAI_API_VERSION",
  ],
  projectSettings: [".crushrc", "crushrc", ".crush.json", "crush.json"],
  places: [
    ["private", "$CONFIG", "crush"],
    ["private", "$DATA", "crush"],
    ["transcripts", "**", ".crush/crush.db .crush/logs"],
  ],
  signIn: () => [...OWN_KEYS, ...PROVIDER_KEYS],
  signInFiles: settingsFiles,
  reloads: reloadsProjectDotenv,
  projectDotenvFiles: [".env"],
  homes: { CRUSH_GLOBAL_CONFIG: ".config/crush", CRUSH_GLOBAL_DATA: ".local/share/crush" },
  guard: (context) => ({
    folder: configFolder(context),
    alsoShown: [dataFolder(context)],
    hidden: [joinPath(context, dataFolder(context), "projects.json")],
    configuration: ["crushrc", "commands", "skills"],
    settingsFiles: settingsFiles(context).map((path) => ({ path, format: JSON_FORMAT, unredacted: [["providers"]] })),
  }),
};
