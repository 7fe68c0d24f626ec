import type { Agent } from "./agent";
import { JSON_FORMAT } from "./shared/settings-formats";
import { filesIn, reloadsProjectDotenv } from "./shared/user-files";

const ownFile = filesIn("OPENHANDS_PERSISTENCE_DIR", ".openhands");

export const openhands: Agent = {
  id: "openhands",
  commands: ["openhands"],
  packages: [],
  settings: ["OPENHANDS_*", "LLM_MODEL", "LLM_BASE_URL"],
  projectSettings: [".openhands/hooks.json", ".openhands/setup.sh"],
  places: [
    ["private", "~", ".openhands"],
    ["transcripts", "~/.openhands", "conversations sessions"],
  ],
  signIn: () => ["LLM_API_KEY"],
  signInFiles: (context) => [ownFile(context, "agent_settings.json")],
  reloads: reloadsProjectDotenv,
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
