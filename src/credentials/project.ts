// Goes through a project, and finds its credential files.
import { basename, dirname, join, sep } from "node:path";
import { isDotenvName, isDotenvTemplate } from "../policy/detect/dotenv-names";
import { hasPrivateKey } from "../policy/detect/tokens";
import { readHead, realPathOf, statOf } from "../system/files";
import { entriesOf, type FolderEntry, pathIn, walk } from "../system/walk";
import { type CredentialFile, judge } from "./file";
import { fileKind, nameSuggestsSecret } from "./file-names";
import type { Verdicts } from "./verdicts";

const NOT_SEARCHED = /^(__pycache__|\.git|\.hg|\.svn)$/;

/** Other people's code, whose test keys are no secrets. */
const IN_PACKAGES = /[\\/](node_modules|site-packages)([\\/]|$)/;

/** Each must be opened. The walk finds those nearest the root first. */
const MOST_WITHOUT_ENDING = 300;

/** Where no boundary depends on it, the search of a huge tree stops here. The nearest folders come first. */
export const MOST_FOLDERS = 10_000;

export interface ProjectRequest {
  readonly roots: readonly string[];
  readonly skipped?: readonly string[];
  /** More files to search, such as those that git's configuration includes. */
  readonly more?: readonly string[];
  readonly mostFolders?: number;
  /** Installing a local package can copy its `.env` file. Finding those means listing every installed package. */
  readonly findsDotenvInPackages?: boolean;
  /** For a caller that has listed these folders before. */
  readonly list?: typeof entriesOf;
}

export interface ProjectInventory {
  /** The files with secrets and every `.env` file, nearest the root first. */
  readonly files: readonly CredentialFile[];
  /** There are more folders than `mostFolders`. */
  readonly isCutShort: boolean;
}

/** Programs keep a project's settings in folders such as `.claude` and `.bundle`. */
const isInDotFolder = (folder: string): boolean => folder[folder.lastIndexOf(sep) + 1] === ".";

function findCandidates(request: ProjectRequest): { candidates: Set<string>; isCutShort: boolean } {
  const { roots, skipped = [], mostFolders = MOST_FOLDERS, list = entriesOf } = request;
  const candidates = new Set<string>();
  const possibleKeys: string[] = [];
  const skippedFolders = new Set(skipped);
  let folders = 0;

  function listUnlessGenerated(folder: string): FolderEntry[] | undefined {
    const entries = list(folder);
    const has = (wanted: string): boolean => entries?.some(({ name }) => name === wanted) === true;
    if (has("pyvenv.cfg")) for (const name of ["activate", "postactivate"]) candidates.add(join(folder, "bin", name));
    // Build tools mark their output with this file.
    return has("CACHEDIR.TAG") && !roots.includes(folder) ? [] : entries;
  }

  function visit(entry: FolderEntry, folder: string): boolean {
    const { name } = entry;
    const path = pathIn(folder, name);
    if (IN_PACKAGES.test(path) && !roots.some((root) => IN_PACKAGES.test(root))) {
      if (isDotenvName(name)) candidates.add(path);
      return request.findsDotenvInPackages === true && !skippedFolders.has(path);
    }
    if (name === ".git") candidates.add(join(path, "config"));
    if (entry.isDirectory()) return !NOT_SEARCHED.test(name) && !skippedFolders.has(path) && ++folders < mostFolders;
    if (nameSuggestsSecret(name) || (isInDotFolder(folder) && fileKind(path))) candidates.add(path);
    else if (name.endsWith(".pub")) possibleKeys.push(path.slice(0, -".pub".length));
    else if (!name.includes(".") && possibleKeys.length < MOST_WITHOUT_ENDING) possibleKeys.push(path);
    return false;
  }

  for (const root of roots) walk(root, visit, listUnlessGenerated);
  for (const path of possibleKeys) if (hasPrivateKey(readHead(path, 256).toString())) candidates.add(path);
  return { candidates, isCutShort: folders >= mostFolders };
}

function inspect(path: string, verdicts: Pick<Verdicts, "of">): CredentialFile[] {
  const real = statOf(path)?.isDirectory() === false ? realPathOf(path) : undefined;
  // A link named .env may lead to a template.
  if (!real || isDotenvTemplate(basename(real))) return [];
  const verdict = verdicts.of(real, path);
  const isListed = verdict !== "clean" || isDotenvName(basename(path));
  const inRealFolder = join(realPathOf(dirname(path)) ?? "", basename(path));
  return isListed ? [{ path: inRealFolder, real, readAs: path, verdict, source: "project" }] : [];
}

export function searchProject(request: ProjectRequest, verdicts: Pick<Verdicts, "of">): ProjectInventory {
  const { candidates, isCutShort } = findCandidates(request);
  const paths = new Set([...candidates, ...(request.more ?? [])]);
  return { files: [...paths].flatMap((path) => inspect(path, verdicts)), isCutShort };
}

/** Those that lie directly in a folder. */
export const topLevelFiles = (folder: string): readonly CredentialFile[] =>
  searchProject({ roots: [folder], mostFolders: 1 }, { of: judge }).files;

export const isDotenvFile = ({ path, source }: CredentialFile): boolean =>
  source === "project" && isDotenvName(basename(path));
