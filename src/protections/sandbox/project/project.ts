// What the sandbox must know of the project, from a walk of its files and from git.
import { join } from "node:path";
import { savesPermissionsIn } from "../../../agents/remembered-permissions";
import { UserError } from "../../../base/errors";
import { expandPath, isOn } from "../../../base/host";
import { isUnder } from "../../../base/paths";
import { entryAt, listFolder, statOf } from "../../../system/files";
import { committedIds, type GitSetting } from "../../../system/git";
import type { entriesOf } from "../../../system/walk";
import { realPaths } from "../links";
import { Git, type GitEnv, worktreeOf } from "./git";
import { borrowedStores, gitFolderNamedIn, worktreeMarker } from "./git-layout";
import { type Walked, walkProject } from "./walk";
import type { Role, WatchedPaths } from "./watched-paths";

export interface Project extends Pick<Walked, "worktrees" | "gitFolders" | "venvs" | "unreadableFolders"> {
  readonly gitEnv: GitEnv;
  readonly watched: WatchedPaths;
  /** The watched paths that git has no reason to replace. A cover takes the place of most. */
  readonly readOnly: readonly string[];
  /** The watched paths that exist, and that no commit at HEAD has. */
  readonly untracked: readonly string[];
  /** What git needs from outside the project: other worktrees' `.git` files, and borrowed objects. */
  readonly neededByGit: readonly string[];
  /** The commits that the repositories' branches point at. */
  readonly tips: readonly string[];
  readonly gitFiles: UsersGitFiles;
  /** How the user has git sign each commit, if at all. */
  readonly signing: "ssh" | "other" | undefined;
}

/** What the user's own git configuration names. */
interface UsersGitFiles extends Readonly<Record<"ignore" | "attributes" | "templates", string | undefined>> {
  /** Those three, the configuration files themselves, the hooks and their kind. */
  readonly all: readonly string[];
}

/** Each question is a process, and a project can hold hundreds of repositories. */
const AT_ONCE = 8;

async function mapInBatches<Item, Result>(
  items: readonly Item[],
  ask: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  for (let at = 0; at < items.length; at += AT_ONCE)
    results.push(...(await Promise.all(items.slice(at, at + AT_ONCE).map(ask))));
  return results;
}

/** A hook that is a link runs what it leads to. */
function linksInside(folder: string): string[] {
  const entries = listFolder(folder).map((name) => join(folder, name));
  return entries.filter((path) => entryAt(path)?.isSymbolicLink());
}

/** Adds what git's configuration names in these worktrees. Gives each one's settings. */
export async function watchNamedPaths(
  git: Git,
  { watched }: Walked,
  worktrees: readonly string[],
): Promise<GitSetting[][]> {
  const settings = await mapInBatches(worktrees, (worktree) => git.settings(worktree));
  for (const [index, worktree] of worktrees.entries()) watched.addAll(git.namedPaths(worktree, settings[index] ?? []));
  for (const [path, role] of Object.entries(watched.paths))
    for (const link of linksInside(path)) watched.add(link, role);
  return settings;
}

async function committedFiles(
  git: Git,
  worktrees: readonly string[],
  paths: readonly string[],
): Promise<Map<string, string>> {
  const byWorktree = new Map(worktrees.map((worktree): [string, string[]] => [worktree, []]));
  for (const path of paths.filter((it) => !/\/\.git(\/|$)/.test(it)))
    byWorktree.get(worktreeOf(worktrees, path) ?? "")?.push(path);
  const lists = await mapInBatches([...byWorktree], ([worktree, own]) => committedIds(git.host, worktree, own));
  return new Map(lists.flatMap((list) => [...list]));
}

function gitFilesOf({ host }: Git, worktree: string, settings: readonly GitSetting[]): UsersGitFiles {
  const usualFolder = join(host.env.get("XDG_CONFIG_HOME") ?? join(host.home, ".config"), "git");
  function configured(key: string): string | undefined {
    // The agent could have written any other scope, to name a file that it may not read.
    const value = settings.findLast((it) => it.key === key && ["system", "global"].includes(it.scope))?.value;
    return value && expandPath(host, value, worktree);
  }
  const ownSettings = settings.filter(({ scope }) => scope === "global");
  const keys = ["core.excludesfile", "core.attributesfile", "init.templatedir", "core.hookspath", "commit.template"];
  return {
    all: [...new Set([...ownSettings.map(({ file }) => file), ...keys.flatMap((key) => configured(key) || [])])],
    ignore: configured("core.excludesfile") ?? join(usualFolder, "ignore"),
    attributes: configured("core.attributesfile") ?? join(usualFolder, "attributes"),
    templates: configured("init.templatedir"),
  };
}

function signingOf(settings: readonly GitSetting[]): Project["signing"] {
  const last = (key: string): string | undefined => settings.findLast((it) => it.key === key)?.value;
  if (!isOn(last("commit.gpgsign")) && !isOn(last("tag.gpgsign"))) return undefined;
  return last("gpg.format") === "ssh" ? "ssh" : "other";
}

function refuseUnsearchable({ unreadableFolders }: Walked): void {
  const folder = unreadableFolders.find((it) => it.length > 4000);
  if (folder)
    throw new UserError(`cannot search ${folder.slice(0, 200)} for files to hide.`, "Rename it, or remove it.");
}

export async function surveyProject(
  roots: readonly string[],
  hidden: readonly string[],
  gitEnv: GitEnv,
  list: typeof entriesOf,
): Promise<Project> {
  const [project = ""] = roots;
  const git = new Git(gitEnv);
  const walked = walkProject(roots, hidden, list);
  refuseUnsearchable(walked);
  const { worktrees } = walked;
  const [settings, tipLists] = await Promise.all([
    watchNamedPaths(git, walked, worktrees),
    mapInBatches(worktrees, (worktree) => git.tips(worktree)),
  ]);
  const tips = [...new Set(tipLists.flat())];
  const existing = Object.entries(walked.watched.paths).filter(([path, role]) => role !== "reported" && entryAt(path));
  const committed = await committedFiles(
    git,
    worktrees,
    existing.map(([path]) => path),
  );

  const hasRemote = settings.flat().some(({ key }) => key.startsWith("remote."));
  const ownPointers = [join(project, ".git"), join(gitFolderNamedIn(project) ?? project, "commondir")];
  const isTracked = (path: string): boolean =>
    committed.has(path) || (!!statOf(path)?.isDirectory() && [...committed.keys()].some((file) => isUnder(path, file)));
  /** git must be able to replace what it tracks. If it cannot, it carries on, and the next commit undoes the change. */
  async function staysReadOnly([path, role]: [string, Role]): Promise<boolean> {
    if (role === "git-pointer") return ownPointers.includes(path);
    // git rewrites a submodule's configuration at every update.
    if (savesPermissionsIn(path) || (role === "git-config" && path.includes("/.git/modules/"))) return false;
    if (!isTracked(path)) return true;
    if (role !== "git-hook" || hasRemote) return false;
    return (await git.versions(worktreeOf(worktrees, path) ?? project, path, tips)).length === 1;
  }
  const isReadOnly = await mapInBatches(existing, staysReadOnly);

  return {
    ...walked,
    gitEnv,
    watched: walked.watched.paths,
    readOnly: realPaths(
      existing.filter(([path], index) => isReadOnly[index] && !entryAt(path)?.isSymbolicLink()).map(([path]) => path),
    ),
    untracked: existing.map(([path]) => path).filter((path) => !isTracked(path)),
    neededByGit: [...walked.gitFolders].flatMap((folder) => [...worktreeMarker(folder), ...borrowedStores(folder)]),
    tips,
    signing: signingOf(settings[0] ?? []),
    gitFiles: gitFilesOf(git, project, settings[0] ?? []),
  };
}
