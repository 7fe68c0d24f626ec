// What happens to the agent's files when a guarded run ends. The watchdog does the same after `kill -9`.
import { join } from "node:path";
import type { GuardRecipe, MixedConversations } from "../../../../agents/guard";
import { errorCode, UserError } from "../../../../base/errors";
import { tilde } from "../../../../base/host";
import { isMissing, listFolder, tryReadText, writeAtomically } from "../../../../system/files";
import { helperEnv } from "../../../../system/helper-env";
import { sendRequests } from "../../../../system/json-rpc";
import { say, warn } from "../../../../system/messages";
import { ConversationLinks } from "./conversation-links";
import { type AgentPlaces, hostOf, inRealFolder, recipeAt } from "./places";
import { keepHarmlessChanges, type SettingsDigests } from "./settings-changes";
import { saveLog } from "./shared-logs";
import { SharedSignIn, type SignIn } from "./sign-in";
import { removeSpecialFiles, type SpecialFiles } from "./special-files";
import { Written } from "./written";

export const RUN_PREFIX = "agent-run-";

/** It is written to the launch's folder, without the contents of files. */
export interface AgentRun {
  readonly version: 2;
  readonly startedAt: number;
  readonly places: AgentPlaces;
  readonly uppers: Readonly<Record<string, string>>;
  readonly signIn: SignIn | undefined;
  /** For the copy of the sign-in. */
  readonly folder: string;
  /** The real folders that the agent writes conversations to. */
  readonly savedFolders: readonly string[];
  readonly specialFiles: SpecialFiles;
  /** The copies that the agent got, by path. */
  readonly settings: Readonly<Record<string, SettingsDigests>>;
  readonly logs: Readonly<Record<string, readonly string[]>>;
  readonly programs: { readonly bubblewrap: string; readonly agent: string | undefined };
}

/** The agent's own program does it, with no network, so that it refreshes and downloads nothing. */
async function addToIndex({ places, programs }: AgentRun, kind: MixedConversations, ids: string[]): Promise<void> {
  const { args, env, requests } = kind.indexQuery(ids);
  const options = ["--unshare-net", "--unshare-pid", "--die-with-parent", "--dev-bind", "/", "/", "--proc", "/proc"];
  const invocation = {
    program: programs.bubblewrap,
    argv: [programs.bubblewrap, ...options, "--", programs.agent ?? "", ...args],
    env: helperEnv(hostOf(places), "allowlist", env),
    cwd: "/",
  };
  if (programs.agent && (await sendRequests(invocation, requests))) return;
  say(
    `the conversation is saved, but ${places.agent} may not list it outside the guard.`,
    `Resume it by its id: ${ids.at(-1)}`,
  );
}

/** Conversations in a folder that was not known at the start, such as a new worktree's. */
function saveNewConversations({ startedAt }: AgentRun, prefix: string, written: Written): void {
  const start = inRealFolder(prefix);
  for (const path of written.filesBelow(join(start, ".."), startedAt)) {
    const isNew = path.startsWith(start) && isMissing(path) && inRealFolder(path) === path;
    const content = isNew && written.read(path);
    if (content) writeAtomically(path, content);
  }
}

export async function finishAgentRun(
  run: AgentRun,
  recipe: GuardRecipe,
  signIn: SharedSignIn | undefined,
): Promise<void> {
  const { places } = run;
  const written = new Written(run.uppers);
  /** One failure must not cost the rest. */
  async function attempt(what: string, action: () => unknown): Promise<void> {
    try {
      await action();
    } catch (error) {
      if (error instanceof UserError) warn(`${error.message} ${error.remedy}`);
      else warn(`cannot ${what} (${errorCode(error)}). Check the permissions and free space of ${recipe.folder}.`);
    }
  }

  await attempt("save the agent's sign-in", () => {
    signIn?.synchronise();
    if (!signIn?.refusal) return;
    const shown = tilde(hostOf(places), signIn.signIn.path);
    warn(`what the agent wrote to ${shown} was not saved: ${signIn.refusal}. Log in or out outside the guard.`);
  });
  // Before the agent's own program runs, which would follow a planted link.
  await attempt("check the conversations for links", () =>
    removeSpecialFiles(places, run.savedFolders, run.specialFiles),
  );
  await attempt("save this project's conversations", async () => {
    const { mixedConversations: kind, conversationsPrefix } = recipe;
    const links = kind && new ConversationLinks(places, kind);
    const changed = links?.close(run.startedAt) ?? [];
    for (const log of recipe.logs ?? []) saveLog(log, run.logs[log.path] ?? [], links?.ids ?? new Set(), written);
    if (conversationsPrefix) saveNewConversations(run, conversationsPrefix, written);
    if (kind && changed.length > 0) await addToIndex(run, kind, changed);
  });
  await attempt("save the agent's counters and account", () => {
    for (const file of recipe.settingsFiles ?? []) {
      const before = run.settings[file.path];
      if (before) keepHarmlessChanges(places, file, before, written);
    }
  });
}

/** For the watchdog: the runs of a launch that was killed. */
export function runsIn(launchFolder: string): AgentRun[] {
  const names = listFolder(launchFolder).filter((name) => name.startsWith(RUN_PREFIX) && name.endsWith(".json"));
  return names.flatMap((name) => JSON.parse(tryReadText(join(launchFolder, name)) ?? "[]"));
}

export async function finishKilledRun(run: AgentRun): Promise<void> {
  const recipe = recipeAt(run.places);
  if (recipe) await finishAgentRun(run, recipe, run.signIn && new SharedSignIn(run.signIn, run.folder, run.uppers));
}
