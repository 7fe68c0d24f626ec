// Finds a project's credential files: by their names, and among all that git calls untracked or ignored.
import { basename, dirname, join } from "node:path";
import type { Host } from "../base/host";
import { isDotenvName, isDotenvTemplate } from "../policy/detect/dotenv-names";
import { realPathOf, statOf } from "../system/files";
import { entriesOf } from "../system/walk";
import { withoutCommitted } from "./committed";
import { type CredentialFile, judge, LARGEST_OTHER_FILE } from "./file";
import { isInSecretsFolder } from "./file-roles";
import { askGitView, type GitView, gitFolderOf, withoutProgramsIn, worktreeAround } from "./git-view";
import { type Choice, chooseFiles } from "./project-choice";
import { type WalkRequest, walkProject } from "./project-walk";
import type { Verdicts } from "./verdicts";

export interface ProjectRequest extends WalkRequest {
  /** More files to search, such as those that git's configuration includes. */
  readonly more?: readonly string[];
  /** Has the PATH on which git is looked for. A confined agent must be unable to write there. */
  readonly gitHost?: Host;
  /** For a caller that asks once, and has listed these folders already. */
  readonly listed?: typeof entriesOf;
}

export interface ProjectFile extends CredentialFile {
  /** It is exactly as in HEAD. */
  readonly isCommitted: boolean;
}

export interface ProjectInventory {
  /** The files with secrets and every `.env` file. Those found by name come first, nearest the root first. */
  readonly files: readonly ProjectFile[];
  /** There are more folders than `mostFolders`. */
  readonly isCutShort: boolean;
  /** What the limits on the number and total size of files left out: files, and folders with such files. */
  readonly unsearched: readonly string[];
  /** Those that are each over the limit for a file whose name suggests no secret. */
  readonly tooLarge: readonly string[];
}

function inspect(path: string, verdicts: Pick<Verdicts, "of">): CredentialFile[] {
  const real = statOf(path)?.isDirectory() === false ? realPathOf(path) : undefined;
  // A link named .env may lead to a template.
  if (!real || isDotenvTemplate(basename(real))) return [];
  const verdict = verdicts.of(real, path);
  if (verdict === "clean" && !isDotenvName(basename(path))) return [];
  const inRealFolder = join(realPathOf(dirname(path)) ?? "", basename(path));
  return [{ path: inRealFolder, real, readAs: path, verdict, source: "project" }];
}

const changeTimeOf = (path: string): number | undefined => statOf(path)?.ctimeMs;

/** What changed this recently could change again with the same time stamp. Some file systems count whole seconds. */
const isSettled = (time: number): boolean => Date.now() - time > (time % 1000 === 0 ? 2000 : 20);

/** What stays true until a folder, a `.gitignore` or a repository changes. */
interface Listing extends Choice {
  readonly named: readonly string[];
  readonly isCutShort: boolean;
  readonly changeTimes: ReadonlyMap<string, number | undefined>;
  /** By real path and time of change. */
  readonly isCommitted: Map<string, boolean>;
  mayBeTracked(path: string): boolean;
}

export class ProjectSearch {
  readonly #host: Host;
  #listing: Listing | undefined;

  constructor(
    readonly request: ProjectRequest & { readonly gitHost: Host },
    readonly verdicts: Verdicts,
  ) {
    this.#host = withoutProgramsIn(request.gitHost, request.roots);
  }

  async run(): Promise<ProjectInventory> {
    const listing = this.#unchangedListing() ?? (await this.#list());
    this.#listing = listing;
    const files = listing.named.flatMap((path) => inspect(path, this.verdicts));
    const tooLarge: string[] = [];
    for (const path of listing.chosen) {
      const stats = statOf(path);
      if (!stats) continue;
      const verdict = this.verdicts.of(path, path, stats);
      const isOrdinary = verdict === "unsearchable" && !isInSecretsFolder(path) && !this.verdicts.hadSecrets.has(path);
      if (isOrdinary && stats.size > LARGEST_OTHER_FILE) tooLarge.push(path);
      if (verdict !== "clean" && !isOrdinary)
        files.push({ path, real: path, readAs: path, verdict, source: "project" });
    }
    const { isCutShort, unsearched } = listing;
    return { files: await this.#compareWithHead(files, listing), isCutShort, unsearched, tooLarge };
  }

  #unchangedListing(): Listing | undefined {
    for (const [path, time] of this.#listing?.changeTimes ?? []) if (changeTimeOf(path) !== time) return undefined;
    return this.#listing;
  }

  async #list(): Promise<Listing> {
    const changeTimes = new Map<string, number | undefined>();
    const watch = (path: string): void => {
      const time = changeTimeOf(path);
      changeTimes.set(path, time === undefined || isSettled(time) ? time : Number.NaN);
    };
    const listAndWatch: typeof entriesOf = (folder) => {
      watch(folder);
      return entriesOf(folder);
    };
    const { named, folders, isCutShort } = walkProject(this.request, this.request.listed ?? listAndWatch);
    // Listings that were made earlier may be out of date already.
    if (this.request.listed) changeTimes.set("", Number.NaN);
    for (const { path, others } of folders) if (others.includes(".gitignore")) watch(join(path, ".gitignore"));

    const views = new Map<string, GitView>();
    const inGit = [];
    for (const folder of folders) {
      const { worktree } = folder;
      const top = views.has(worktree) ? undefined : worktreeAround(this.#host, worktree);
      if (top) for (const name of ["", "info/exclude"]) watch(join(gitFolderOf(top), name));
      const git = views.get(worktree) ?? (await askGitView(this.#host, worktree));
      views.set(worktree, git);
      inGit.push({ ...folder, git });
    }
    const viewsByFolder = new Map(inGit.map(({ path, git }) => [path, git]));
    return {
      ...chooseFiles(inGit, this.verdicts),
      named: [...new Set([...named, ...(this.request.more ?? [])])],
      isCutShort,
      changeTimes,
      isCommitted: new Map(),
      mayBeTracked: (path) =>
        (viewsByFolder.get(dirname(path))?.statesIn(dirname(path))(basename(path)) ?? "tracked") === "tracked",
    };
  }

  async #compareWithHead(files: readonly CredentialFile[], listing: Listing): Promise<ProjectFile[]> {
    const keyed = files.map((file) => ({ file, key: `${file.real}\0${changeTimeOf(file.real)}` }));
    const unknown = keyed.filter(({ file, key }) => !listing.isCommitted.has(key) && listing.mayBeTracked(file.real));
    const differing = await withoutCommitted(
      this.#host,
      unknown.map(({ file }) => file),
    );
    for (const { file, key } of unknown) listing.isCommitted.set(key, !differing.includes(file));
    const compared = keyed.map(({ file, key }) => ({ ...file, isCommitted: listing.isCommitted.get(key) === true }));
    // Once it is committed, a file is the user's work, and later edits to it must not make it read-only.
    for (const { real, isCommitted } of compared)
      if (isCommitted && listing.chosen.includes(real)) this.verdicts.forget(real);
    return compared;
  }
}

/** The project's `.env` files, nearest the root first. Git is not asked. */
export function dotenvFilesIn(root: string): { files: CredentialFile[]; isCutShort: boolean } {
  const { named, isCutShort } = walkProject({ roots: [realPathOf(root) ?? root] });
  const paths = named.filter((path) => isDotenvName(basename(path)));
  return { files: paths.flatMap((path) => inspect(path, { of: judge })), isCutShort };
}

export const isDotenvFile = ({ path, source }: CredentialFile): boolean =>
  source === "project" && isDotenvName(basename(path));
