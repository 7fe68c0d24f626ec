export const isGlob = (pattern: string): boolean => pattern.includes("*") || pattern.includes("?");

/** `*` is any run of characters and `?` any one. No regular expression, so no pattern can blow up. */
export function matchesGlob(pattern: string, text: string): boolean {
  let [p, t, star, resume] = [0, 0, -1, 0];
  while (t < text.length) {
    if (pattern[p] === "*") [star, resume] = [p++, t];
    else if (pattern[p] === "?" || pattern[p] === text[t]) [p, t] = [p + 1, t + 1];
    else if (star >= 0) [p, t] = [star + 1, ++resume];
    else return false;
  }
  while (pattern[p] === "*") p++;
  return p === pattern.length;
}

/** A set from words separated by white space, which keeps long lists readable. */
export const wordSet = (words: string): ReadonlySet<string> => new Set(words.trim().split(/\s+/));
