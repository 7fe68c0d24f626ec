import { UserError } from "../../base/errors";

const PIECE = /(\s+)|'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)|([^\s'"\\]+)|./gs;

/** Splits at spaces and honours quotes as a shell does, but expands nothing: `$X`, `~`, `*` and `;` stay text. */
export function splitWords(text: string, platform: string): string[] {
  const words: string[] = [];
  let isInWord = false;
  // On Windows a backslash is part of a path.
  const literal = (piece: string): string => (platform === "win32" ? piece : piece.replace(/\\(["\\$`])/g, "$1"));
  for (const [whole, space, single, double, escaped, bare] of text.matchAll(PIECE)) {
    if (space === undefined) {
      const piece =
        single ?? (double && literal(double)) ?? (escaped && platform === "win32" ? whole : escaped) ?? bare;
      if (piece === undefined) throw new UserError("--remote ends inside a quote or an escape.", "Close it.");
      words.push((isInWord ? words.pop() : "") + piece);
    }
    isInWord = space === undefined;
  }
  return words;
}
