// Copilot's files under the guard.
import type { GuardContext, GuardRecipe } from "../guard";
import { JSON_FORMAT } from "../shared/settings-formats";
import { joinPath } from "../shared/user-files";
import { copilotFile } from "./config";

export function copilotGuard(context: GuardContext): GuardRecipe {
  const folder = copilotFile(context);
  const at = (name: string): string => joinPath(context, folder, name);
  return {
    folder,
    hidden: ["*session-state", "session-store.db*", "command-history-state.json", "logs", "ide", "mcp-oauth-config"],
    trusted: ["pkg"],
    configuration: ["settings.json", "mcp-config.json", "copilot-instructions.md", "agents", "hooks", "skills"],
    settingsFiles: [
      {
        path: at("config.json"),
        format: JSON_FORMAT,
        unredacted: [["copilotTokens"], ["copilot_tokens"]],
        remembered: () => [["trustedFolders"], ["firstLaunchAt"]],
        chosenByUser: () => ({}),
      },
    ],
    separate: [at("session-state")],
  };
}
