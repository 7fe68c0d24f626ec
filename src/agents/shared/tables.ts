// Picking from, comparing and combining tables of settings.
import { asList, asTable, isTable, type Table } from "../../base/data";

export const isEmpty = (table: Table): boolean => Object.keys(table).length === 0;

export const withSortedKeys = (_key: string, value: unknown): unknown =>
  isTable(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;

export const isEqual = (a: unknown, b: unknown): boolean =>
  a === b || JSON.stringify(a, withSortedKeys) === JSON.stringify(b, withSortedKeys);

/** Without undefined values, and without the tables that this leaves empty. */
export function pruned(table: Table): Table {
  const entries = Object.entries(table).map(([key, it]) => [key, isTable(it) ? pruned(it) : it] as const);
  return Object.fromEntries(entries.filter(([, it]) => it !== undefined && !(isTable(it) && isEmpty(it))));
}

/** Without undefined values, and undefined if none is left. */
export function tableOf(entries: [string, unknown][]): Table | undefined {
  const defined = entries.filter(([, value]) => value !== undefined);
  return defined.length > 0 ? Object.fromEntries(defined) : undefined;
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
export function withoutCarried(existing: Table, carried: Table): Table {
  const entries = Object.entries(existing).flatMap(([key, value]): [string, unknown][] => {
    const earlier = carried[key];
    if (isEqual(value, earlier)) return [];
    if (isTable(value) && isTable(earlier)) return [[key, withoutCarried(value, earlier)]];
    return [[key, Array.isArray(value) ? withoutItems(value, asList(earlier)) : value]];
  });
  return Object.fromEntries(entries);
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
