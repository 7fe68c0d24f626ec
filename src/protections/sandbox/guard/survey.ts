// Decides what the guard shows of the home, and which of the project's files it replaces. It changes nothing.
import { basename, dirname, join } from "node:path";
import { UserError } from "../../../base/errors";
import { isDotenvName } from "../../../policy/detect/dotenv-names";
import { fileKind } from "../../../policy/detect/files";
import { settingsEnv } from "../../../policy/environment";
import { knownCredentialFiles } from "../../../system/credential-files";
import { realPathOf, statOf } from "../../../system/files";
import type { LaunchFacts } from "../../facts";
import { entryAt, realPaths, reals } from "../links";
import { isUnder, isUnderAny, pathAndFoldersAbove } from "../mounts";
import { passedNames } from "../project/passed-keys";
import type { Project } from "../project/project";
import type { SandboxRoots } from "../roots";
import { type AgentHome, surveyAgentHome } from "./agent-home";
import { FileVerdicts, redactedText } from "./file-verdicts";
import { HomeSearch } from "./home-search";
import { type Copy, copyOf, type HomeView } from "./home-view";
import { hasKnownEntries, MOVED_BY, placeKind } from "./known-places";
import { programsOnPath } from "./path-scripts";
import { sourcedFiles } from "./sourced-files";

export interface Guard {
  readonly view: HomeView;
  readonly agentHome: AgentHome;
  readonly verdicts: FileVerdicts;
  /** Copies of files that lie in no overlay, such as the project's. Each needs a mount. */
  readonly mountedCopies: ReadonlyMap<string, Copy>;
  /** The project's files that are all secret. */
  readonly hiddenFiles: readonly string[];
  /** Files that git or a shell reads at its start, and that may lie in a hidden folder. */
  readonly gitFiles: readonly string[];
}

const isFolder = (path: string): boolean => statOf(path)?.isDirectory() === true;

/** The installation that a folder on PATH belongs to, unless that is a known place or another project. */
function installationOf(bin: string, home: string): string[] {
  const root = /^(s?bin|shims)$/.test(basename(bin)) && dirname(bin) !== home ? dirname(bin) : bin;
  const inHome = pathAndFoldersAbove(root).filter((path) => path.startsWith(`${home}/`));
  const places = inHome.map((path) => path.slice(home.length + 1));
  const isKnown =
    hasKnownEntries(places[0] ?? "") || places.some((place) => ![undefined, "shared"].includes(placeKind(place)));
  const isProject = !places.at(-1)?.startsWith(".") && inHome.some((path) => entryAt(join(path, ".git")));
  // A top-level folder such as ~/scripts or ~/Downloads is no installation, so only its programs are shown.
  const isLoose = root === bin && places.length === 1 && !basename(root).startsWith(".");
  return isKnown || isProject || isLoose ? [] : [root];
}

function searchHome(facts: LaunchFacts, search: HomeSearch, project: Project): void {
  const { home } = search.options;
  // Not what init_script exported: the agent may have written that.
  const env = settingsEnv({ ...facts, exports: undefined });
  const absolute = (paths: readonly (string | undefined)[]): string[] =>
    realPaths(paths.filter((it) => it?.startsWith("/")));
  for (const [variable, place] of Object.entries(MOVED_BY))
    for (const folder of absolute([env.get(variable)]).filter(isFolder)) search.addPlace(folder, place);
  for (const bin of absolute(env.get("PATH")?.split(":") ?? []))
    for (const folder of installationOf(bin, home)) search.addFolder(folder, "program", true);
  for (const folder of absolute(project.gitFiles.all).filter(isFolder)) search.addFolder(folder, "settings");
  search.visitHome();
}

/** These can lie deep in a toolchain's folder. One that is missing stays hidden if the user signs in meanwhile. */
function coverKnownFiles({ host }: LaunchFacts, search: HomeSearch): void {
  // Hundreds of these share a few folders, most of which do not exist.
  const realFolders = new Map<string, string | undefined>([["/", "/"]]);
  /** The path with its folder resolved. Undefined if it is missing. */
  function locate(path: string): string | undefined {
    const parent = dirname(path);
    if (!realFolders.has(parent)) realFolders.set(parent, locate(parent) && realPathOf(parent));
    const folder = realFolders.get(parent);
    const located = folder && join(folder, basename(path));
    if (!located || search.ownFiles.has(located) || entryAt(located)) return located;
    search.view.hideMissing(located);
    return undefined;
  }
  for (const path of knownCredentialFiles(host).flatMap((file) => locate(file) ?? [])) {
    if (statOf(path)?.isFile() && !search.ownFiles.has(path))
      search.addFile(path, "settings", entryAt(path)?.isSymbolicLink());
  }
}

/** A script in a hidden folder, such as ~/dotfiles/bin, is mounted for PATH's sake. Returns those with a secret. */
function coverScripts(facts: LaunchFacts, search: HomeSearch, roots: SandboxRoots): string[] {
  const { home, verdicts, mountedFolders } = search.options;
  const folders =
    settingsEnv({ ...facts, exports: undefined })
      .get("PATH")
      ?.split(":") ?? [];
  const isCovered = (path: string): boolean => search.view.isShown(path) || isUnderAny(mountedFolders, path);
  const scripts = programsOnPath(
    realPaths(folders.filter((it) => it.startsWith("/"))),
    home,
    roots.writable,
    isCovered,
  );
  const withSecrets = scripts.filter((path) => ["mixed", "secret"].includes(verdicts.of(path)));
  for (const path of withSecrets) search.addFile(path, "settings");
  return withSecrets;
}

/** A key file that is not as committed is hidden, and a file that mixes secrets with settings is redacted. */
function coverProjectFiles(
  project: Project,
  { options: { verdicts, keep } }: HomeSearch,
): Map<string, Copy | undefined> {
  const covered = new Map<string, Copy | undefined>();
  for (const path of [...project.dotenvFiles, ...project.credentialFiles]) {
    // The target of a link named .env can have any name.
    const name =
      project.dotenvFiles.includes(path) && !isDotenvName(basename(path)) ? join(dirname(path), ".env") : path;
    const verdict = verdicts.of(path, name);
    if (verdict === "clean" || (verdict === "opaque" && fileKind(name) === undefined)) continue;
    const text = verdict === "mixed" ? redactedText(path, name, keep) : undefined;
    covered.set(path, text === undefined ? undefined : copyOf(path, text));
  }
  return covered;
}

export function surveyGuard(
  facts: LaunchFacts,
  roots: SandboxRoots,
  project: Project,
  hidden: readonly string[],
): Guard {
  const home = realPathOf(facts.host.home);
  if (!home || !roots.homes.includes(home))
    throw new UserError(
      `the guard shows your home, and ${facts.host.home} is not one.`,
      "Set HOME to your own folder, or use --mask.",
    );
  const verdicts = new FileVerdicts(facts);
  const mountedFolders = [
    ...roots.writable,
    ...reals(roots.toRead),
    ...reals(roots.system).filter((it) => !isUnder(it, home)),
  ];
  const search = new HomeSearch({ home, verdicts, keep: passedNames(facts.profile), mountedFolders });
  for (const path of hidden) search.view.secret.add(path);

  const agentHome = surveyAgentHome(facts, search, roots);
  const sourced = sourcedFiles(home).filter((path) => !isUnderAny(mountedFolders, path));
  // Before the search, which would hide an unknown file whole for one secret.
  for (const file of sourced.filter((path) => dirname(path) === home)) search.addFile(file, "settings");
  searchHome(facts, search, project);
  coverKnownFiles(facts, search);
  const gitFiles = realPaths(project.gitFiles.all).filter((path) => !isFolder(path));
  for (const file of gitFiles) search.addFile(file, "settings");
  const view = search.finish();
  for (const file of sourced.filter((path) => !view.isShown(path) && !view.isSecret(path))) {
    search.addFile(file, "settings");
    gitFiles.push(file);
  }

  const covered = coverProjectFiles(project, search);
  for (const path of coverScripts(facts, search, roots)) covered.set(path, view.copies.get(path));
  for (const [path, copy] of view.copies) {
    const needsMount = view.isShown(path)
      ? isUnderAny(roots.writable, path)
      : gitFiles.includes(path) || isUnderAny(mountedFolders, path);
    if (copy.isRedacted && needsMount && !entryAt(path)?.isSymbolicLink()) covered.set(path, copy);
  }
  // Naming a file exactly shows it as it is.
  for (const path of reals([...roots.toRead, ...roots.toWrite])) covered.delete(path);
  const secretsElsewhere = [...view.secret].filter((path) => isUnderAny(roots.roots, path) && entryAt(path)?.isFile());
  return {
    view,
    agentHome,
    verdicts,
    mountedCopies: new Map([...covered].flatMap(([path, copy]) => (copy ? [[path, copy] as const] : []))),
    hiddenFiles: [...[...covered.keys()].filter((path) => !covered.get(path)), ...secretsElsewhere],
    gitFiles: gitFiles.filter((path) => !covered.has(path) && !view.isSecret(path)),
  };
}
