// Searches every object of a repository, and then works out which commit and path each result belongs to.
import type { Target } from "../targets/target";
import type { ContentSearch, Result } from "./content-search";
import type { Change, GitObjects } from "./git-objects";
import type { Searcher } from "./searcher";

/** More than a report lists. The others are counted, with no commit. */
const MOST_PLACED = 1000;

/** `origin` completes "in …". */
export type HistoryReport = (result: Result, origin: string | undefined) => void;

interface ObjectResult {
  readonly id: string;
  readonly type: string;
  readonly result: Result;
}

type Key = string | Target;

const short = (id: string): string => id.slice(0, 12);

/** A tree holds only names, so its secret is looked for in paths. Its key is that secret, and a file's is its id. */
const keyOf = ({ id, type, result }: ObjectResult): Key =>
  type === "tree" && result.kind !== "gap" ? result.target : id;

async function changesOf(git: GitObjects, results: ObjectResult[], searcher: Searcher): Promise<Map<Key, Change>> {
  const wanted = new Set(results.filter(({ type }) => type === "blob" || type === "tree").map(keyOf));
  const hasTree = results.some(({ type }) => type === "tree");
  const changes = new Map<Key, Change>();
  try {
    for await (const change of wanted.size > 0 ? git.changes() : []) {
      for (const key of [change.id, ...(hasTree ? searcher.targetsIn(change.path) : [])])
        if (wanted.delete(key)) changes.set(key, change);
      if (wanted.size === 0) break;
    }
  } catch {
    // The results are still reported, by their objects' ids.
  }
  return changes;
}

function reportOne({ id, type, result }: ObjectResult, change: Change | undefined, report: HistoryReport): void {
  if (!change) report(result, `${type === "commit" ? type : `git ${type}`} ${short(id)}`);
  else if (type === "tree" && result.kind !== "gap")
    report({ kind: "name", target: result.target, members: [change.path] }, `commit ${short(change.commit)}`);
  else report({ ...result, members: [change.path, ...result.members] }, `commit ${short(change.commit)}`);
}

/** False if git could not read every object. */
export async function searchHistory(
  git: GitObjects,
  content: ContentSearch,
  searcher: Searcher,
  report: HistoryReport,
): Promise<boolean> {
  const gap = (reason: string): void => report({ kind: "gap", members: [], reason }, undefined);
  if (!git.hasGit) {
    gap("its history needs git, which is not on PATH");
    return false;
  }
  let isWhole = true;
  const results: ObjectResult[] = [];
  const inNames = new Set<Key>();
  try {
    for await (const { id, type, size, content: chunks } of git.all()) {
      await content.search(chunks, "", size, (result) => {
        const found = { id, type, result };
        // A name is in every later version of its folder.
        if (type === "tree" && inNames.has(keyOf(found))) return;
        if (type === "tree") inNames.add(keyOf(found));
        if (results.length < MOST_PLACED) results.push(found);
        else reportOne(found, undefined, report);
      });
    }
  } catch {
    gap("git cannot read all of its history; see `git fsck`");
    isWhole = false;
  }
  const changes = await changesOf(git, results, searcher);
  for (const found of results) reportOne(found, changes.get(keyOf(found)), report);
  return isWhole;
}
