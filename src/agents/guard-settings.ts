// The copy of a settings file that a guarded agent gets.
import { asTable, merged, type Table, valueAt } from "../base/data";
import { WITHHELD } from "../policy/detect/redact";
import { type KeyPath, type SettingsFile, withoutKeys } from "./guard";

/** An undefined value removes the key. */
export function withValue(table: Table, [key = "", ...rest]: KeyPath, value: unknown): Table {
  if (value === undefined && valueAt(table, key, ...rest) === undefined) return table;
  const inner = rest.length > 0 ? withValue(asTable(table[key]), rest, value) : value;
  return inner === undefined ? withoutKeys(table, [key]) : { ...table, [key]: inner };
}

/** A redacted variable would take the place of a value that the launch gives, and so would a key that is brokered. */
export const overridesLaunch = (name: string, value: unknown, placeholders: ReadonlyMap<string, string>): boolean =>
  placeholders.has(name) || String(value).includes(WITHHELD);

/** `redact` takes the secrets out of a text in the file's format. Undefined if they cannot be taken out. */
export function redactedSettings(
  file: SettingsFile,
  real: Table,
  redact: (text: string) => string | undefined,
): Table | undefined {
  const own = file.forProject?.(real) ?? real;
  const text = redact(file.format.edit("", changesFrom(own)));
  const copy = text === undefined ? undefined : file.format.parse(text);
  return copy && (file.unredacted ?? []).reduce((table, keys) => withValue(table, keys, valueAt(own, ...keys)), copy);
}

/** Without what would override the launch. `placeholders` are what the broker gives the agent, by variable. */
export function settingsForLaunch(
  file: SettingsFile,
  settings: Table,
  placeholders: ReadonlyMap<string, string>,
): Table {
  let copy = settings;
  for (const keys of file.variables ?? []) {
    for (const [name, value] of Object.entries(asTable(valueAt(copy, ...keys))))
      if (overridesLaunch(name, value, placeholders)) copy = withValue(copy, [...keys, name], undefined);
  }
  return file.approve && placeholders.size > 0 ? merged(copy, file.approve(copy, [...placeholders.values()])) : copy;
}

export const changesFrom = (table: Table) => Object.entries(table).map(([key, value]) => ({ keys: [key], value }));
