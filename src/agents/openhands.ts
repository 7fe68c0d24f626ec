import type { Agent, AgentContext } from "./agent";
import { JSON_FORMAT } from "./shared/settings-formats";
import { joinPath, userFile } from "./shared/user-files";

const ownFile = (context: AgentContext, name: string): string =>
  userFile(context, "OPENHANDS_PERSISTENCE_DIR", ".openhands", name);

export const openhands: Agent = {
  id: "openhands",
  commands: ["openhands"],
  packages: [],
  settings: ["OPENHANDS_*", "LLM_MODEL", "LLM_BASE_URL"],
  projectSettings: [".openhands/hooks.json", ".openhands/setup.sh"],
  places: [["private", "~", ".openhands"]],
  signIn: () => ["LLM_API_KEY"],
  signInFiles: (context) => [ownFile(context, "agent_settings.json")],
  reloads: (context) => ({ dotenvDefaults: { files: [joinPath(context, context.host.cwd, ".env")], filler: "" } }),
  projectDotenvFiles: [".env"],
  homes: { OPENHANDS_PERSISTENCE_DIR: ".openhands" },
  settingsVariables: ["OPENHANDS_CONVERSATIONS_DIR"],
  guard: (context) => ({
    folder: ownFile(context, ""),
    hidden: ["conversations", "projects", "sessions", "*.db*"],
    configuration: ["mcp.json", "hooks.json", "skills"],
    settingsFiles: [
      { path: ownFile(context, "agent_settings.json"), format: JSON_FORMAT, unredacted: [["llm"], ["condenser"]] },
    ],
    separate: [ownFile(context, "conversations")],
  }),
};
