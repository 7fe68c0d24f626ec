// Turns what a search found into the findings of a report. A name or a path that holds a secret is masked.
import type { Finding } from "../report/check";
import type { Result } from "./search/content-search";
import type { Searcher } from "./search/searcher";
import { MOST_LINES } from "./search/tally";
import { guessedShapeOf, mainFileOf, type Target } from "./targets/target";

const MOST_FINDINGS = 100;

export type Hit = Exclude<Result, { kind: "gap" }>;

export interface Place {
  /** Undefined for a stream, which the result's first member names. */
  readonly path: string | undefined;
  /** Completes "in …". */
  readonly origin?: string;
}

const withRest = (kept: readonly Finding[], total: number): Finding[] =>
  total > kept.length ? [...kept, { message: `and ${total - kept.length} more` }] : [...kept];

/** `github-token` becomes "a github token". */
export const shapeInWords = (shape: string): string =>
  `${/^[aeiou]/.test(shape) ? "an" : "a"} ${shape === "jwt" ? "JSON web token" : shape.replaceAll("-", " ")}`;

export class Describer {
  constructor(private readonly searcher: Searcher) {}

  #place({ path, origin }: Place, { members }: Result): { file: string | undefined; inside: string } {
    const names = members.map((name) => this.searcher.maskMember(name)).join(" > ");
    return { file: path && this.searcher.maskPath(path), inside: [names, origin].filter(Boolean).join(" in ") };
  }

  gap(place: Place, result: Extract<Result, { kind: "gap" }>): Finding {
    const { file, inside } = this.#place(place, result);
    return { file, message: `not searched: ${inside && `${inside}: `}${result.reason}` };
  }

  #subject(target: Target, name: string): { subject: string; variable?: string } {
    const shape = guessedShapeOf(target);
    if (shape) return { subject: shapeInWords(shape) };
    const variable = this.searcher.maskMember(name);
    const file = target.variables.length > 0 ? undefined : mainFileOf(target);
    if (!file) return { variable, subject: `the value of ${variable}` };
    if (name === file.label) return { variable, subject: `a secret from the file ${variable}` };
    return { variable, subject: `the value of ${variable} (from ${this.searcher.maskMember(file.label)})` };
  }

  /** One for each of its first lines. */
  hit(place: Place, hit: Hit, name: string): Finding[] {
    const { file, inside } = this.#place(place, hit);
    const { subject, variable } = this.#subject(hit.target, name);
    if (hit.kind !== "content") {
      const part = hit.kind === "name" ? "name" : "header";
      return [{ file, variable, message: `${subject} is in ${inside ? `the ${part} of ${inside}` : `this ${part}`}` }];
    }
    return hit.tally.lines.map((line, index) => {
      const more = index === MOST_LINES - 1 && hit.tally.count > MOST_LINES ? ", and on other lines" : "";
      if (!inside) return { file, variable, line, message: `${subject} is here${more}` };
      return { file, variable, message: `${subject} is in ${inside}, line ${line}${more}` };
    });
  }
}

/** Counts every finding, and keeps enough for each secret that any of them can still be left out. */
export class FindingList {
  readonly #kept: { target: Target; name: string; finding: Finding }[] = [];
  readonly #totals = new Map<Target, number>();

  get targets(): Target[] {
    return [...this.#totals.keys()];
  }

  add(hit: Hit, name: string, describe: () => Finding[]): void {
    const { target } = hit;
    const earlier = this.#totals.get(target) ?? 0;
    this.#totals.set(target, earlier + (hit.kind === "content" ? hit.tally.lines.length : 1));
    if (earlier < MOST_FINDINGS) this.#kept.push(...describe().map((finding) => ({ target, name, finding })));
  }

  /** The first few findings of these secrets, and the first for each name. */
  list(targets: readonly Target[]): Finding[] {
    const wanted = new Set(targets);
    const named = new Set<string>();
    const isNew = (name: string): boolean => named.size < named.add(name).size;
    const kept = this.#kept
      .filter(({ target }) => wanted.has(target))
      .filter(({ name }, index) => isNew(name) || index < MOST_FINDINGS);
    const total = targets.reduce((sum, target) => sum + (this.#totals.get(target) ?? 0), 0);
    return withRest(
      kept.map(({ finding }) => finding),
      total,
    );
  }
}

/** What could not be searched. */
export class GapList {
  total = 0;
  readonly #kept: Finding[] = [];

  add(describe: () => Finding): void {
    if (++this.total <= MOST_FINDINGS) this.#kept.push(describe());
  }

  list(): Finding[] {
    return withRest(this.#kept, this.total);
  }
}
