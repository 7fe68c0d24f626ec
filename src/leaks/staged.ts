// Searches what the next commit would add.
import { join } from "node:path";
import { UserError } from "../base/errors";
import { getVariable, type Host } from "../base/host";
import { passed, type Verdict } from "../report/check";
import { askGit } from "../system/git";
import type { Hit } from "./findings";
import { LeakSearch } from "./leak-search";
import { mayBeCommittedIn } from "./own-files";
import type { Result } from "./search/content-search";
import { GitObjects } from "./search/git-objects";
import type { Collected, SearchSettings } from "./targets";
import type { Target } from "./targets/target";

/** `git commit -a` and `git commit PATH` stage in an index of their own, which they name for their hooks. */
const HOOK_VARIABLES = ["GIT_INDEX_FILE", "GIT_DIR", "GIT_WORK_TREE"];
const DIFF = "diff --cached --raw -z --no-abbrev --no-relative --no-ext-diff --find-renames --diff-filter=ACMRT";
/** The groups are both modes, both ids and the path. A renamed or copied file has its old path first. */
const ENTRY = /:(\d+) (\d+) (\w+) (\w+) (?:[RC]\d*\0[^\0]*|\w+)\0([^\0]*)\0/g;
const SUBMODULE = "160000";
const NO_FILE = "000000";

interface StagedFile {
  readonly path: string;
  readonly id: string;
  /** Its content in the last commit. Undefined if it is new. */
  readonly earlierId: string | undefined;
  readonly isNewName: boolean;
}

export interface Staged {
  readonly worktree: string;
  readonly gitDirectory: string;
  readonly files: readonly StagedFile[];
}

const entriesIn = (diff: string): StagedFile[] =>
  [...diff.matchAll(ENTRY)].flatMap(([all, earlierMode, mode, earlierId, id = "", path = ""]) => {
    if (mode === SUBMODULE) return [];
    const wasFile = earlierMode !== NO_FILE && earlierMode !== SUBMODULE;
    return { path, id, earlierId: wasFile ? earlierId : undefined, isNewName: !/^[^\0]* [MT]\0/.test(all) };
  });

export async function readStaged(host: Host): Promise<Staged> {
  const given = HOOK_VARIABLES.flatMap((name) => (host.env.has(name) ? [[name, getVariable(host, name) ?? ""]] : []));
  const git = (command: string): Promise<string | undefined> =>
    askGit(host, host.cwd, command.split(" "), undefined, Object.fromEntries(given));
  const [places, diff, againstMerged] = await Promise.all([
    git("rev-parse --show-toplevel --absolute-git-dir"),
    git(DIFF),
    git(`${DIFF} MERGE_HEAD --`),
  ]);
  const [worktree, gitDirectory] = places?.trimEnd().split("\n") ?? [];
  if (!worktree || !gitDirectory || diff === undefined)
    throw new UserError("git cannot say what is staged here.", "Run this in a repository in which `git status` works.");
  // In a merge, a file that is as the other branch has it was committed already.
  const differing = againstMerged === undefined ? undefined : new Set(entriesIn(againstMerged).map(({ path }) => path));
  return { worktree, gitDirectory, files: entriesIn(diff).filter(({ path }) => differing?.has(path) ?? true) };
}

const countOf = (hit: Hit): number => (hit.kind === "content" ? hit.tally.count : 1);

const totalOf = (results: readonly Result[], target: Target): number =>
  results.reduce((sum, it) => sum + (it.kind !== "gap" && it.target === target ? countOf(it) : 0), 0);

const REMEDY =
  "Take each secret out of the file and stage it again, or unstage the file. To commit a made-up value, such as a new test's, use git commit --no-verify once.";

class StagedSearch extends LeakSearch {
  protected override belongsIn(target: Target, path: string): boolean {
    return mayBeCommittedIn(target, path, this.project);
  }

  /** What each of the objects holds, by its id. */
  async #resultsIn(git: GitObjects, ids: readonly string[]): Promise<Map<string, Result[]>> {
    const results = new Map<string, Result[]>();
    for await (const { id, size, content } of ids.length > 0 ? git.some([...new Set(ids)]) : []) {
      const inObject: Result[] = [];
      await this.files.content.search(content, "", size, (result) => inObject.push(result));
      if (inObject.length > 0) results.set(id, inObject);
    }
    return results;
  }

  /** A secret that the file had in the last commit too must not block every later change to it. */
  async searchStaged({ worktree, gitDirectory, files }: Staged): Promise<void> {
    const git = new GitObjects(this.settings.host, gitDirectory);
    const ids = files.map(({ id }) => id);
    const now = await this.#resultsIn(git, ids);
    const earlierIds = files.flatMap(({ id, earlierId }) => (now.has(id) && earlierId) || []);
    const earlier = await this.#resultsIn(git, earlierIds);
    for (const { path, id, earlierId = "", isNewName } of files) {
      const place = { path: join(worktree, path) };
      const results = now.get(id) ?? [];
      const isAdded = (target: Target): boolean =>
        totalOf(results, target) > totalOf(earlier.get(earlierId) ?? [], target);
      for (const target of isNewName ? this.searcher.targetsIn(path) : [])
        this.report(place, { kind: "name", target, members: [] });
      for (const result of results) if (result.kind === "gap" || isAdded(result.target)) this.report(place, result);
      this.files.files++;
    }
  }

  /** A hook runs at every commit, and a weak password in the environment is no news of this one. */
  protected override unsought() {
    return super.unsought().filter(({ variable }) => variable === undefined);
  }
}

export async function checkStaged(settings: SearchSettings, collected: Collected, staged: Staged): Promise<Verdict> {
  if (staged.files.length === 0) return passed("no file is staged");
  const search = new StagedSearch(settings, collected);
  await search.searchStaged(staged).catch(() => {
    throw new UserError("git cannot read all that is staged.", "See what `git fsck` says.");
  });
  return search.verdict(REMEDY);
}
