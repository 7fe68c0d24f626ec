import { asTable, parseJson } from "../base/data";
import type { Agent, AgentContext, AgentSetup } from "./agent";
import type { GuardContext, GuardRecipe } from "./guard";
import { PROVIDER_KEYS, PROVIDER_SETTINGS } from "./shared/providers";
import { JSON_FORMAT } from "./shared/settings-formats";
import { joinPath, userFile, variable } from "./shared/user-files";

const BACKEND = "CLINE_SESSION_BACKEND_MODE";

const ownFolder = (context: AgentContext): string => userFile(context, "CLINE_DIR", ".cline");

const dataFolder = (context: AgentContext): string =>
  variable(context, "CLINE_DATA_DIR")
    ? userFile(context, "CLINE_DATA_DIR", "")
    : joinPath(context, ownFolder(context), "data");

const providersFile = (context: AgentContext): string =>
  joinPath(context, dataFolder(context), "settings", "providers.json");

/** Cline's hub is a daemon. A session there has the environment of the launch that started the hub. */
function keepOutOfHub(context: AgentContext): AgentSetup {
  const chosen = variable(context, BACKEND);
  if (chosen === undefined) return { env: { [BACKEND]: "local" } };
  if (chosen.trim().toLowerCase() === "local") return {};
  return { warnings: [`Cline may run this session in its hub, which envgate does not filter. Unset ${BACKEND}.`] };
}

function guard(context: GuardContext): GuardRecipe {
  const data = dataFolder(context);
  const inData = (...names: string[]): string[] => names.map((name) => joinPath(context, data, name));
  const path = providersFile(context);
  const providers = Object.keys(asTable(parseJson(context.read(path)).providers));
  // Only a refreshed sign-in reaches the real file, which also says where each key is sent.
  const writtenBack = providers.map((id) => ["providers", id, "settings", "auth"]);
  return {
    folder: ownFolder(context),
    alsoShown: [data],
    hidden: ["worktrees", ...inData("sessions", "db", "tasks", "teams", "workspaces", "state", "logs", "locks")],
    settingsFiles: [{ path, format: JSON_FORMAT, unredacted: [["providers"]], writtenBack, chosenByUser: () => ({}) }],
    separate: inData("sessions", "db"),
  };
}

export const cline: Agent = {
  id: "cline",
  commands: ["cline"],
  packages: ["cline"],
  installedAs: /\/node_modules\/@cline\/cli-[\w-]+\/bin\/[^/]+$/,
  namesakes: {},
  settings: ["CLINE_*", ...PROVIDER_SETTINGS],
  hosts: ["api.cline.bot"],
  projectSettings: [".cline/hooks", ".cline/plugins", ".clinerules/hooks"],
  places: [
    ["private", "~", ".cline"],
    ["transcripts", "~/.cline/data", "sessions db tasks logs"],
  ],
  signIn: () => ["CLINE_API_KEY", "AI_GATEWAY_API_KEY", ...PROVIDER_KEYS],
  signInFiles: (context) => [providersFile(context)],
  homes: { CLINE_DIR: ".cline" },
  settingsVariables: ["CLINE_DATA_DIR"],
  setUp: keepOutOfHub,
  guard,
};
