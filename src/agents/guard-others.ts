// The files of Gemini CLI, Qwen Code, OpenCode and Copilot under the guard.
import { asTable, asText, parseJson, type Table, valueAt } from "../base/data";
import { isWithin, pathsOf } from "../base/host";
import type { GuardContext, GuardRecipe, SettingsFile } from "./guard";
import { JSON_FORMAT } from "./shared/settings-formats";
import { joinPath, userFile, variable } from "./shared/user-files";

/** Gemini and Qwen keep a table of folders, each with the user's answer. */
function trustedFolders({ host, projectFolders }: GuardContext, path: string): SettingsFile {
  const concernsProject = ([folder]: [string, unknown]): boolean =>
    projectFolders.some((own) => isWithin(host, folder, own));
  return {
    path,
    format: JSON_FORMAT,
    forProject: (answers) => Object.fromEntries(Object.entries(answers).filter(concernsProject)),
    remembered: (answers) =>
      Object.entries(answers)
        .filter(concernsProject)
        .map(([folder]) => [folder]),
  };
}

/** The name that Gemini gave this folder, or else the first free one that it would give. */
function geminiProjectName({ host, read }: GuardContext, folder: string, names: Table): string {
  const { join, basename } = pathsOf(host);
  const given = asText(names[host.cwd]);
  if (given && /^[\w-]+$/.test(given)) return given;
  const words = basename(host.cwd)
    .toLowerCase()
    .match(/[a-z0-9]+/g) ?? ["project"];
  for (let count = 0; ; count++) {
    const name = [...words, ...(count > 0 ? [count] : [])].join("-");
    const owner = read(join(folder, "tmp", name, ".project_root"))?.trim() ?? host.cwd;
    if (owner === host.cwd && !Object.values(names).includes(name)) return name;
  }
}

export function geminiGuard(context: GuardContext): GuardRecipe {
  const { cwd } = context.host;
  const folder = userFile(context, "GEMINI_CLI_HOME", "", ".gemini");
  const at = (...parts: string[]): string => joinPath(context, folder, ...parts);
  const name = geminiProjectName(context, folder, asTable(parseJson(context.read(at("projects.json"))).projects));
  return {
    folder,
    alsoShown: [joinPath(context, context.host.home, ".agents")],
    hidden: ["tmp", "history", "antigravity*", "*-oauth-tokens*.json", "settings.json.*"],
    trusted: ["gemini-credentials.json", "google_accounts.json"],
    configuration: ["GEMINI.md", "agents", "commands", "extensions", "policies", "skills"],
    settingsFiles: [
      { path: at("settings.json"), format: JSON_FORMAT, remembered: () => [["security", "auth", "selectedType"]] },
      trustedFolders(context, at("trustedFolders.json")),
      {
        path: at("projects.json"),
        format: JSON_FORMAT,
        forProject: () => ({ projects: { [cwd]: name } }),
        chosenByUser: () => ({}),
      },
    ],
    dotenv: at(".env"),
    signIn: { file: at("oauth_creds.json"), tokens: [["access_token"], ["refresh_token"]] },
    conversations: [at("tmp", name)],
    markers: { [at("tmp", name, ".project_root")]: cwd },
    separate: [at("history")],
  };
}

export function qwenGuard(context: GuardContext): GuardRecipe {
  const { cwd } = context.host;
  const folder = userFile(context, "QWEN_HOME", ".qwen");
  const at = (...parts: string[]): string => joinPath(context, folder, ...parts);
  return {
    folder,
    hidden: [
      "projects",
      "tmp",
      "history",
      "file-history",
      "todos",
      "plans",
      "debug",
      "ide",
      "usage*",
      "*-oauth-tokens*",
    ],
    configuration: ["QWEN.md", "agents", "commands", "skills"],
    settingsFiles: [
      {
        path: at("settings.json"),
        format: JSON_FORMAT,
        unredacted: [["security", "auth"], ...context.signIn.map((name) => ["env", name])],
        variables: [["env"]],
        remembered: () => [["$version"], ["ui"], ["security", "auth", "selectedType"]],
      },
      trustedFolders(context, at("trustedFolders.json")),
    ],
    dotenv: at(".env"),
    signIn: { file: at("oauth_creds.json"), tokens: [["access_token"], ["refresh_token"]] },
    conversations: [at("projects", cwd.replace(/[^a-zA-Z0-9]/g, "-")), at("tmp", context.sha256(cwd))],
  };
}

export function opencodeGuard(context: GuardContext): GuardRecipe {
  const folder = userFile(context, "XDG_CONFIG_HOME", ".config", "opencode");
  const data = userFile(context, "XDG_DATA_HOME", ".local/share", "opencode");
  const state = userFile(context, "XDG_STATE_HOME", ".local/state", "opencode");
  const named = ["OPENCODE_CONFIG_DIR", "OPENCODE_CONFIG"].filter((name) => variable(context, name));
  const configFile = (name: string): SettingsFile => {
    const path = joinPath(context, folder, name);
    const providers = Object.keys(asTable(valueAt(parseJson(context.read(path)), "provider")));
    const unredacted = providers.map((id) => ["provider", id, "options"]);
    return { path, format: JSON_FORMAT, unredacted, remembered: () => [["$schema"]] };
  };
  return {
    folder,
    hidden: [joinPath(context, data, "*"), joinPath(context, state, "*.jsonl")],
    alsoShown: [
      data,
      joinPath(context, context.host.home, ".agents"),
      ...named.map((name) => userFile(context, name, "")),
    ],
    trusted: ["node_modules"],
    configuration: ["AGENTS.md", "agent*", "command*", "plugin*", "skill*", "tool*"],
    settingsFiles: ["opencode.json", "opencode.jsonc"].map(configFile),
    signIn: { file: joinPath(context, data, "auth.json") },
    separate: ["database", "snapshot", "storage"].map((name) => joinPath(context, data, name)),
    env: { OPENCODE_DB: joinPath(context, data, "database", "opencode.db") },
  };
}

export function copilotGuard(context: GuardContext): GuardRecipe {
  const folder = userFile(context, "COPILOT_HOME", ".copilot");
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
