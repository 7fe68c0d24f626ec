import { sep } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { printable } from "../../base/text";
import { SecretMatcher } from "../../policy/matcher/matcher";
import { StreamSearch } from "../../policy/matcher/stream-search";
import type { Target } from "./targets";

const LONGEST_NAME = 500;

const matcherOf = (targets: readonly Target[]): SecretMatcher<string> =>
  new SecretMatcher(
    targets.map(({ variable, texts }) => ({ owner: variable, texts })),
    "all-and-hex",
  );

/** Searches files' contents and names for the targets, and reports a match by its variable. */
export class Searcher extends StreamSearch<string> {
  readonly longestText: number;

  constructor(
    private readonly targets: readonly Target[],
    matcher = matcherOf(targets),
  ) {
    super(matcher, true);
    this.longestText = targets.flatMap(({ texts }) => texts).reduce((most, { length }) => Math.max(most, length), 0);
  }

  /** For a second stream at the same time. */
  another(): Searcher {
    return new Searcher(this.targets, this.matcher);
  }

  variablesIn(text: string): Set<string> {
    const owners = this.matcher.ownersIn(text);
    return text.includes("\x1b")
      ? new Set([...owners, ...this.matcher.ownersIn(stripVTControlCharacters(text))])
      : owners;
  }

  /** A name in an archive or a commit, fit to print. It can have any length and any characters. */
  maskMember(name: string): string {
    if (name.length <= LONGEST_NAME) return printable(this.maskPath(name));
    return this.variablesIn(name).size > 0 ? "[secret]" : `${printable(name.slice(0, LONGEST_NAME))}…`;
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
