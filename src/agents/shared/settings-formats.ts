// The formats of agents' settings files.
import type { Document } from "yaml";
import { isTable, merged, type Table, tryJson } from "../../base/data";
import { orUndefined } from "../../base/errors";
import { jsonc, toml, yaml } from "../../base/lazy-libraries";
import { isEqual } from "./tables";

export interface Change {
  readonly keys: readonly string[];
  /** Undefined removes the key. */
  readonly value: unknown;
}

export interface SettingsFormat {
  /** Undefined if it is not valid. */
  parse(text: string): Table | undefined;
  /** `text` is valid. */
  edit(text: string, changes: readonly Change[]): string;
}

const nested = ({ keys, value }: Change): Table => keys.reduceRight((inner, key) => ({ [key]: inner }), value) as Table;

function withChange(table: Table, { keys: [key = "", ...rest], value }: Change): Table {
  if (value !== undefined) return merged(table, nested({ keys: [key, ...rest], value }));
  if (rest.length === 0) return Object.fromEntries(Object.entries(table).filter(([name]) => name !== key));
  const inner = table[key];
  return isTable(inner) ? { ...table, [key]: withChange(inner, { keys: rest, value }) } : table;
}

export const withChanges = (table: Table | undefined, changes: readonly Change[]): Table =>
  changes.reduce(withChange, table ?? {});

function changesBetween(before: unknown, after: unknown, keys: readonly string[] = []): Change[] {
  if (before === after) return [];
  if (!isTable(before) || !isTable(after)) return isEqual(before, after) ? [] : [{ keys, value: after }];
  return Object.keys({ ...before, ...after }).flatMap((key) => changesBetween(before[key], after[key], [...keys, key]));
}

/** The text with the settings that `update` gives, or undefined if it is not valid. Only what differs is edited. */
export function updatedText(
  format: SettingsFormat,
  text: string,
  update: (existing: Table) => Table,
): string | undefined {
  const existing = format.parse(text);
  if (!existing) return undefined;
  const changes = changesBetween(existing, update(existing));
  return text && changes.length === 0 ? text : format.edit(text, changes);
}

function unlessInvalid(read: () => unknown): Table | undefined {
  const value = orUndefined(read);
  return isTable(value) ? value : undefined;
}

/** Starts a list, a string, a number or a literal, none of which holds settings. */
const NOT_AN_OBJECT = /^\s*[["\dtfn-]/;

function editKeepingComments(text: string, { keys, value }: Change): string {
  const formattingOptions = { insertSpaces: true, tabSize: 2 };
  return jsonc().applyEdits(text, jsonc().modify(text, [...keys], value, { formattingOptions }));
}

export const JSON_FORMAT: SettingsFormat = {
  parse: (text) => (NOT_AN_OBJECT.test(text) ? undefined : tryJson(text)),
  edit(text, changes) {
    const strict = text.trim() ? unlessInvalid(() => JSON.parse(text)) : {};
    if (!strict) return changes.reduce(editKeepingComments, text);
    return `${JSON.stringify(withChanges(strict, changes), null, 2)}\n`;
  },
};

export const TOML_FORMAT: SettingsFormat = {
  parse: (text) => unlessInvalid(() => toml().parse(text)),
  edit: (text, changes) => toml().stringify(withChanges(toml().parse(text), changes)),
};

/** The parser takes seconds for a few megabytes. */
const LONGEST_YAML = 256 * 1024;

/** As Python reads it: `no` is false, and a key may be repeated. */
const YAML_OPTIONS = { version: "1.1", uniqueKeys: false, logLevel: "error" } as const;

export const YAML_FORMAT: SettingsFormat = {
  parse: (text) =>
    text.length > LONGEST_YAML ? undefined : unlessInvalid(() => yaml().parse(text, YAML_OPTIONS) ?? {}),
  edit(text, changes) {
    const document: Document = yaml().parseDocument(text, YAML_OPTIONS);
    if (!yaml().isMap(document.contents)) document.contents = document.createNode({});
    for (const { keys, value } of changes) {
      if (value === undefined) {
        document.deleteIn(keys);
        continue;
      }
      // A key with nothing under it holds null, in which nothing can be set.
      const depth = keys.findIndex((_, index) => !yaml().isMap(document.getIn(keys.slice(0, index + 1))));
      const end = depth < 0 ? keys.length : depth + 1;
      const node = document.createNode(nested({ keys: keys.slice(end), value }));
      if (end === 1) document.set(keys[0], node);
      else document.setIn(keys.slice(0, end), node);
    }
    return document.toString({ lineWidth: 0 });
  },
};
