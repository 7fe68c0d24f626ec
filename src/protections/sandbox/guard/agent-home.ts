// The launched agent's own files under the guard. It only looks, and gives the rules for the view.
import { basename, dirname, join, relative } from "node:path";
import type { GuardRecipe } from "../../../agents/guard";
import { guardRecipe } from "../../../agents/guards";
import { expandPath } from "../../../base/host";
import { isUnder, isUnderAny } from "../../../base/paths";
import type { EnvEdit } from "../../../policy/env-builder";
import { entryAt, listFolder, statOf } from "../../../system/files";
import { agentContext, type LaunchFacts } from "../../facts";
import { realPaths, reals, resolveAhead } from "../links";
import { passedNames } from "../project/passed-keys";
import type { SandboxRoots } from "../roots";
import type { AgentRules } from "../view/decide";
import type { Rule } from "../view/view";
import { ConversationLinks, linksFolderOf } from "./agent/conversation-links";
import { AgentCopies } from "./agent/copies";
import { type AgentPlaces, expandNames, indexPathOf, inRealFolder, keptVariables, storeOf } from "./agent/places";
import { findSignIn, SIGN_IN_FOLDER, type SignIn, signInRules } from "./agent/sign-in";

export interface OwnAgent {
  readonly places: AgentPlaces;
  readonly recipe: GuardRecipe;
  readonly signIn: SignIn | undefined;
  readonly copies: AgentCopies;
  readonly links: ConversationLinks | undefined;
  /** The real folders that it writes conversations to. They are made if they are missing. */
  readonly savedFolders: readonly string[];
  readonly rules: AgentRules;
  readonly env: readonly EnvEdit[];
}

export interface AgentHome {
  /** Undefined if the command is no agent, or its folder is not the guard's to arrange. */
  readonly agent?: OwnAgent;
  /** For the search of the home, which would take every agent's folder for private. */
  readonly handled: readonly string[];
  readonly settings: readonly string[];
}

/** Entries of these are often links into a repository, and each gets a search of its own. */
const COLLECTIONS = ["agents", "commands", "extensions", "rules", "skills"];

const realOf = (path: string): string => resolveAhead(path).real;

function placesOf(
  facts: LaunchFacts,
  agentId: string,
  { project, roots, homes }: SandboxRoots,
): Omit<AgentPlaces, "key"> {
  const { host } = agentContext(facts);
  const mainWorktrees = roots.filter((path) => basename(path) === ".git").map(dirname);
  const folders = new Set([...realPaths([host.cwd]), project, ...mainWorktrees]);
  return {
    agent: agentId,
    host: { cwd: host.cwd, home: host.home, platform: host.platform },
    env: keptVariables(host),
    project,
    projectFolders: [...folders].filter((folder) => !homes.some((home) => isUnder(folder, home))),
    stateFolder: facts.places.state,
  };
}

function envEdits(recipe: GuardRecipe, signIn: SignIn | undefined): EnvEdit[] {
  const edit = (name: string, value: string, reason: string): EnvEdit => ({ name, value, rule: "sandbox", reason });
  const signInVariable = signIn?.variable;
  const index = recipe.mixedConversations ? { [recipe.mixedConversations.indexVariable]: indexPathOf(recipe) } : {};
  return [
    ...(signInVariable ? [edit(signInVariable, SIGN_IN_FOLDER, "where your sign-in is mounted")] : []),
    ...Object.entries({ ...recipe.env, ...index }).map(([name, path]) =>
      edit(name, path, "it holds only this project's conversations"),
    ),
  ];
}

/** The sign-in and Codex's conversations have mounts of their own, which would show them although they are hidden. */
function withoutHidden(recipe: GuardRecipe, hiddenByUser: readonly string[]): GuardRecipe {
  const { signIn, mixedConversations, hidden = [] } = recipe;
  const isHidden = (path: string): boolean => isUnderAny(hiddenByUser, realOf(path));
  const hidesSignIn = signIn && isHidden(signIn.file);
  return {
    ...recipe,
    signIn: hidesSignIn ? undefined : signIn,
    mixedConversations: mixedConversations && isHidden(mixedConversations.folder) ? undefined : mixedConversations,
    hidden: [
      ...hidden,
      ...(hidesSignIn ? [signIn.file] : []),
      ...(mixedConversations ? [linksFolderOf(mixedConversations)] : []),
    ],
  };
}

function hidingRules(paths: readonly string[]): Rule[] {
  const reason = "the agent's records of other projects";
  const withTargets = new Set(paths.flatMap((path) => [path, realOf(path)]));
  return [...withTargets].map((path) => ({ path, action: "hide", reason, isMissing: !entryAt(path) }));
}

const SAVED = "this project's conversations";

function linkRules(recipe: GuardRecipe, links: ConversationLinks, hiddenByUser: readonly string[]): Rule[] {
  const folder = inRealFolder(links.kind.folder);
  const hiddenInside = hiddenByUser.filter((path) => isUnder(links.real, path));
  return [
    { path: folder, action: "write", reason: SAVED, source: links.tree },
    { path: indexPathOf(recipe), action: "write", reason: SAVED, source: links.indexLink },
    ...hiddenInside.map(
      (path): Rule => ({
        path: join(folder, relative(links.real, path)),
        action: "hide",
        reason: "under sandbox.hide",
      }),
    ),
  ];
}

export function surveyAgentHome(facts: LaunchFacts, roots: SandboxRoots, hidden: readonly string[]): AgentHome {
  const known = facts.recognition?.agent;
  if (!known) return { handled: [], settings: [] };
  const context = agentContext(facts);
  const signInVariables = known.signIn(context);
  const unkeyed = placesOf(facts, known.id, roots);
  const { projectFolders } = unkeyed;
  const whole = guardRecipe(known, { ...context, projectFolders, signIn: signInVariables, list: listFolder });
  if (!whole || isUnderAny(hidden, realOf(whole.folder))) return { handled: [], settings: [] };
  // What does not exist yet counts too, since the launch makes some of the agent's folders.
  const missing = facts.profile.traits.paths.hide.map((path) => resolveAhead(expandPath(facts.host, path, facts.root)));
  const hiddenByUser = [...new Set([...roots.toHide, ...reals(missing)])];
  const recipe = withoutHidden(whole, hiddenByUser);
  const signIn = findSignIn(recipe);
  const signInPaths = signIn ? [signIn.path] : [];
  // The user keeps it in the project, or has asked for it as it is.
  if (isUnderAny(roots.writable, realOf(recipe.folder)))
    return { handled: [realOf(recipe.folder), ...signInPaths], settings: [] };

  const digest = facts.sha256(`${recipe.folder}\0${roots.project}`).slice(0, 16);
  const places = { ...unkeyed, key: `${known.variantOf ?? known.id}-${digest}` };
  const links = recipe.mixedConversations && new ConversationLinks(places, recipe.mixedConversations);
  const copies = new AgentCopies(places, recipe, { signInVariables, keep: passedNames(facts.profile), links });
  const replaced = [...copies.rules.map(({ path }) => path), ...signInPaths];
  const hiddenInFolder = expandNames(recipe, recipe.hidden).filter((path) => !replaced.includes(path));
  const isShown = (path: string): boolean => !isUnderAny(hiddenByUser, realOf(path));
  const conversations = (recipe.conversations ?? []).filter(isShown).map(realOf);
  const separate = (recipe.separate ?? []).filter(isShown).map((path) => ({
    path: inRealFolder(path),
    source: join(storeOf(places), "folders", basename(path)),
  }));
  const ofSignIn = signIn ? signInRules(signIn) : [];
  const rules: AgentRules = {
    inOverlay: [
      ...hidingRules(hiddenInFolder),
      // What is hidden must not show as the copy of a link to it.
      ...copies.rules.map(
        (rule): Rule => (isShown(rule.path) ? rule : { path: rule.path, action: "hide", reason: "under sandbox.hide" }),
      ),
      ...ofSignIn.filter(({ action }) => action === "link"),
    ],
    folders: replaced.map((path) => dirname(path)),
    mounted: [
      ...[...conversations.map((path) => ({ path })), ...separate].map(
        (it): Rule => ({ ...it, action: "write", reason: SAVED }),
      ),
      ...(links ? linkRules(recipe, links, hiddenByUser) : []),
      ...ofSignIn.filter(({ action }) => action !== "link"),
    ],
  };

  const folders = [recipe.folder, ...(recipe.alsoShown ?? [])];
  const collections = folders.flatMap((folder) => COLLECTIONS.map((name) => join(folder, name)));
  const shown = [recipe.folder, ...[...folders.slice(1), ...collections].filter(statOf)]
    .map(inRealFolder)
    .filter((path) => !replaced.includes(path));
  const absent = folders.map(inRealFolder);
  const savedFolders = [...conversations, ...separate.map(({ source }) => source)];
  return {
    agent: { places, recipe, signIn, copies, links, savedFolders, rules, env: envEdits(recipe, signIn) },
    handled: [
      ...replaced,
      ...hiddenInFolder,
      ...expandNames(recipe, recipe.trusted),
      ...absent,
      ...shown,
      ...shown.map(realOf),
    ],
    settings: shown.map(realOf),
  };
}
