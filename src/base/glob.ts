export const isGlob = (pattern: string): boolean => pattern.includes("*") || pattern.includes("?");

/** `*` is any run of characters and `?` any one. No regular expression, so no pattern can blow up. */
export function matchesGlob(pattern: string, text: string): boolean {
  let inPattern = 0;
  let inText = 0;
  let lastStar = -1;
  let starEnd = 0;
  while (inText < text.length) {
    if (pattern[inPattern] === "*") {
      lastStar = inPattern++;
      starEnd = inText;
    } else if (pattern[inPattern] === "?" || pattern[inPattern] === text[inText]) {
      inPattern++;
      inText++;
    } else if (lastStar >= 0) {
      // Let the last star take one more character, and try again from there.
      inPattern = lastStar + 1;
      inText = ++starEnd;
    } else {
      return false;
    }
  }
  while (pattern[inPattern] === "*") inPattern++;
  return inPattern === pattern.length;
}

/** A list from words separated by white space, which keeps long lists readable. */
export const words = (text: string): string[] => text.trim().split(/\s+/);

export const wordSet = (text: string): ReadonlySet<string> => new Set(words(text));
