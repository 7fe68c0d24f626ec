import { sep } from "node:path";
import { SecretMatcher } from "../../policy/matcher/matcher";
import { StreamSearch } from "../../policy/matcher/stream-search";
import type { Target } from "./targets";

/** Searches files' contents and names for the targets, and reports a match by its variable. */
export class Searcher extends StreamSearch<string> {
  constructor(targets: readonly Target[]) {
    super(new SecretMatcher(targets.map(({ variable, texts }) => ({ owner: variable, texts }))));
  }

  variablesIn(text: string): Set<string> {
    return this.matcher.ownersIn(text);
  }

  /** The path without the names that hold a secret, in any spelling. One with a slash in it spans several. */
  maskPath(path: string): string {
    const names = path.split(sep);
    const holdsOne = (from: number, to: number): boolean => this.variablesIn(names.slice(from, to).join(sep)).size > 0;
    const last = names.findIndex((_, index) => holdsOne(0, index + 1));
    if (last < 0) return path;
    const first = names.findLastIndex((_, index) => holdsOne(index, last + 1));
    const rest = last + 1 < names.length ? [this.maskPath(names.slice(last + 1).join(sep))] : [];
    return [...names.slice(0, first), "[secret]", ...rest].join(sep);
  }
}
