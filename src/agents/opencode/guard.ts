// OpenCode's files under the guard.

import { asTable, parseJson, valueAt } from "../../base/data";
import type { GuardContext, GuardRecipe, SettingsFile } from "../guard";
import { JSON_FORMAT } from "../shared/settings-formats";
import { joinPath, sharedSkillsFolder, userFile, variable } from "../shared/user-files";
import { configFolderFile, dataFile } from "./config";

export function opencodeGuard(context: GuardContext): GuardRecipe {
  const folder = configFolderFile(context);
  const data = dataFile(context);
  const state = userFile(context, "XDG_STATE_HOME", ".local/state", "opencode");
  const named = ["OPENCODE_CONFIG_DIR", "OPENCODE_CONFIG"].filter((name) => variable(context, name));
  const configFile = (name: string): SettingsFile => {
    const path = joinPath(context, folder, name);
    const providers = Object.keys(asTable(valueAt(parseJson(context.read(path)), "provider")));
    const unredacted = providers.map((id) => ["provider", id, "options"]);
    return { path, format: JSON_FORMAT, unredacted, counters: () => [["$schema"]] };
  };
  return {
    folder,
    hidden: [joinPath(context, data, "*"), joinPath(context, state, "*.jsonl")],
    alsoShown: [data, sharedSkillsFolder(context), ...named.map((name) => userFile(context, name, ""))],
    trusted: ["node_modules"],
    workingFiles: [".gitignore", "node_modules", "package.json", "package-lock.json"],
    settingsFiles: ["opencode.json", "opencode.jsonc"].map(configFile),
    signIn: { file: joinPath(context, data, "auth.json") },
    separate: ["database", "snapshot", "storage"].map((name) => joinPath(context, data, name)),
    env: { OPENCODE_DB: joinPath(context, data, "database", "opencode.db") },
  };
}
