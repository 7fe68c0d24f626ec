// The expansions that start-up files use to name other files: ~, variables, braces and wildcards.
import { expandWildcards } from "../wildcards";

const MOST_RESULTS = 200;
const LONGEST_WORD = 1024;
const MOST_STEPS = 16;

const VARIABLE = /\$(\w+)|\$\{(\w+)(?::?[-=]([^{}]*))?\}/;
/** Any other backslash may be part of a Windows path. */
const QUOTING = /\\([\s"'()&;|<>#!])|["']/g;
const BRACES = /\{([^{}]*)\}/;

type Lookup = (name: string) => string[];

/** Parentheses separate words too, which finds the pattern in `$(ls ~/env/*)` and in zsh's `*.zsh(N)`. */
export const wordsOf = (list: string): string[] => list.match(/(?:"[^"]*"|'[^']*'|\\.|[^\s"'()`])+/g) ?? [];

/** Replaces the first variable, or else the first braces. A word with an unknown variable has no result. */
function expandOnce(word: string, valuesOf: Lookup): string[] {
  const [variable, bare, braced = "", fallback] = VARIABLE.exec(word) ?? [];
  if (variable) {
    const values = valuesOf(bare ?? braced);
    const choices = values.length === 0 && fallback !== undefined ? [fallback] : values;
    return choices.map((value) => word.replace(VARIABLE, () => value));
  }
  const [, choices] = BRACES.exec(word) ?? [];
  return choices?.split(",").map((choice) => word.replace(BRACES, () => choice)) ?? [word];
}

export function expandWord(word: string, valuesOf: Lookup): string[] {
  const isShort = (text: string): boolean => text.length <= LONGEST_WORD;
  let words = [word.replace(QUOTING, "$1")].filter(isShort);
  for (let step = 0; step < MOST_STEPS && words.some((it) => /[${]/.test(it)); step++) {
    words = words
      .flatMap((it) => expandOnce(it, valuesOf))
      .filter(isShort)
      .slice(0, MOST_RESULTS);
  }
  const [home = ""] = valuesOf("HOME");
  const complete = words.filter((it) => !it.includes("$"));
  const paths = complete.map((it) => it.replace(/^~(?=\/|$)/, () => home));
  return paths.flatMap((path) => (path.startsWith("/") ? expandWildcards("/", path) : path)).slice(0, MOST_RESULTS);
}
