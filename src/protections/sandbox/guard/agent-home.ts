// The launched agent's own files under the guard. docs/guard.md describes the result.
import { basename, dirname, join } from "node:path";
import { AGENTS } from "../../../agents";
import type { GuardRecipe } from "../../../agents/guard";
import { guardRecipe } from "../../../agents/guards";
import { expandPath } from "../../../base/host";
import type { EnvEdit } from "../../../policy/env-builder";
import { listFolder, statOf } from "../../../system/files";
import { agentContext, type LaunchFacts } from "../../facts";
import { entryAt, realPaths, reals, resolveAhead } from "../links";
import { isUnder, isUnderAny, type Mount } from "../mounts";
import type { SandboxRoots } from "../roots";
import { linksFolderOf } from "./agent/conversation-links";
import { type AgentPlaces, expandNames, indexPathOf, inRealFolder, keptVariables } from "./agent/places";
import { findSignIn, SIGN_IN_FOLDER, type SignIn } from "./agent/sign-in";
import type { HomeSearch } from "./home-search";

export interface OwnAgent {
  readonly places: AgentPlaces;
  readonly recipe: GuardRecipe;
  readonly signIn: SignIn | undefined;
  readonly signInVariables: readonly string[];
  /** The real paths of the recipe's folders of conversations. */
  readonly conversations: readonly string[];
  /** The real paths under `sandbox.hide`, with those that do not exist yet. */
  readonly hiddenByUser: readonly string[];
}

export interface AgentHome {
  readonly mounts: readonly Mount[];
  readonly env: readonly EnvEdit[];
  /** Undefined if the command is no agent, or its folder is not the guard's to arrange. */
  readonly agent?: OwnAgent;
}

const COLLECTIONS = ["agents", "commands", "extensions", "rules", "skills"];

const NO_AGENT: AgentHome = { mounts: [], env: [] };

function projectFoldersOf({ host }: LaunchFacts, { project, roots, homes }: SandboxRoots): string[] {
  const mainWorktrees = roots.filter((path) => basename(path) === ".git").map(dirname);
  const folders = new Set([...realPaths([host.cwd]), project, ...mainWorktrees]);
  return [...folders].filter((folder) => !homes.some((home) => isUnder(folder, home)));
}

/** The search knows other agents' folders only at their usual places. */
function hideMovedHomes(facts: LaunchFacts, search: HomeSearch, ownFolder: string | undefined): void {
  const { host } = agentContext(facts);
  const moved = AGENTS.flatMap(({ homes = {} }) => Object.entries(homes)).flatMap(([name, usual]) => {
    const value = host.env.get(name);
    return value && usual ? expandPath(host, value, host.cwd) : [];
  });
  const inUse = [search.options.home, ...search.options.mountedFolders, ownFolder ?? "/"];
  for (const folder of realPaths(moved)) if (!inUse.some((it) => isUnder(folder, it))) search.view.secret.add(folder);
}

function showFiles({ recipe, signIn, hiddenByUser }: OwnAgent, search: HomeSearch): void {
  const { ownFiles, view } = search;
  const copied = [...(recipe.settingsFiles ?? []), ...(recipe.logs ?? [])].map(({ path }) => path);
  const dotenv = recipe.dotenv && entryAt(recipe.dotenv) ? [recipe.dotenv] : [];
  const replaced = [...copied, ...dotenv, ...(signIn ? [signIn.path] : [])].map(inRealFolder);
  // What is hidden must not show as the copy of a link to it.
  for (const path of replaced) if (isUnderAny(hiddenByUser, resolveAhead(path).real)) view.secret.add(path);
  const links = recipe.mixedConversations ? [linksFolderOf(recipe.mixedConversations)] : [];
  const hidden = [...expandNames(recipe, recipe.hidden), ...links].filter((path) => !replaced.includes(path));
  for (const path of [...replaced, ...hidden, ...expandNames(recipe, recipe.trusted)]) ownFiles.add(path);
  for (const path of hidden) {
    // Left out, and not secret, since the project or the agent's program can lie in one.
    if (entryAt(path)) view.leftOut.add(path);
    else view.hideMissing(path);
    const { real } = resolveAhead(path);
    if (real.startsWith(`${search.options.home}/`)) view.leftOut.add(real);
  }
  const shown = [recipe.folder, ...(recipe.alsoShown ?? [])];
  // Entries of these are often links into a repository, and each gets a search of its own.
  const collections = shown.flatMap((folder) => COLLECTIONS.map((name) => join(folder, name))).filter(statOf);
  for (const path of [...shown, ...collections].map(inRealFolder)) {
    const { real } = resolveAhead(path);
    if (replaced.includes(path)) continue;
    ownFiles.add(path).add(real);
    if (statOf(real)?.isFile()) search.addFile(real, "settings");
    else if (statOf(real) || path === inRealFolder(recipe.folder)) search.addFolder(real, "settings", true);
  }
}

function envEdits({ recipe, signIn }: OwnAgent): EnvEdit[] {
  const edit = (name: string, value: string, reason: string): EnvEdit => ({ name, value, rule: "sandbox", reason });
  const signInVariable = signIn?.folder && recipe.signIn?.folder?.variable;
  const index = recipe.mixedConversations ? { [recipe.mixedConversations.indexVariable]: indexPathOf(recipe) } : {};
  return [
    ...(signInVariable ? [edit(signInVariable, SIGN_IN_FOLDER, "where your real sign-in is mounted")] : []),
    ...Object.entries({ ...recipe.env, ...index }).map(([name, path]) =>
      edit(name, path, "it holds only this project's conversations"),
    ),
  ];
}

/** The sign-in and Codex's conversations have mounts of their own, which would show them although they are hidden. */
function withoutHidden(recipe: GuardRecipe, hiddenByUser: readonly string[]): GuardRecipe {
  const { signIn, mixedConversations, hidden = [] } = recipe;
  const isHidden = (path: string): boolean => isUnderAny(hiddenByUser, resolveAhead(path).real);
  const hidesSignIn = signIn && isHidden(signIn.file);
  const hidesConversations = mixedConversations && isHidden(mixedConversations.folder);
  return {
    ...recipe,
    signIn: hidesSignIn ? undefined : signIn,
    mixedConversations: hidesConversations ? undefined : mixedConversations,
    hidden: [
      ...hidden,
      ...(hidesSignIn ? [signIn.file] : []),
      ...(hidesConversations ? [linksFolderOf(mixedConversations)] : []),
    ],
  };
}

function findOwnAgent(facts: LaunchFacts, roots: SandboxRoots): OwnAgent | undefined {
  const agent = facts.recognition?.agent;
  if (!agent) return undefined;
  const context = agentContext(facts);
  const projectFolders = projectFoldersOf(facts, roots);
  const signInVariables = agent.signIn(context);
  const whole = guardRecipe(agent, { ...context, projectFolders, signIn: signInVariables, list: listFolder });
  if (!whole) return undefined;
  const toHide = facts.profile.traits.paths.hide.map((path) => expandPath(facts.host, path, facts.root));
  const hiddenByUser = reals(toHide.map(resolveAhead));
  const recipe = withoutHidden(whole, hiddenByUser);
  const { cwd, home, platform } = context.host;
  const key = `${agent.variantOf ?? agent.id}-${facts.sha256(`${recipe.folder}\0${roots.project}`).slice(0, 16)}`;
  const env = keptVariables(context.host);
  return {
    places: {
      agent: agent.id,
      host: { cwd, home, platform },
      env,
      projectFolders,
      stateFolder: facts.places.state,
      key,
    },
    recipe,
    signIn: findSignIn(recipe),
    signInVariables,
    hiddenByUser,
    conversations: (recipe.conversations ?? []).map((path) => resolveAhead(path).real),
  };
}

/** Runs before the search of the home, which would hide every agent's folder. It changes nothing. */
export function surveyAgentHome(facts: LaunchFacts, search: HomeSearch, roots: SandboxRoots): AgentHome {
  const agent = findOwnAgent(facts, roots);
  const folder = agent && resolveAhead(agent.recipe.folder).real;
  hideMovedHomes(facts, search, folder);
  if (!agent || !folder || search.view.isSecret(folder)) return NO_AGENT;
  if (isUnderAny(roots.writable, folder)) {
    // The user keeps it in the project, or has asked for it as it is.
    for (const path of [folder, ...(agent.signIn ? [agent.signIn.path] : [])]) search.ownFiles.add(path);
    return NO_AGENT;
  }
  showFiles(agent, search);
  const shared = agent.conversations.filter((path) => !search.view.isSecret(path));
  return { mounts: shared.map((path) => ({ kind: "write", path })), env: envEdits(agent), agent };
}
