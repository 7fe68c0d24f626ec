// Looks at the file system and decides the sandbox's mounts. It changes nothing.
import { dirname, join } from "node:path";
import { UserError } from "../../base/errors";
import { hasOwnHome } from "../../policy/profile";
import { statOf } from "../../system/files";
import type { Confinement, LaunchFacts } from "../facts";
import { requireBubblewrap, requirePlatform, trustedPath } from "./bubblewrap";
import type { Guard } from "./guard/survey";
import { alwaysHidden, runtimeSockets } from "./hidden-paths";
import type { Layout } from "./layout";
import { type Resolved, realPaths, reals, resolveAhead, resolveLinks } from "./links";
import { MountTable } from "./mount-table";
import { isUnder, isUnderAny, isVisible, isWritable, type Mount, mountAt } from "./mounts";
import { type NamedFile, namedFilesOf } from "./named-files";
import { envgateItself, surveyNeeds } from "./needs";
import { gitEnvOf } from "./project/git";
import { isKeyFile } from "./project/key-files";
import { type Project, surveyProject } from "./project/project";
import { findRoots, type SandboxRoots } from "./roots";
import { resolverPaths, usualLinks } from "./system-paths";

interface Findings {
  readonly roots: SandboxRoots;
  readonly project: Project;
  /** What programs and git need from outside the system and the project. */
  readonly needed: readonly Resolved[];
  /** Hidden whatever else would show them. */
  readonly hidden: readonly string[];
  readonly guard: Guard | undefined;
}

/** The home goes where it really is. The hidden folder round the project is read-only, so that no work is lost there. */
function mountOverlays(table: MountTable, { view, agentHome }: Guard, { roots, toRead }: SandboxRoots): void {
  for (const path of view.roots) table.add({ kind: "overlay", path });
  for (const mount of agentHome.mounts) table.add(mount);
  for (const path of reals(toRead)) table.add({ kind: "read", path });
  const around = [...view.leftOut].filter((path) => roots.some((root) => root.startsWith(`${path}/`)));
  for (const path of around.filter((it) => !reals(toRead).includes(it))) table.add({ kind: "hide-folder", path });
}

function mountVisible(table: MountTable, { roots, needed, hidden, guard }: Findings): void {
  const { system, homes, writable, toRead, toWrite } = roots;
  for (const path of ["/tmp", "/var/tmp"]) table.add({ kind: "scratch", path });
  table.show(reals(system));
  // A home can lie in a system folder, such as /opt or /usr/home.
  table.hide(homes.filter((home) => !reals([...toRead, ...toWrite]).includes(home) && !guard?.view.roots.has(home)));
  if (guard) mountOverlays(table, guard, roots);
  for (const path of writable) table.add({ kind: "write", path });
  const isSecretFile = (path: string): boolean => guard?.view.secret.has(path) === true && !statOf(path)?.isDirectory();
  const belowHomes = reals(needed).filter((path) => !homes.some((home) => isUnder(path, home)) && !isSecretFile(path));
  table.show([...reals(toRead), ...belowHomes].filter((path) => !isUnderAny(hidden, path)));
}

/** What is moved beside a project in /tmp would be lost at exit, so that folder is made read-only. */
function protectParent(table: MountTable, { project }: SandboxRoots): void {
  const parent = dirname(project);
  const around = mountAt(table.mounts, parent);
  if (around?.kind === "scratch" && around.path !== parent) table.add({ kind: "hide-folder", path: parent });
}

/** A file of which the guard shows a redacted copy needs no hiding. */
function credentialFilesToHide(project: Project, guard: Guard | undefined): string[] {
  if (!guard) return [...project.dotenvFiles, ...project.credentialFiles.filter(isKeyFile), ...project.namedFiles];
  const isRedacted = (path: string): boolean =>
    guard.mountedCopies.has(path) || (guard.view.isShown(path) && guard.view.copies.get(path)?.isRedacted === true);
  return [...guard.hiddenFiles, ...project.namedFiles.filter((path) => !isRedacted(path))];
}

/** Shows the granted files as `sandbox.read` would. A link that the agent could have made opens nothing. */
function withGrantedFiles(roots: SandboxRoots, named: readonly NamedFile[], hidden: readonly string[]): SandboxRoots {
  const granted = named
    .flatMap(({ path, isGranted }) => (isGranted && resolveLinks(path)) || [])
    .filter(({ real, links }) => !isUnderAny(hidden, real) && !links.some((it) => isUnderAny(roots.writable, it.path)));
  return { ...roots, toRead: [...roots.toRead, ...granted] };
}

function hideSecrets(
  table: MountTable,
  { host }: LaunchFacts,
  { roots, project, hidden, guard }: Findings,
  more: readonly string[],
): void {
  // Only naming one exactly shows a .env file or a socket.
  const named = reals([...roots.toRead, ...roots.toWrite]);
  const hiddenUnlessNamed = [...credentialFilesToHide(project, guard), ...runtimeSockets(host)].filter(
    (path) => !named.includes(path) && !isUnder(path, roots.project),
  );
  table.hide([...hidden, ...more, ...project.unreadableFolders, ...hiddenUnlessNamed]);
  for (const path of guard?.mountedCopies.keys() ?? [])
    if (!isUnderAny(hidden, path)) table.add({ kind: "copy", path });
}

/** Under the guard git can record branches and remotes, and remove a nested repository. The check at exit remains. */
function readOnlyInProject({ roots, project, guard }: Findings): readonly string[] {
  const ownGitFolders = [join(roots.project, ".git"), ...roots.roots];
  const isNestedHooks = (path: string): boolean =>
    /\/\.git\/(.*\/)?hooks$/.test(path) && !ownGitFolders.includes(dirname(path));
  return project.readOnly.filter((path) => !guard || (project.watched[path] !== "git-config" && !isNestedHooks(path)));
}

function makeReadOnly(table: MountTable, facts: LaunchFacts, findings: Findings): void {
  const { roots, hidden } = findings;
  const readOnly = [
    ...readOnlyInProject(findings),
    ...realPaths([...envgateItself(facts), facts.places.config, facts.places.configFile]),
    ...reals(roots.toRead),
  ];
  table.makeReadOnly(readOnly.filter((path) => !roots.writable.includes(path)));
  table.pinAbove([...readOnly, ...hidden]);
}

/** So that everything is found under the name that the user knows it by. */
function restoreLinks(table: MountTable, more: readonly Resolved[], { roots, needed, hidden }: Findings): void {
  const links = [...roots.system, ...needed, ...roots.toRead, ...roots.toWrite, ...more].flatMap((it) => it.links);
  table.link(links.filter(({ path }) => !isUnderAny(hidden, path)));
}

/** Locks the folders that the user hides in the project. envgate's own stay open, since it mounts files in them. */
function withLockedFolders(
  mounts: readonly Mount[],
  { roots, toHide }: SandboxRoots,
  ownFolders: readonly string[],
): Mount[] {
  const isLocked = ({ kind, path }: Mount): boolean =>
    kind === "hide-folder" &&
    toHide.includes(path) &&
    isUnderAny(roots, path) &&
    ![...ownFolders, ...mounts.map((it) => it.path)].some((inner) => inner !== path && isUnder(path, inner));
  return mounts.map((mount) => (isLocked(mount) ? { ...mount, isLocked: true } : mount));
}

export async function surveyLayout(facts: LaunchFacts): Promise<Layout> {
  const { host, profile, places } = facts;
  requirePlatform(host, profile.traits.isGuarded);
  if (!hasOwnHome(profile) && !profile.traits.isGuarded)
    throw new UserError(
      "the sandbox hides your real home, so home cannot be real.",
      "Use --home persistent, or --guard.",
    );
  const configured = await findRoots(facts);
  const hidden = alwaysHidden(facts, configured);
  const named = namedFilesOf(facts);
  const roots = withGrantedFiles(configured, named, hidden);
  const path = trustedPath(host, roots.writable);
  const bubblewrap = requireBubblewrap(host, path);
  if (isUnderAny(hidden, host.cwd))
    throw new UserError(`${host.cwd} is in a folder that the sandbox hides.`, "Start elsewhere.");

  const project = await surveyProject(roots.roots, hidden, gitEnvOf(host, path), realPaths(named.map((it) => it.path)));
  const programs = surveyNeeds(facts, roots, project.venvs);
  const resolver = resolverPaths();
  const guard = hasOwnHome(profile)
    ? undefined
    : (await import("./guard/survey")).surveyGuard(facts, roots, project, hidden);
  const neededByGit = [...project.neededByGit, ...(guard?.gitFiles ?? [])].flatMap((it) => resolveLinks(it) ?? []);
  const needed = [...programs.shown, ...resolver.shown, ...neededByGit];
  const findings = { roots, project, needed, hidden, guard };
  const [cache, state] = [resolveAhead(places.cache), resolveAhead(places.state)];

  const table = new MountTable(guard?.view.isShown);
  mountVisible(table, findings);
  protectParent(table, roots);
  hideSecrets(table, facts, findings, [...programs.hidden, ...resolver.hidden]);
  makeReadOnly(table, facts, findings);
  restoreLinks(
    table,
    [cache, state, resolveAhead(host.home), ...usualLinks(host, [...roots.writable, ...reals(roots.toRead)])],
    findings,
  );
  return {
    bubblewrap,
    trustedPath: path,
    roots: roots.roots,
    mounts: withLockedFolders(table.mounts, roots, [cache.real, state.real]),
    project,
    guard,
    realFolders: { [places.cache]: cache.real, [places.state]: state.real },
  };
}

export function confinementOf({ roots: [project = ""], mounts, guard }: Layout): Confinement {
  return {
    project,
    canRead: (realPath) =>
      isVisible(mounts, realPath, guard?.view.isShown) && !guard?.view.copies.get(realPath)?.isRedacted,
    canChange(path) {
      const { real, links } = resolveAhead(path);
      return [real, ...links.map((link) => link.path)].some((it) => isWritable(mounts, it));
    },
  };
}
