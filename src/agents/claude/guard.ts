// Claude Code's files under the guard.

import { asList, asTable, type Table, valueAt } from "../../base/data";
import { words } from "../../base/glob";
import { isWithin, pathsOf } from "../../base/host";
import { type GuardContext, type GuardRecipe, type SettingsFile, topLevel, withoutKeys } from "../guard";
import { JSON_FORMAT } from "../shared/settings-formats";
import { picked, pruned } from "../shared/tables";
import { joinPath, userFile, variable } from "../shared/user-files";
import { claudeFile, statePath } from "./config";

const LONGEST_NAME = 200;
export const SIGN_IN_FOLDER = "CLAUDE_SECURESTORAGE_CONFIG_DIR";

/** The folder under `projects` in which Claude keeps what happened at this path. */
function claudeProjectName(path: string): string {
  const name = path.replace(/[^a-zA-Z0-9]/g, "-");
  if (name.length <= LONGEST_NAME) return name;
  const hash = path.split("").reduce((sum, unit) => (sum * 31 + unit.charCodeAt(0)) | 0, 0);
  return `${name.slice(0, LONGEST_NAME)}-${Math.abs(hash).toString(36)}`;
}

const HIDDEN = `projects history.jsonl file-history shell-snapshots session-env sessions todos tasks teams plans jobs
  paste-cache image-cache uploads debug logs telemetry usage-data feedback* transcripts backups ide remote daemon*
  security_warnings_state_* .claude.json.* .credentials.json* settings.json.*`;

const WORKING_FILES = "statsig rm-guard downloads chrome state policy-limits.json* .last-* .update.lock .cc-writes";

const HARMLESS_SETTINGS = `$schema model effortLevel alwaysThinkingEnabled fastMode theme editorMode verbose language
  outputStyle tui spinnerTipsEnabled autoCompactEnabled feedbackSurveyState`;

const FOLDER_CHOICES = `hasTrustDialogAccepted hasClaudeMdExternalIncludesApproved hasClaudeMdExternalIncludesWarningShown
  allowedTools mcpServers enabledMcpServers disabledMcpServers enabledMcpjsonServers disabledMcpjsonServers`;

const FOLDER_COUNTERS = ["hasCompletedProjectOnboarding", "projectOnboardingSeenCount"];

/** What `/config` saves in the state file, and not in the settings. */
const PREFERENCES = ["editorMode", "diffTool", "preferredNotifChannel", "teammateMode"];

/** The answers about keys hold a part of each key, so envgate does not store them. */
const WRITTEN_BACK = `hasCompletedOnboarding lastOnboardingVersion theme oauthAccount primaryApiKey
  customApiKeyResponses`;

const isInProject = ({ host, projectFolders }: GuardContext, path: string): boolean =>
  projectFolders.some((folder) => isWithin(host, folder, path));

/** Trust in a folder above counts for the project too, and is all that is shown of such a folder. */
function ownProjects(context: GuardContext, projects: unknown): Table {
  const entries = Object.entries(asTable(projects)).flatMap(([path, entry]) => {
    if (isInProject(context, path)) return [[path, entry]];
    return isWithin(context.host, path, context.host.cwd) ? [[path, picked(entry, ["hasTrustDialogAccepted"])]] : [];
  });
  return Object.fromEntries(entries);
}

/** A project's entry is made with empty lists and tables and with `false`, which say nothing. */
function perProject(state: Table, keys: string[]): Table {
  const isSet = ([, value]: [string, unknown]): boolean => value !== false && JSON.stringify(value) !== "[]";
  const entries = Object.entries(asTable(state.projects)).map(([path, entry]) => [
    path,
    Object.fromEntries(Object.entries(pruned(picked(entry, keys))).filter(isSet)),
  ]);
  return Object.fromEntries(entries);
}

const permissions = (state: Table): Table =>
  pruned({ ...picked(state, ["mcpServers", "env"]), projects: perProject(state, words(FOLDER_CHOICES)) });

function stateFile(context: GuardContext): SettingsFile {
  const writtenBack = words(WRITTEN_BACK);
  const isCounter = ([name, value]: [string, unknown]): boolean =>
    ["boolean", "number"].includes(typeof value) && !writtenBack.includes(name);
  return {
    path: statePath(context),
    format: JSON_FORMAT,
    forProject: (state) => ({
      ...withoutKeys(state, ["githubRepoPaths"]),
      projects: ownProjects(context, state.projects),
    }),
    unredacted: [
      ...topLevel("primaryApiKey", "oauthAccount", "userID", "machineID", "customApiKeyResponses"),
      ...context.signIn.map((name) => ["env", name]),
    ],
    variables: [["env"]],
    counters: (state) => [
      ...Object.entries(state)
        .filter(isCounter)
        .map(([name]) => [name]),
      ...topLevel("tipsHistory", "seenNotifications", "lastReleaseNotesSeen"),
      ...context.projectFolders.flatMap((path) => FOLDER_COUNTERS.map((name) => ["projects", path, name])),
    ],
    writtenBack: topLevel(...writtenBack),
    chosenByUser: (state) => ({ ...permissions(state), ...picked(state, PREFERENCES) }),
    risky: permissions,
    approve(state, placeholders) {
      // Claude remembers a key by its last 20 characters.
      const approved = asList(valueAt(state, "customApiKeyResponses", "approved"));
      return { customApiKeyResponses: { approved: [...approved, ...placeholders.map((it) => it.slice(-20))] } };
    },
  };
}

const settingsFile = (context: GuardContext, path: string): SettingsFile => ({
  path,
  format: JSON_FORMAT,
  unredacted: [["apiKeyHelper"], ...context.signIn.map((name) => ["env", name])],
  variables: [["env"]],
  counters: () => topLevel("feedbackSurveyState"),
  risky: (settings) => withoutKeys(settings, words(HARMLESS_SETTINGS)),
});

export function claudeGuard(context: GuardContext): GuardRecipe {
  const folder = claudeFile(context);
  const at = (...parts: string[]): string => joinPath(context, folder, ...parts);
  const state = stateFile(context);
  const signInFolder = variable(context, SIGN_IN_FOLDER) ? userFile(context, SIGN_IN_FOLDER, "") : folder;
  // `claude --worktree` works in a folder below this one.
  const worktrees = pathsOf(context.host).join(context.projectFolders.at(-1) ?? "", ".claude", "worktrees", "/");
  const conversationsPrefix = at("projects", claudeProjectName(worktrees));
  const inWorktrees = context
    .list(at("projects"))
    .map((name) => `${at("projects")}/${name}`)
    .filter((path) => path.startsWith(conversationsPrefix));
  return {
    folder,
    alsoShown: [state.path],
    hidden: words(HIDDEN),
    trusted: ["local", "plugins/cache", "plugins/marketplaces"],
    workingFiles: words(WORKING_FILES),
    selfUpdated: /\/(remote-settings\.json$|local\/|plugins\/(?!installed_plugins\.json$))/,
    settingsFiles: [state, settingsFile(context, at("settings.json"))],
    signIn: {
      file: joinPath(context, signInFolder, ".credentials.json"),
      tokens: [["claudeAiOauth", "accessToken"]],
      variable: SIGN_IN_FOLDER,
      refreshLock: ".oauth_refresh.lock",
    },
    conversations: [...context.projectFolders.map((path) => at("projects", claudeProjectName(path))), ...inWorktrees],
    conversationsPrefix,
    logs: [{ path: at("history.jsonl"), isOwn: ({ project }) => isInProject(context, String(project)) }],
    separate: ["file-history", "plans", "tasks", "paste-cache"].map((name) => at(name)),
  };
}
