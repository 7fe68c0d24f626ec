// The changes to an agent's settings that do not become pending: its counters, and what is written back.
import { mkdirSync, rmdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { KeyPath, SettingsFile } from "../../../../agents/guard";
import { changesFrom, withValue } from "../../../../agents/guard-settings";
import { type Change, withChanges } from "../../../../agents/shared/settings-formats";
import { isEqual, withSortedKeys } from "../../../../agents/shared/tables";
import { asList, asTable, parseJson, type Table, valueAt } from "../../../../base/data";
import { errorCode } from "../../../../base/errors";
import { isMissing, realPathOf, statOf, tryReadText, writeAtomically } from "../../../../system/files";
import { sha256 } from "../../../../system/hash";
import { decodeText } from "../../../../system/text";
import { realStateOf } from "../../pending/change";
import { mergeSettings } from "../../pending/merge-settings";
import { PendingStore } from "../../pending/store";
import { type AgentPlaces, inRealFolder, storeOf } from "./places";
import type { Written } from "./written";

/** Digests of those values at the start of a launch, by their keys as JSON. They hold no secret. */
export type SettingsDigests = Readonly<Record<"copy" | "real", Readonly<Record<string, string>>>>;

export const realText = ({ path }: SettingsFile): string | undefined => (isMissing(path) ? "" : tryReadText(path));

function realSettings(file: SettingsFile): Table | undefined {
  const text = realText(file);
  return text === undefined ? undefined : file.format.parse(text);
}

const digestAt = (settings: Table, keys: KeyPath): string =>
  sha256(JSON.stringify([valueAt(settings, ...keys)], withSortedKeys));

export function settingsDigests(
  { counters, writtenBack = [] }: SettingsFile,
  copy: Table,
  real: Table,
): SettingsDigests {
  const digests = (settings: Table, all: readonly KeyPath[]): Record<string, string> =>
    Object.fromEntries(all.map((keys) => [JSON.stringify(keys), digestAt(settings, keys)]));
  return { copy: digests(copy, [...(counters?.(copy) ?? []), ...writtenBack]), real: digests(real, writtenBack) };
}

/** Counters are stored as pending changes are, where `envgate keep` does not look. */
const countersStore = (places: AgentPlaces): PendingStore => new PendingStore(storeOf(places), places.project);

function editIn(store: PendingStore, { path, format }: SettingsFile): Record<"base" | "edited", Table> {
  const change = store.list().find((it) => it.path === inRealFolder(path) && it.hasBase);
  const parse = (bytes: Buffer | undefined): Table => (bytes && format.parse(decodeText(bytes))) ?? {};
  return { base: parse(change && store.readBase(change)), edited: parse(change && store.read(change)) };
}

function addToStore(store: PendingStore, file: SettingsFile, changes: readonly Change[]): void {
  if (changes.length === 0) return;
  const [path, real] = [inRealFolder(file.path), realSettings(file)];
  const bytesOf = (settings: Table): Buffer => Buffer.from(file.format.edit("", changesFrom(settings)));
  store.locked(() => {
    const earlier = editIn(store, file);
    const base = changes.reduce((table, { keys }) => withValue(table, keys, valueAt(real, ...keys)), earlier.base);
    const edited = changes.reduce((table, { keys, value }) => withValue(table, keys, value), earlier.edited);
    const versions = { base: bytesOf(base), content: bytesOf(edited) };
    store.add([{ path, kind: "file", mode: 0o600, real: realStateOf(path), canRun: true, ...versions }]);
  });
}

/** A counter that has changed in the real file since keeps that value. */
export const withCounters = (places: AgentPlaces, file: SettingsFile, settings: Table): Table =>
  file.counters
    ? mergeSettings({ ...editIn(countersStore(places), file), current: settings }, "current").settings
    : settings;

/** Under the agent's own lock, which is a folder. If another process has it, the agent will ask again next time. */
function writeBack(file: SettingsFile, before: SettingsDigests, wanted: readonly Change[]): void {
  const lock = `${file.path}.lock`;
  try {
    mkdirSync(lock);
  } catch (error) {
    if (errorCode(error) === "EEXIST") return;
    throw error;
  }
  try {
    const text = realText(file);
    const real = text === undefined ? undefined : file.format.parse(text);
    if (text === undefined || !real) return;
    // What the user changed outside meanwhile stays.
    const changes = wanted.filter(({ keys }) => digestAt(real, keys) === before.real[JSON.stringify(keys)]);
    if (changes.length === 0) return;
    const path = realPathOf(file.path) ?? file.path;
    // Tables would be merged, which mixes two accounts.
    const cleared = changes.map(({ keys }) => ({ keys, value: null }));
    writeAtomically(path, file.format.edit(text, [...cleared, ...changes]), (statOf(path)?.mode ?? 0o600) & 0o777);
  } finally {
    rmdirSync(lock);
  }
}

export function keepHarmlessChanges(
  places: AgentPlaces,
  file: SettingsFile,
  before: SettingsDigests,
  written: Written,
): void {
  const bytes = written.read(inRealFolder(file.path));
  const settings = bytes && file.format.parse(decodeText(bytes));
  if (!settings) return;
  const changed = (all: readonly KeyPath[] = []): Change[] =>
    all
      .map((keys) => ({ keys, value: valueAt(settings, ...keys) }))
      .filter(
        ({ keys, value }) => value !== undefined && digestAt(settings, keys) !== before.copy[JSON.stringify(keys)],
      );
  const toWriteBack = changed(file.writtenBack);
  if (toWriteBack.length > 0) writeBack(file, before, toWriteBack);
  addToStore(countersStore(places), file, changed(file.counters?.(settings)));
}

/** Earlier releases kept folder trust and counters in answers.json, each with a digest of the real value at the time. */
export function importAnswers(places: AgentPlaces, files: readonly SettingsFile[]): void {
  const path = join(storeOf(places), "answers.json");
  const stored = parseJson(tryReadText(path));
  if (stored.version !== 1) return;
  for (const file of files) {
    const real = realSettings(file) ?? {};
    const answers = asList(valueAt(stored.files, file.path))
      .map(asTable)
      .map(({ keys, value, realDigest }) => ({ keys: asList(keys).map(String), value, realDigest }))
      .filter(({ keys, realDigest }) => keys.length > 0 && digestAt(real, keys) === realDigest);
    const counters = file.counters?.(withChanges({}, answers)) ?? [];
    const isCounter = ({ keys }: Change): boolean => counters.some((it) => isEqual(it, keys));
    const choices = answers.filter((it) => !isCounter(it) && it.value !== false);
    addToStore(countersStore(places), file, answers.filter(isCounter));
    addToStore(new PendingStore(places.stateFolder, places.project), file, choices);
  }
  rmSync(path, { force: true });
}
