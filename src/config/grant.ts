import { isDeepStrictEqual } from "node:util";
import { parse } from "smol-toml";
import { tomlKey, tomlString } from "../base/quote";

interface Document {
  profiles?: Record<string, { pass?: string[]; [key: string]: unknown }>;
}

/** Parses to plain objects, whatever prototypes the parser gave them. */
const read = (text: string): Document => JSON.parse(JSON.stringify(parse(text)));

/** One replacement in a text. */
export interface Splice {
  readonly at: number;
  readonly removed: string;
  readonly inserted: string;
}

export const applySplice = (text: string, { at, removed, inserted }: Splice): string =>
  text.slice(0, at) + inserted + text.slice(at + removed.length);

export interface ProfileKey {
  readonly profile: string;
  readonly key: string;
}

/** For a text that still has its own line endings. */
const readRaw = (text: string): Document => read(text.replace(/\r\n?/g, "\n"));

export const switchValue = (text: string, { profile, key }: ProfileKey): unknown =>
  readRaw(text).profiles?.[profile]?.[key];

/** What the text says, with one key changed and without empty profiles. Undefined if it is not TOML. */
function meaning(text: string, change?: ProfileKey & { value: unknown }): Document | undefined {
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

const insert = (at: number, inserted: string): Splice => ({ at, removed: "", inserted });

const endsOf = (text: string, pattern: RegExp): number[] =>
  [...text.matchAll(pattern)].map((it) => it.index + it[0].length);

/** Every place where a new key might go. TOML has many ways to spell one table, so these are only guesses. */
function* insertions(text: string, { profile, key }: ProfileKey, value: string): Generator<Splice> {
  const eol = /\r\n|\r|\n/.exec(text)?.[0] ?? "\n";
  const table = tomlKey(profile);
  const headerEnds = endsOf(text, /^[ \t]*\[[ \t]*["']?profiles.*\].*$/gm);
  for (const at of headerEnds) yield insert(at, `${eol}${key} = ${value}`);
  const gap = text === "" ? "" : eol.repeat(text.endsWith(eol) ? 1 : 2);
  yield insert(text.length, `${gap}[profiles.${table}]${eol}${key} = ${value}${eol}`);
  for (const at of headerEnds) yield insert(at, `${eol}${table}.${key} = ${value}`);
  yield insert(0, `profiles.${table}.${key} = ${value}${eol}`);
  for (const path of [key, `${table}.${key}`]) {
    for (const at of endsOf(text, /=\s*\{/g))
      yield insert(at, ` ${path} = ${value}${/^\s*\}/.test(text.slice(at)) ? " " : ","}`);
  }
}

function firstThatSets(text: string, splices: Splice[], target: ProfileKey, value: unknown): Splice | undefined {
  const wanted = meaning(text, { ...target, value });
  return wanted && splices.find((splice) => isDeepStrictEqual(meaning(applySplice(text, splice)), wanted));
}

/** The edit that sets a switch, proved to change nothing else. */
export function spliceToSet(text: string, target: ProfileKey, value: boolean): Splice | undefined {
  const present = [...text.matchAll(new RegExp(`(${target.key}["']?[ \\t]*=[ \\t]*)(true|false)`, "g"))];
  const replacements = present.map((it) => ({ at: it.index, removed: it[0], inserted: `${it[1]}${value}` }));
  return firstThatSets(text, [...replacements, ...insertions(text, target, String(value))], target, value);
}

/** The file with the names that it lacks added to a profile's `pass`, proved likewise. */
export function withGrant(text: string, profile: string, asked: readonly string[]): string | undefined {
  const before = read(text).profiles?.[profile]?.pass ?? [];
  const names = asked.filter((name) => !before.includes(name));
  if (names.length === 0) return text;
  const target = { profile, key: "pass" };
  const items = names.map(tomlString).join(", ");
  const intoList = (at: number): Splice => insert(at, /^\s*\]/.test(text.slice(at)) ? items : `${items}, `);
  const splices = [...endsOf(text, /pass["']?\s*=\s*\[/g).map(intoList), ...insertions(text, target, `[${items}]`)];
  const splice = firstThatSets(text, splices, target, [...names, ...before]);
  return splice && applySplice(text, splice);
}

/** The reverse of an earlier edit, proved likewise. The text may have been edited since, and the place have moved. */
export function spliceToRestore(text: string, target: ProfileKey, made: Splice, before: unknown): Splice | undefined {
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
