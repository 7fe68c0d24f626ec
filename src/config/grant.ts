import { isDeepStrictEqual } from "node:util";
import { parse } from "smol-toml";
import { tomlKey, tomlString } from "../base/quote";

interface Document {
  profiles?: Record<string, { pass?: string[] }>;
}

/** Parses to plain objects, whatever prototypes the parser gave them. */
const read = (text: string): Document => JSON.parse(JSON.stringify(parse(text)));

/** Every place where the names might go. TOML has many ways to spell one table, so these are only guesses. */
function* candidates(text: string, profile: string, names: string): Generator<string> {
  const after = function* (pattern: RegExp, insertion: (rest: string) => string): Generator<string> {
    for (const match of text.matchAll(pattern)) {
      const at = match.index + match[0].length;
      yield text.slice(0, at) + insertion(text.slice(at)) + text.slice(at);
    }
  };
  const key = tomlKey(profile);
  yield* after(/pass["']?\s*=\s*\[/g, (rest) => (/^\s*\]/.test(rest) ? names : `${names}, `));
  yield* after(/^[ \t]*\[[ \t]*["']?profiles.*\].*$/gm, () => `\npass = [${names}]`);
  yield `${text}${text === "" || text.endsWith("\n") ? "" : "\n"}${text === "" ? "" : "\n"}[profiles.${key}]\npass = [${names}]\n`;
  yield* after(/^[ \t]*\[[ \t]*["']?profiles["']?[ \t]*\].*$/gm, () => `\n${key}.pass = [${names}]`);
  yield `profiles.${key}.pass = [${names}]\n${text}`;
  for (const path of ["pass", `${key}.pass`]) {
    yield* after(/=\s*\{/g, (rest) => ` ${path} = [${names}]${/^\s*\}/.test(rest) ? " " : ","}`);
  }
}

/** The file with the names that it lacks added to a profile's `pass`, by an insertion that is proved to change nothing else. */
export function withGrant(text: string, profile: string, asked: readonly string[]): string | undefined {
  const wanted = read(text);
  const before = wanted.profiles?.[profile];
  const names = asked.filter((name) => !before?.pass?.includes(name));
  if (names.length === 0) return text;
  wanted.profiles = { ...wanted.profiles, [profile]: { ...before, pass: [...names, ...(before?.pass ?? [])] } };
  for (const candidate of candidates(text, profile, names.map(tomlString).join(", "))) {
    try {
      if (isDeepStrictEqual(read(candidate), wanted)) return candidate;
    } catch {
      // Not TOML, so not the right place.
    }
  }
  return undefined;
}
