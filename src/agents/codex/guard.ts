// Codex's files under the guard.

import { asTable, type Table, tryJson } from "../../base/data";
import { words } from "../../base/glob";
import { isWithin } from "../../base/host";
import { type GuardContext, type GuardRecipe, type MixedConversations, type SettingsFile, withoutKeys } from "../guard";
import { TOML_FORMAT } from "../shared/settings-formats";
import { pruned } from "../shared/tables";
import { sharedSkillsFolder } from "../shared/user-files";
import { codexFile, codexProviderId } from "./config";

const HIDDEN = `sessions archived_sessions history.jsonl session_index.jsonl *.sqlite* *.db* sqlite log shell_snapshots
  memories* worktrees attachments generated_images tmp app-server-* .codex-global-state.json* .credentials.json secrets
  auth.json* .auth-* config.toml.*`;

const WORKING_FILES = "vendor_imports .*_migration *-locks cap_sid";

const HARMLESS_SETTINGS = `model model_reasoning_effort plan_mode_reasoning_effort model_reasoning_summary
  model_verbosity personality service_tier notice tui`;

const SCREEN_CHOICES = ["theme", "status_line", "terminal_title", "keymap", "notifications"];

function configFile(context: GuardContext): SettingsFile {
  const { host, projectFolders } = context;
  const concernsProject = ([path]: [string, unknown]): boolean =>
    projectFolders.some((folder) => isWithin(host, folder, path) || isWithin(host, path, folder));
  const withOwnProjects = (config: Table): Table => ({
    ...withoutKeys(config, ["projects"]),
    ...pruned({ projects: Object.fromEntries(Object.entries(asTable(config.projects)).filter(concernsProject)) }),
  });
  return {
    path: codexFile(context, "config.toml"),
    format: TOML_FORMAT,
    forProject: withOwnProjects,
    unredacted: [
      ["model_providers", codexProviderId(context)],
      ["hooks", "state"],
    ],
    variables: [["shell_environment_policy", "set"]],
    counters: (config) =>
      ["notice", "tui"].flatMap((table) =>
        Object.keys(withoutKeys(asTable(config[table]), SCREEN_CHOICES)).map((name) => [table, name]),
      ),
    risky: (config) => withoutKeys(withOwnProjects(config), words(HARMLESS_SETTINGS)),
  };
}

function sessions(context: GuardContext): MixedConversations {
  return {
    folder: codexFile(context, "sessions"),
    idOf: (name) => /^rollout-.*-([\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})\.jsonl$/.exec(name)?.[1],
    // The first line goes on for tens of kilobytes, with the model's instructions.
    cwdOf(head) {
      const cwd = tryJson(`{${/"cwd":"(?:[^"\\]|\\.)*"/.exec(head)?.[0] ?? ""}}`)?.cwd;
      return typeof cwd === "string" ? cwd : undefined;
    },
    indexVariable: "CODEX_SQLITE_HOME",
    indexQuery: (ids) => ({
      args: ["app-server"],
      env: { CODEX_HOME: codexFile(context, "") },
      requests: [
        { method: "initialize", params: { clientInfo: { name: "envgate", version: "1" } } },
        // Reading adds a conversation to the index, and listing corrects the times of those in it.
        ...ids.map((threadId) => ({ method: "thread/read", params: { threadId } })),
        {
          method: "thread/list",
          params: {
            limit: ids.length,
            sortKey: "updated_at",
            modelProviders: [],
            sourceKinds: ["cli", "exec", "vscode"],
          },
        },
      ],
    }),
  };
}

export function codexGuard(context: GuardContext): GuardRecipe {
  const at = (name: string): string => codexFile(context, name);
  return {
    folder: at(""),
    alsoShown: [sharedSkillsFolder(context)],
    hidden: words(HIDDEN),
    trusted: ["packages", "plugins/cache", "skills/.system", ".tmp", "vendor_imports", "cache", "models_cache.json"],
    workingFiles: words(WORKING_FILES),
    selfUpdated: /\/(skills\/\.system|plugins|packages)\//,
    settingsFiles: [configFile(context)],
    dotenv: at(".env"),
    signIn: {
      file: at("auth.json"),
      tokens: [["tokens", "access_token"], ["OPENAI_API_KEY"]],
    },
    // With the real locks, Codex inside and outside do not write to one conversation at once.
    conversations: [at("thread-writer-locks")],
    mixedConversations: sessions(context),
    logs: [
      { path: at("history.jsonl"), isOwn: (entry, ids) => ids.has(String(entry.session_id)) },
      { path: at("session_index.jsonl"), isOwn: (entry, ids) => ids.has(String(entry.id)) },
    ],
  };
}
