// What the search of given files and the sweep of transcripts share.
import { count } from "../base/text";
import type { Finding } from "../report/check";
import { examplesAmong, type Repository } from "./examples";
import { Describer, GapList, type Hit, type Place } from "./findings";
import type { Result } from "./search/content-search";
import { FileSearch } from "./search/file-search";
import { Searcher } from "./search/searcher";
import { MOST_SHAPES } from "./search/shapes";
import { type Known, reportedNames, type SearchSettings } from "./targets";
import { isGuessed, shapeOf, type Target } from "./targets/target";

/** The id of the search's row in a report. */
export const SEARCH_ID = "leak.artefacts";

const sizeOf = (bytes: number): string => (bytes < 1e6 ? count(bytes, "byte") : `${(bytes / 1e6).toFixed(1)} MB`);

export interface Judged {
  readonly leaks: Target[];
  /** These give a warning. */
  readonly doubtful: Target[];
  /** Says how many were committed examples, if any was. */
  readonly note: string;
}

export abstract class BaseSearch {
  readonly searcher: Searcher;
  readonly files: FileSearch;
  protected readonly describer: Describer;
  protected readonly gaps = new GapList();

  constructor(
    readonly settings: SearchSettings,
    protected readonly known: Known,
  ) {
    // It knows the ignored secrets too, to keep them out of paths.
    this.searcher = new Searcher(known);
    this.describer = new Describer(this.searcher);
    this.files = new FileSearch(settings.host, this.searcher, (path, result, origin) =>
      this.report({ path, origin }, result),
    );
  }

  protected abstract addHit(place: Place, hit: Hit): void;

  report(place: Place, result: Result): void {
    if (result.kind === "gap") this.gaps.add(() => this.describer.gap(place, result));
    else if (reportedNames(this.settings, result.target).length > 0) this.addHit(place, result);
  }

  /** Such as "3 files (1.2 MB)". */
  get amount(): string {
    return `${count(this.files.files, "file")} (${sizeOf(this.files.bytes)})`;
  }

  /** Completes "no trace of …". */
  protected get sought(): string {
    const { length } = this.known.targets.filter((target) => reportedNames(this.settings, target).length > 0);
    return length > 0 ? `${count(length, "credential")} or of any vendor's token` : "any vendor's token";
  }

  /** The secrets that could not be searched for. */
  protected unsought(): Finding[] {
    const named = this.known.unsought.map(({ name, reason }) => ({
      message: `${name} was not fully searched for: ${reason}`,
      variable: name,
    }));
    const message = `not searched: unknown tokens after the first ${MOST_SHAPES}`;
    return this.searcher.shapes.isCutShort ? [...named, { message }] : named;
  }

  /** How many files and secrets were left out. */
  get leftOut(): number {
    return this.gaps.total + this.unsought().length;
  }

  /** A web token is often public, and in CI a false alarm would stop a clean job. */
  protected async judge(found: readonly Target[], repositories: readonly Repository[]): Promise<Judged> {
    const { examples, inNotes } = await examplesAmong(this.settings, found, repositories);
    const secrets = found.filter((target) => !examples.has(target));
    const isDoubtful = (target: Target): boolean =>
      inNotes.has(target) || (isGuessed(target) && (this.settings.isCi || shapeOf(target) === "jwt"));
    return {
      leaks: secrets.filter((target) => !isDoubtful(target)),
      doubtful: secrets.filter(isDoubtful),
      note: examples.size > 0 ? `; ${count(examples.size, "committed example")} did not count` : "",
    };
  }
}
