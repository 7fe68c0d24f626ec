import { sep } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { printable } from "../../base/text";
import { SecretMatcher } from "../../policy/matcher/matcher";
import { StreamSearch } from "../../policy/matcher/stream-search";
import { isWordLike } from "../../protections/proxy/mask/texts";
import type { Known } from "../targets";
import type { Target } from "../targets/target";
import { ShapeSearch } from "./shapes";
import { WordSearch } from "./words";

const LONGEST_NAME = 500;

/** What a match is reported as. */
export interface Needle {
  readonly target: Target;
  readonly isWord: boolean;
}

export function matcherOf(targets: readonly Target[]): SecretMatcher<Needle> {
  const secrets = targets.flatMap((target) =>
    target.texts.map((text) => ({ owner: { target, isWord: isWordLike(text) }, texts: [text] })),
  );
  return new SecretMatcher(secrets, "all-and-hex");
}

/** The three ways in which a secret is found: by its value in any spelling, as a word in context, and by its shape. */
export class Searcher {
  readonly words: WordSearch;
  readonly shapes: ShapeSearch;
  readonly longestText: number;
  readonly #matcher: SecretMatcher<Needle>;

  constructor({ targets, examples }: Pick<Known, "targets" | "examples">) {
    this.#matcher = matcherOf(targets);
    this.words = new WordSearch(targets);
    this.shapes = new ShapeSearch((text) => examples.has(text) || this.targetsIn(text).size > 0);
    this.longestText = targets.flatMap(({ texts }) => texts).reduce((most, { length }) => Math.max(most, length), 0);
  }

  newStream(): StreamSearch<Needle> {
    return new StreamSearch(this.#matcher, true);
  }

  /** For a name. A folder is often called as its project's password is, so a word does not count. */
  targetsIn(text: string): Set<Target> {
    const texts = text.includes("\x1b") ? [text, stripVTControlCharacters(text)] : [text];
    const needles = texts.flatMap((it) => [...this.#matcher.ownersIn(it)]);
    return new Set(needles.flatMap(({ target, isWord }) => (isWord ? [] : target)));
  }

  /** A name in an archive, a commit or a file, fit to print. It can have any length and any characters. */
  maskMember(name: string): string {
    if (name.length <= LONGEST_NAME) return printable(this.maskPath(name));
    return this.targetsIn(name).size > 0 ? "[secret]" : `${printable(name.slice(0, LONGEST_NAME))}…`;
  }

  /** The path without the names that hold a secret, in any spelling. One with a slash in it spans several. */
  maskPath(path: string): string {
    const names = path.split(sep);
    const holdsOne = (from: number, to: number): boolean => this.targetsIn(names.slice(from, to).join(sep)).size > 0;
    const last = names.findIndex((_, index) => holdsOne(0, index + 1));
    if (last < 0) return path;
    const first = names.findLastIndex((_, index) => holdsOne(index, last + 1));
    const rest = last + 1 < names.length ? [this.maskPath(names.slice(last + 1).join(sep))] : [];
    return [...names.slice(0, first), "[secret]", ...rest].join(sep);
  }
}
