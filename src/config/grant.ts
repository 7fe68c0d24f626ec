import { isDeepStrictEqual } from "node:util";
import { parse } from "smol-toml";
import { tomlKey, tomlString } from "../base/quote";

interface Document {
  profiles?: Record<string, { pass?: string[]; [key: string]: unknown }>;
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

/** One replacement in a text. */
export interface Splice {
  readonly at: number;
  readonly removed: string;
  readonly inserted: string;
}

export const applySplice = (text: string, { at, removed, inserted }: Splice): string =>
  text.slice(0, at) + inserted + text.slice(at + removed.length);

/** A profile's key that is on or off. */
export interface Switch {
  readonly profile: string;
  readonly key: string;
}

/** For a text that still has its own line endings. */
const readRaw = (text: string): Document => read(text.replace(/\r\n?/g, "\n"));

export const switchValue = (text: string, { profile, key }: Switch): unknown =>
  readRaw(text).profiles?.[profile]?.[key];

/** What the text says, with one switch changed and without empty profiles. Undefined if it is not TOML. */
function meaning(text: string, change?: Switch & { value: unknown }): Document | undefined {
  try {
    const { profiles = {}, ...rest } = readRaw(text);
    if (change) profiles[change.profile] = { ...profiles[change.profile], [change.key]: change.value };
    const isUsed = (settings: object): boolean => Object.values(settings).some((value) => value !== undefined);
    const used = Object.entries(profiles).filter(([, settings]) => isUsed(settings));
    return JSON.parse(JSON.stringify({ ...rest, profiles: Object.fromEntries(used) }));
  } catch {
    return undefined;
  }
}

function* switchSplices(text: string, { profile, key }: Switch, value: boolean): Generator<Splice> {
  const eol = /\r\n|\r|\n/.exec(text)?.[0] ?? "\n";
  const table = tomlKey(profile);
  const insert = (at: number, inserted: string): Splice => ({ at, removed: "", inserted });
  const ends = (pattern: RegExp): number[] => [...text.matchAll(pattern)].map((it) => it.index + it[0].length);
  for (const match of text.matchAll(new RegExp(`(${key}["']?[ \\t]*=[ \\t]*)(true|false)`, "g"))) {
    yield { at: match.index, removed: match[0], inserted: `${match[1]}${value}` };
  }
  const headerEnds = ends(/^[ \t]*\[[ \t]*["']?profiles.*\].*$/gm);
  for (const at of headerEnds) yield insert(at, `${eol}${key} = ${value}`);
  const gap = text === "" ? "" : eol.repeat(text.endsWith(eol) ? 1 : 2);
  yield insert(text.length, `${gap}[profiles.${table}]${eol}${key} = ${value}${eol}`);
  for (const at of headerEnds) yield insert(at, `${eol}${table}.${key} = ${value}`);
  yield insert(0, `profiles.${table}.${key} = ${value}${eol}`);
  for (const path of [key, `${table}.${key}`]) {
    for (const at of ends(/=\s*\{/g))
      yield insert(at, ` ${path} = ${value}${/^\s*\}/.test(text.slice(at)) ? " " : ","}`);
  }
}

function firstThatSets(text: string, splices: Iterable<Splice>, target: Switch, value: unknown): Splice | undefined {
  const wanted = meaning(text, { ...target, value });
  return wanted && [...splices].find((splice) => isDeepStrictEqual(meaning(applySplice(text, splice)), wanted));
}

/** The edit that sets a switch, proved to change nothing else. */
export const spliceToSet = (text: string, target: Switch, value: boolean): Splice | undefined =>
  firstThatSets(text, switchSplices(text, target, value), target, value);

/** The reverse of an earlier edit, proved likewise. The text may have been edited since, and the place have moved. */
export function spliceToRestore(text: string, target: Switch, made: Splice, before: unknown): Splice | undefined {
  // If the user has added to a table that the edit began, only the key's own line can go.
  const ownLine = new RegExp(`(\\r\\n|\\r|\\n)${target.key} = (true|false)`, "g");
  const places: number[] = text.startsWith(made.inserted, made.at) ? [made.at] : [];
  for (let at = text.indexOf(made.inserted); at >= 0; at = text.indexOf(made.inserted, at + 1)) places.push(at);
  const splices = [
    ...places.map((at) => ({ at, removed: made.inserted, inserted: made.removed })),
    ...[...text.matchAll(ownLine)].map((match) => ({ at: match.index, removed: match[0], inserted: "" })),
  ];
  return firstThatSets(text, splices, target, before);
}
