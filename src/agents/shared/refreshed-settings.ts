// A settings file in a separate home that follows the user's real one, and keeps what was written there.
import { asList, asTable, isTable, parseJson, type Table } from "../../base/data";
import type { PlannedFile } from "../../base/planned-file";
import type { AgentContext } from "../agent";

export interface SettingsFormat {
  /** Undefined if the text is not valid. */
  parse(text: string | undefined): Table | undefined;
  stringify(settings: Table): string;
}

const isEmpty = (table: Table): boolean => Object.keys(table).length === 0;

const withSortedKeys = (_key: string, value: unknown): unknown =>
  isTable(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;

const isEqual = (a: unknown, b: unknown): boolean =>
  JSON.stringify(a, withSortedKeys) === JSON.stringify(b, withSortedKeys);

/** Without undefined values, and without the tables that this leaves empty. */
export function pruned(table: Table): Table {
  const entries = Object.entries(table).map(([key, it]) => [key, isTable(it) ? pruned(it) : it] as const);
  return Object.fromEntries(entries.filter(([, it]) => it !== undefined && !(isTable(it) && isEmpty(it))));
}

/** Tables merge, lists are joined, and otherwise `top` wins. */
export function layered(base: Table, top: Table): Table {
  const entries = Object.entries(top).map(([key, above]) => {
    const below = base[key];
    if (isTable(below) && isTable(above)) return [key, layered(below, above)];
    if (Array.isArray(below) && Array.isArray(above)) return [key, [...below, ...withoutItems(above, below)]];
    return [key, above];
  });
  return { ...base, ...Object.fromEntries(entries) };
}

const withoutItems = (list: unknown[], unwanted: unknown[]): unknown[] =>
  list.filter((item) => !unwanted.some((other) => isEqual(item, other)));

/** What was written in the home itself: everything but what envgate put there last time. */
function withoutCarried(existing: Table, carried: Table): Table {
  const entries = Object.entries(existing).flatMap(([key, value]): [string, unknown][] => {
    const earlier = carried[key];
    if (isEqual(value, earlier)) return [];
    if (isTable(value) && isTable(earlier)) return [[key, withoutCarried(value, earlier)]];
    return [[key, Array.isArray(value) ? withoutItems(value, asList(earlier)) : value]];
  });
  return Object.fromEntries(entries);
}

/** The file, and beside it a record of what was carried, by which the next launch tells that from the home's own. */
export function refreshedSettings(
  { read }: AgentContext,
  path: string,
  format: SettingsFormat,
  settings: Table,
): PlannedFile[] {
  const carried = pruned(settings);
  const recordPath = `${path}.envgate.json`;
  const earlier = asTable(parseJson(read(recordPath)).carried);

  function content(text: string | undefined): string {
    const existing = format.parse(text);
    if (!existing) return text ?? "";
    const updated = layered(carried, withoutCarried(existing, earlier));
    // Comments stay, unless something must change.
    return text && isEqual(updated, existing) ? text : format.stringify(updated);
  }

  const file = { path, content };
  if (isEmpty(carried) && isEmpty(earlier)) return [file];
  return [file, { path: recordPath, content: () => `${JSON.stringify({ version: 1, carried })}\n` }];
}

/** Each key's value, if its test accepts it. */
export const accepted = (table: unknown, tests: Record<string, (value: unknown) => boolean>): Table =>
  Object.fromEntries(
    Object.entries(asTable(table)).filter(([key, it]) => Object.hasOwn(tests, key) && tests[key]?.(it)),
  );

export const picked = (table: unknown, keys: readonly string[]): Table =>
  Object.fromEntries(Object.entries(asTable(table)).filter(([key]) => keys.includes(key)));

export const oneOf =
  (...values: unknown[]) =>
  (value: unknown): boolean =>
    values.includes(value);

/** A login or a query in a URL can be a credential, so it is left out. */
export function bareUrl(url: unknown): string | undefined {
  if (typeof url !== "string" || !URL.canParse(url)) return undefined;
  const { origin, pathname, username, password, search } = new URL(url);
  return username || password || search ? origin + pathname : url;
}
