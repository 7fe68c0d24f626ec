// The copy of a settings file that a guarded agent gets, and what is kept of its changes to that copy.
import { asTable, merged, type Table, valueAt } from "../base/data";
import { WITHHELD } from "../policy/detect/redact";
import type { KeyPath, SettingsFile } from "./guard";
import { withoutKeys } from "./guard";
import { withSortedKeys } from "./shared/tables";

type Hash = (text: string) => string;

/** A value that the agent set under the guard. It applies while the real file has what it had then. */
export interface Answer {
  readonly keys: KeyPath;
  readonly value: unknown;
  readonly realDigest: string;
}

/** A settings file in a form that can be compared, and that holds no secret. */
export interface SettingsDigests {
  /** Of each value that may be kept, by its keys as JSON. */
  readonly kept: Readonly<Record<string, string>>;
  /** Of the real file's values that may be written back, by their keys as JSON. */
  readonly real?: Readonly<Record<string, string>>;
}

export const digestOf = (value: unknown, sha256: Hash): string => sha256(JSON.stringify([value], withSortedKeys));

/** An undefined value removes the key. */
export function withValue(table: Table, [key = "", ...rest]: KeyPath, value: unknown): Table {
  if (value === undefined && valueAt(table, key, ...rest) === undefined) return table;
  const inner = rest.length > 0 ? withValue(asTable(table[key]), rest, value) : value;
  return inner === undefined ? withoutKeys(table, [key]) : { ...table, [key]: inner };
}

export interface LaunchInputs {
  readonly answers: readonly Answer[];
  /** What the broker gives the agent in place of its keys, by variable. */
  readonly placeholders: ReadonlyMap<string, string>;
  readonly sha256: Hash;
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

/** The redacted settings with the user's earlier answers, and without what would override the launch. */
export function settingsForLaunch(file: SettingsFile, real: Table, redacted: Table, inputs: LaunchInputs): Table {
  let copy = redacted;
  for (const keys of file.variables ?? []) {
    for (const [name, value] of Object.entries(asTable(valueAt(copy, ...keys))))
      if (overridesLaunch(name, value, inputs.placeholders)) copy = withValue(copy, [...keys, name], undefined);
  }
  for (const { keys, value, realDigest } of inputs.answers)
    if (digestOf(valueAt(real, ...keys), inputs.sha256) === realDigest) copy = withValue(copy, keys, value);
  const placeholders = [...inputs.placeholders.values()];
  return file.approve && placeholders.length > 0 ? merged(copy, file.approve(copy, placeholders)) : copy;
}

export const changesFrom = (table: Table) => Object.entries(table).map(([key, value]) => ({ keys: [key], value }));

const keptKeys = (file: SettingsFile, settings: Table): KeyPath[] => [
  ...(file.remembered?.(settings) ?? []),
  ...(file.writtenBack ?? []),
];

export function settingsDigests(file: SettingsFile, settings: Table, sha256: Hash): SettingsDigests {
  const kept = keptKeys(file, settings).filter((keys) => valueAt(settings, ...keys) !== undefined);
  return {
    kept: Object.fromEntries(kept.map((keys) => [JSON.stringify(keys), digestOf(valueAt(settings, ...keys), sha256)])),
  };
}

/** What the agent changed in its copy. */
export function settingsChanges(file: SettingsFile, before: SettingsDigests, settings: Table, sha256: Hash) {
  const after = settingsDigests(file, settings, sha256);
  const changed = (all: readonly KeyPath[] = []) =>
    all
      .filter((keys) => ![undefined, before.kept[JSON.stringify(keys)]].includes(after.kept[JSON.stringify(keys)]))
      .map((keys) => ({ keys, value: valueAt(settings, ...keys) }));
  return {
    remembered: changed(file.remembered?.(settings)),
    writtenBack: changed(file.writtenBack),
  };
}
