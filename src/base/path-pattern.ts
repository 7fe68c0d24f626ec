// Patterns for paths, as in a shell: `*`, `?`, `[a-z]`, `[!a]`, `{a,b}` and `**`. base/glob.ts is for other names.
import { picomatch } from "./lazy-libraries";

const MOST_FURTHER_STARS = 2;
const MOST_BRANCHES = 5;

/** `posix` makes `[!a]` a negation, and the flag lets a name hold a line break. */
const OPTIONS = { noextglob: true, nonegate: true, posix: true, flags: "s" };

/** picomatch would take these as a regular expression does. */
const escapeOperators = (pattern: string): string =>
  pattern.replace(/\\.|[()+|"]/gs, (found) => (found.length === 1 ? `\\${found}` : found));

/** picomatch backtracks, so each of these multiplies the time that a mismatch takes. */
function isTooComplex(pattern: string): boolean {
  const starsIn = (name: string): number => name.match(/\*+/g)?.length ?? 0;
  const furtherStars = pattern.split("/").reduce((sum, name) => sum + Math.max(starsIn(name) - 1, 0), 0);
  const branches = pattern.match(/\*\*|\{/g)?.length ?? 0;
  return furtherStars > MOST_FURTHER_STARS || branches > MOST_BRANCHES;
}

/** Undefined if the pattern has too many wildcards to match quickly. With `dot`, a wildcard matches a leading dot. */
export function pathMatcher(pattern: string, { dot }: { dot: boolean }): ((path: string) => boolean) | undefined {
  if (isTooComplex(pattern)) return undefined;
  const matches = picomatch()(escapeOperators(pattern), { ...OPTIONS, dot });
  // A second argument, such as the index that `filter` gives, would make it return an object.
  return (path) => matches(path);
}
