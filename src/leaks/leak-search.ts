// Searches given files, folders and streams for secrets, and gives the verdict.
import { basename } from "node:path";
import { expandPath, type Host, isWithin } from "../base/host";
import { count, listOf } from "../base/text";
import { isInDependencies, roleOf } from "../credentials/file-roles";
import { worktreeAround } from "../credentials/git-view";
import { isFixture } from "../protections/proxy/mask/harmless";
import { type Finding, failed, passed, type Verdict, warned } from "../report/check";
import { withProgress } from "../report/progress";
import { realPathOf, statOf } from "../system/files";
import { BaseSearch } from "./base-search";
import { atHead, type Repository } from "./examples";
import { FindingList, type Hit, type Place, shapeInWords } from "./findings";
import { isOwnFile } from "./own-files";
import type { Chunks } from "./search/archives/byte-reader";
import {
  type Collected,
  currentProjects,
  knownFrom,
  projectAround,
  reportedNames,
  type SearchSettings,
} from "./targets";
import { guessedShapeOf, isGuessed, type Target } from "./targets/target";

/** Leaves out the paths that another one covers, so that no file is reported twice. */
function outermost(host: Host, paths: readonly string[]): string[] {
  const byRealPath = new Map(paths.map((path) => [realPathOf(path) ?? path, path]));
  const folders = [...byRealPath.keys()].filter((path) => statOf(path)?.isDirectory());
  return [...byRealPath]
    .filter(([real]) => !folders.some((folder) => folder !== real && isWithin(host, folder, real)))
    .map(([, path]) => path);
}

/** An empty path is usually an unset variable, and must not mean the working directory. */
export const absolutePaths = (host: Host, paths: readonly string[]): string[] =>
  paths.map((path) => path && expandPath(host, path, host.cwd));

/** The projects whose credential files count in a search of these absolute paths. */
export function projectsFor(host: Host, paths: readonly string[]): string[] {
  const around = paths.filter(statOf).flatMap((path) => worktreeAround(host, path) ?? []);
  return [...new Set([...currentProjects(host), ...around.map((folder) => projectAround(host, folder))])];
}

const LEAK_REMEDY = "Rotate each credential, and keep what holds it from being published.";
const GAP_REMEDY =
  "Unpack what could not be opened, and name what links point to; --ignore NAME accepts a value that cannot be sought.";

export class LeakSearch extends BaseSearch {
  protected readonly project: string;
  readonly #leaks = new FindingList();
  readonly #missing: Finding[] = [];
  readonly #repositories: readonly Repository[];

  /** `atStart` is given where the secrets were collected before an agent ran. */
  constructor(
    settings: SearchSettings,
    collected: Collected,
    private readonly atStart?: readonly Repository[],
  ) {
    super(settings, knownFrom(settings, collected));
    this.project = collected.projects[0] ?? settings.root;
    this.#repositories = atStart ?? atHead(collected.projects);
  }

  /** Takes absolute paths. */
  async searchPaths(paths: readonly string[]): Promise<void> {
    for (const path of paths.filter((it) => !statOf(it))) {
      const name = this.searcher.maskPath(path) || "an empty path";
      this.#missing.push({ message: `${name} does not exist or cannot be reached` });
    }
    const roots = outermost(this.settings.host, paths.filter(statOf));
    await withProgress(
      () => `searched ${this.amount}`,
      () => this.files.search(roots),
    );
  }

  /** `name` completes "is in …". */
  async searchStream(name: string, chunks: Chunks): Promise<void> {
    await this.files.content.search(chunks, name, 0, (result) =>
      this.report({ path: undefined }, { ...result, members: [name, ...result.members] }),
    );
    this.files.files++;
  }

  /** Whether the secret belongs in the file at this real path. */
  protected belongsIn(target: Target, path: string): boolean {
    const { isCi } = this.settings;
    return isOwnFile(target, path, { project: this.project, isCi, isReadAhead: this.atStart !== undefined });
  }

  #isHarmless({ path, origin }: Place, hit: Hit): boolean {
    if (path === undefined) return false;
    const { target, members } = hit;
    const real = realPathOf(path) ?? path;
    const name = members.at(-1) ?? real;
    if (hit.kind === "content" && hit.tally.isOnlyWord && roleOf(basename(name)) === "work") return true;
    if (isGuessed(target) && isInDependencies(name.replace(this.project, ""))) return true;
    if (origin === undefined) return hit.kind === "content" && this.belongsIn(target, real);
    // A committed credential file has its earlier versions in the history.
    const isCommitted = target.variables.length === 0 && target.files.some((file) => file.isCommitted);
    return isCommitted || (isGuessed(target) && members.length > 0 && isFixture(name));
  }

  protected addHit(place: Place, hit: Hit): void {
    if (this.#isHarmless(place, hit)) return;
    for (const name of reportedNames(this.settings, hit.target))
      this.#leaks.add(hit, name, () => this.describer.hit(place, hit, name));
  }

  /** The secrets that were found, examples among them. */
  get found(): Target[] {
    return this.#leaks.targets;
  }

  #namesOf(targets: readonly Target[]): string {
    const shapes = targets.flatMap((target) => guessedShapeOf(target) ?? []);
    const names = targets
      .filter((target) => !guessedShapeOf(target))
      .flatMap((target) => reportedNames(this.settings, target))
      .map((name) => this.searcher.maskMember(name));
    const values = names.length > 0 ? `the value of ${listOf([...new Set(names)], 3)}` : "";
    return [values, listOf([...new Set(shapes)].map(shapeInWords), 3)].filter(Boolean).join(", and ");
  }

  async verdict(leakRemedy = LEAK_REMEDY): Promise<Verdict> {
    const { leaks, doubtful, note } = await this.judge(this.found, this.#repositories);
    const [missing, unsought] = [this.#missing, this.unsought()];
    const findings = [...this.#leaks.list(leaks), ...this.#leaks.list(doubtful), ...missing, ...unsought];
    findings.push(...this.gaps.list());
    const guessed = [...leaks, ...doubtful].map(guessedShapeOf).find(Boolean);
    const accept = guessed ? ` If it is made up, --ignore ${guessed} accepts its kind.` : "";
    if (leaks.length > 0) return failed(`found ${this.#namesOf(leaks)}`, leakRemedy + accept, findings);
    if (missing.length > 0) {
      const remedy = "Check the paths, and that the step which writes them has run.";
      return failed(`${count(missing.length, "path")} to search could not be found`, remedy, findings);
    }
    const { files } = this.files;
    if (files === 0 && this.gaps.total > 0)
      return failed("no file could be searched", "Name readable files.", findings);
    if (files === 0) return warned("there was no file to search", "Check the paths.", findings);
    const left = this.leftOut;
    const but = left > 0 ? `, but ${count(left, "item")} not searched` : "";
    if (doubtful.length > 0) {
      const summary = `found ${this.#namesOf(doubtful)}, which only looks like a credential${but}`;
      return warned(summary, `If it is real, rotate it.${accept}`, findings);
    }
    const reason = this.known.targets.length === 0 ? "; no credential is set here or in a credential file" : "";
    const summary = `no trace of ${this.sought} in ${this.amount}${but}${reason}${note}`;
    return left > 0 ? warned(summary, GAP_REMEDY, findings) : passed(summary);
  }
}
