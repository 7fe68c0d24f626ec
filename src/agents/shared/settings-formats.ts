// The formats of agents' settings files.
import { parse, stringify } from "smol-toml";
import type { Document } from "yaml";
import { isTable, merged, type Table, tryJson } from "../../base/data";
import { yaml } from "../../base/lazy-libraries";

export interface Change {
  readonly keys: readonly string[];
  readonly value: unknown;
}

export interface SettingsFormat {
  /** Undefined if it is not valid. */
  parse(text: string): Table | undefined;
  /** `text` is valid. */
  edit(text: string, changes: readonly Change[]): string;
}

const nested = ({ keys, value }: Change): Table => keys.reduceRight((inner, key) => ({ [key]: inner }), value) as Table;

const withChanges = (table: Table | undefined, changes: readonly Change[]): Table =>
  changes.reduce((result, change) => merged(result, nested(change)), table ?? {});

function unlessInvalid(read: () => unknown): Table | undefined {
  try {
    const value = read();
    return isTable(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

export const JSON_FORMAT: SettingsFormat = {
  parse: tryJson,
  edit: (text, changes) => `${JSON.stringify(withChanges(tryJson(text), changes), null, 2)}\n`,
};

export const TOML_FORMAT: SettingsFormat = {
  parse: (text) => unlessInvalid(() => parse(text)),
  edit: (text, changes) => stringify(withChanges(parse(text), changes)),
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
