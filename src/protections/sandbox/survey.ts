// Looks at the file system, and hands what it finds to the view. It changes nothing.
import { dirname, join } from "node:path";
import { UserError } from "../../base/errors";
import { memoized } from "../../base/memoized";
import { isUnder, isUnderAny } from "../../base/paths";
import { withoutCommitted } from "../../credentials/committed";
import { type CredentialFile, redactedCopy } from "../../credentials/file";
import { worktreeAround } from "../../credentials/git-view";
import type { HomeInventory } from "../../credentials/home";
import { Inventory } from "../../credentials/inventory";
import { isDotenvFile, type ProjectInventory } from "../../credentials/project";
import { settingsEnv } from "../../policy/environment";
import { hasOwnHome } from "../../policy/profile";
import { MIB, readHead, realPathOf, statOf, tryReadBytes } from "../../system/files";
import { entriesOf } from "../../system/walk";
import type { Confinement, LaunchFacts } from "../facts";
import { requireBubblewrap, requirePlatform, trustedPath } from "./bubblewrap";
import { type NamedFile, namedFilesOf } from "./granted-files";
import type { OwnAgent } from "./guard/agent-home";
import { alwaysHiddenPaths, runtimeSockets } from "./hidden-paths";
import type { Layout } from "./layout";
import { type Resolved, realPaths, reals, resolveAhead, resolveLinks } from "./links";
import { envgateItself, surveyNeeds } from "./needs";
import { Git, gitEnvOf } from "./project/git";
import { passedKeysOf, passedNames } from "./project/passed-keys";
import { type Project, surveyProject } from "./project/project";
import { findRoots, type SandboxRoots } from "./roots";
import { foldersToSearch, searchFolders, searchNamedFiles } from "./shown-folders";
import { resolverPaths, usualLinks } from "./system-paths";
import { decideView, type ViewInput } from "./view/decide";
import { View } from "./view/view";

interface GuardedHome extends HomeInventory {
  readonly home: string;
  readonly agent: OwnAgent | undefined;
  /** The agent's own paths, which have rules of their own. */
  readonly handled: readonly string[];
}

async function surveyHome(
  facts: LaunchFacts,
  inventory: Inventory,
  roots: SandboxRoots,
  project: Project,
  hidden: readonly string[],
  whole: readonly string[],
): Promise<GuardedHome> {
  const home = realPathOf(facts.host.home);
  if (!home || !roots.homes.includes(home))
    throw new UserError(
      `the guard shows your home, and ${facts.host.home} is not one.`,
      "Set HOME to your own folder, or use --mask.",
    );
  const { surveyAgentHome } = await import("./guard/agent-home");
  const { agent, handled, settings } = surveyAgentHome(facts, roots, hidden);
  const mounted = [...roots.roots, ...whole, ...reals(roots.system)].filter((it) => !isUnder(it, home));
  const found = inventory.home({
    // Not what init_script exported: the agent may have written that.
    launchHost: { ...facts.host, env: settingsEnv({ ...facts, exports: undefined }) },
    skipped: [...mounted, ...hidden],
    handled,
    settings: [...settings, ...realPaths(project.gitFiles.all)],
  });
  return { ...found, home, agent, handled };
}

/** What a sandbox with a home of its own would show of the real home's credentials, through these folders. */
function credentialsIn(folders: readonly string[], inventory: Inventory, skipped: readonly string[]): HomeInventory {
  if (folders.length === 0) return { files: [], paths: [], sourced: [] };
  const { files, paths, sourced } = inventory.home({ launchHost: inventory.facts.host, skipped });
  const closed = paths.filter(({ path, kind }) => kind === "private" && !folders.includes(path));
  const shown = closed.filter(({ path }) => isUnderAny(folders, path));
  const isShown = (real: string): boolean => isUnderAny(folders, real) && !shown.some((it) => isUnder(it.path, real));
  return { files: files.filter(({ real }) => isShown(real)), paths: shown, sourced };
}

/** Shows the granted files as `sandbox.read` would. A link that the agent could have made opens nothing. */
function withGrantedFiles(roots: SandboxRoots, named: readonly NamedFile[], hidden: readonly string[]): SandboxRoots {
  const granted = named
    .flatMap(({ path, isGranted }) => (isGranted && resolveLinks(path)) || [])
    .filter(({ real, links }) => !isUnderAny(hidden, real) && !links.some((it) => isUnderAny(roots.writable, it.path)));
  return { ...roots, toRead: [...roots.toRead, ...granted] };
}

export function copyOf(facts: LaunchFacts, file: CredentialFile, keepsNoKey = false): ReturnType<ViewInput["copyOf"]> {
  const { real, verdict, source } = file;
  if (hasOwnHome(facts.profile) && isDotenvFile(file)) {
    const text = passedKeysOf(facts, real);
    return text ? { action: "redact", content: () => text } : undefined;
  }
  if (verdict === "clean") {
    // A program is mounted, so that it finds the files beside it.
    const isProgram = ((statOf(real)?.mode ?? 0) & 0o111) !== 0;
    return isProgram ? undefined : { action: "copy", content: () => tryReadBytes(real, MIB) };
  }
  const content =
    verdict === "mixed" && source !== "variable" && redactedCopy(file, keepsNoKey ? [] : passedNames(facts.profile));
  if (!content) return undefined;
  const editable = source === "project" ? { readAs: file.readAs, keep: passedNames(facts.profile) } : undefined;
  return { action: tryReadBytes(real)?.equals(content) ? "copy" : "redact", content: () => content, editable };
}

/** Where no cover takes their place, the guard leaves these writable and watched, so that git can record branches. */
function readOnlyInProject(roots: SandboxRoots, project: Project, isGuard: boolean): readonly string[] {
  const ownGitFolders = [join(roots.project, ".git"), ...roots.roots];
  const isNestedHooks = (path: string): boolean =>
    /\/\.git\/(.*\/)?hooks$/.test(path) && !ownGitFolders.includes(dirname(path));
  return project.readOnly.filter(
    (path) => !isGuard || (project.watched[path] !== "git-config" && !isNestedHooks(path)),
  );
}

function requireHomeOrGuard({ host, profile }: LaunchFacts): void {
  requirePlatform(host, profile.traits.isGuarded);
  if (hasOwnHome(profile) || profile.traits.isGuarded) return;
  throw new UserError(
    "the sandbox hides your real home, so home cannot be real.",
    "Use --home persistent, or --guard.",
  );
}

function unsearchedIn({ unsearched, tooLarge }: ProjectInventory, roots: SandboxRoots): string[] {
  const named = [...reals(roots.toRead), ...reals(roots.toWrite), ...roots.toHide];
  const accepted = named.filter((it) => !isUnder(it, roots.project));
  // A binary file would not be searched at any size.
  const largeTexts = tooLarge.filter((path) => !readHead(path, 1024).includes(0));
  return [...largeTexts, ...unsearched].filter((path) => !isUnderAny(accepted, path));
}

const because = (reason: string, paths: readonly string[]): [string, string][] => paths.map((path) => [path, reason]);

export async function surveyLayout(facts: LaunchFacts): Promise<Layout> {
  const { host, places } = facts;
  requireHomeOrGuard(facts);
  const configured = await findRoots(facts);
  const alwaysHidden = alwaysHiddenPaths(facts, configured);
  const hidden = [...alwaysHidden, ...configured.toHide];
  const named = namedFilesOf(facts);
  const roots = withGrantedFiles(configured, named, hidden);
  const path = trustedPath(host, roots.writable);
  const bubblewrap = requireBubblewrap(host, path);
  if (isUnderAny(hidden, host.cwd))
    throw new UserError(`${host.cwd} is in a folder that the sandbox hides.`, "Start elsewhere.");

  const gitEnv = gitEnvOf(host, path);
  const list = memoized(entriesOf);
  const project = await surveyProject(roots.roots, hidden, gitEnv, list);
  const inventory = new Inventory(facts);
  const gitConfigs = Object.keys(project.watched).filter((it) => project.watched[it] === "git-config");
  const gitHost = new Git(gitEnv).host;
  // git answers while the home is searched.
  const searching = inventory.project({
    gitHost,
    roots: roots.roots,
    skipped: hidden,
    more: gitConfigs,
    listed: list,
    findsDotenvInPackages: true,
    mostFolders: Number.POSITIVE_INFINITY,
  });
  const searched = foldersToSearch(facts, roots).filter((it) => !isUnderAny(hidden, it));
  const whole = reals([...roots.toRead, ...roots.toWrite]).filter((it) => !searched.includes(it));
  const guard = hasOwnHome(facts.profile)
    ? undefined
    : await surveyHome(facts, inventory, roots, project, hidden, whole);
  const skipped = [...roots.roots, ...hidden, ...whole];
  // The agent's own files have rules of their own.
  const byName = roots.named.shown.filter(({ real }) => !isUnderAny(guard?.handled ?? [], real));
  const namedFolders = byName.filter(({ isFolder }) => isFolder).map(({ real }) => real);
  const inHome = guard ?? credentialsIn([...searched, ...namedFolders], inventory, skipped);
  const closed = inHome.paths.filter(({ kind }) => kind === "private").map((it) => it.path);
  const toSearch = namedFolders.filter((it) => !isUnderAny([...skipped, ...closed], it));
  const inNamedFiles = await searchNamedFiles(inventory, gitHost, byName);
  const inFolders = await searchFolders(
    inventory,
    gitHost,
    [...new Set([...searched, ...toSearch])],
    [...skipped, ...closed, ...(guard?.handled ?? [])],
  );
  const inProject = await searching;
  const uncommitted = [...inProject.files.filter((it) => !it.isCommitted), ...(await withoutCommitted(gitHost, named))];

  const programs = surveyNeeds(facts, roots, project.venvs);
  const resolver = resolverPaths();
  const resolved = (paths: readonly string[]): Resolved[] => paths.flatMap((it) => resolveLinks(it) ?? []);
  const needed = [...programs.shown, ...resolver.shown, ...resolved(project.neededByGit)];
  const startupFiles = guard ? resolved([...project.gitFiles.all, ...guard.sourced]) : [];
  const ofHome = [...inHome.files, ...inventory.scripts(programs.scripts)];
  const elsewhere = [...inFolders.files, ...inNamedFiles].filter(({ real }) => !ofHome.some((it) => it.real === real));
  const found = [...ofHome, ...uncommitted, ...elsewhere];
  const keptLinks = found.filter((it) => it.path !== it.real && (isDotenvFile(it) || guard?.sourced.includes(it.real)));
  const linked = guard ? resolved(keptLinks.map((it) => it.path)) : [];
  const [cache, state] = [resolveAhead(places.cache), resolveAhead(places.state)];
  const entered = usualLinks(host, [...roots.writable, ...reals(roots.toRead)]);
  const reached = [roots.system, needed, startupFiles, linked, roots.toRead, roots.toWrite, byName, entered].flat();

  const rules = decideView({
    system: reals(roots.system),
    homes: roots.homes,
    roots: roots.roots,
    settings: { read: reals(roots.toRead), write: reals(roots.toWrite), hide: roots.toHide },
    searched,
    byName: byName.map(({ real, reason, isWritable }) => ({
      path: real,
      reason,
      action: isWritable ? "write" : "read",
    })),
    alwaysHidden,
    guard: guard && { ...guard, agent: guard.agent?.rules },
    files: found.filter((file) => file.source !== "variable" || found.find((it) => it.real === file.real) === file),
    copyOf: (file, keepsNoKey) => copyOf(facts, file, keepsNoKey),
    programs: reals(needed),
    startupFiles: reals(startupFiles),
    moreHidden: [
      ...because(
        "it is private, or lies beside a secret",
        closed.filter((it) => !guard || isUnderAny(namedFolders, it)),
      ),
      ...because("it lies beside a program, and its name suggests a secret", programs.hidden),
      ...because("a socket leads out of the sandbox", [...resolver.hidden, ...runtimeSockets(host)]),
      ...because("it cannot be searched for secrets", project.unreadableFolders),
    ],
    readOnly: [
      ...readOnlyInProject(roots, project, guard !== undefined),
      ...realPaths([...envgateItself(facts), places.config, places.configFile]),
    ],
    watched: Object.keys(project.watched),
    links: [...reached, cache, state, resolveAhead(host.home)].flatMap(({ links }) => links),
  });
  const tooLarge = guard?.paths.filter(({ kind }) => kind === "too-large").map((it) => it.path) ?? [];
  return {
    bubblewrap,
    trustedPath: path,
    roots: roots.roots,
    projectFolder: roots.project,
    view: new View(rules),
    project,
    inventory,
    dotenvFiles: inProject.files.filter(isDotenvFile).map(({ real }) => real),
    unsearched: unsearchedIn(inProject, roots),
    otherWorktrees: found
      .filter(({ real }) => isUnderAny(reals(roots.toWrite), real) && !isUnderAny(roots.roots, real))
      .flatMap(({ real }) => worktreeAround(host, dirname(real)) ?? []),
    partlySearched: inFolders.unfinished,
    unmatched: roots.unmatched,
    notShown: roots.named.refused,
    guard: guard && { agent: guard.agent, tooLarge },
    realFolders: { [places.cache]: cache.real, [places.state]: state.real },
  };
}

export function confinementOf({ projectFolder: project, view }: Layout): Confinement {
  return {
    project,
    canRead: (realPath) => view.canRead(realPath),
    canChange(path) {
      const { real, links } = resolveAhead(path);
      return [real, ...links.map((link) => link.path)].some((it) => view.canWrite(it));
    },
  };
}
