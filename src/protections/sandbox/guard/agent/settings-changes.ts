// At exit, keeps the few harmless changes that the agent made to its copies of its settings files.
import { mkdirSync, rmdirSync } from "node:fs";
import { join } from "node:path";
import type { SettingsFile } from "../../../../agents/guard";
import { type Answer, digestOf, type SettingsDigests, settingsChanges } from "../../../../agents/guard-settings";
import type { Change } from "../../../../agents/shared/settings-formats";
import { asList, asTable, parseJson, type Table, valueAt } from "../../../../base/data";
import { errorCode } from "../../../../base/errors";
import { isMissing, realPathOf, statOf, tryReadText, writeAtomically } from "../../../../system/files";
import { sha256 } from "../../../../system/hash";
import { decodeText } from "../../../../system/text";
import { type AgentPlaces, inRealFolder, storeOf } from "./places";
import type { Written } from "./written";

const answersFile = (places: AgentPlaces): string => join(storeOf(places), "answers.json");

function storedAnswers(places: AgentPlaces): Table {
  const stored = parseJson(tryReadText(answersFile(places)));
  return stored.version === 1 ? asTable(stored.files) : {};
}

const answersIn = (stored: Table, { path }: SettingsFile): Answer[] =>
  asList(stored[path]).filter((it): it is Answer => Array.isArray(valueAt(it, "keys")));

export const realText = ({ path }: SettingsFile): string | undefined => (isMissing(path) ? "" : tryReadText(path));

export const storedAnswersFor = (places: AgentPlaces, file: SettingsFile): Answer[] =>
  answersIn(storedAnswers(places), file);

function remember(places: AgentPlaces, file: SettingsFile, changes: readonly Change[]): void {
  const real = file.format.parse(realText(file) ?? "");
  const stored = storedAnswers(places);
  const added = changes.map((it) => ({ ...it, realDigest: digestOf(valueAt(real, ...it.keys), sha256) }));
  const byKeys = new Map([...answersIn(stored, file), ...added].map((it) => [JSON.stringify(it.keys), it]));
  const files = { ...stored, [file.path]: [...byKeys.values()] };
  writeAtomically(answersFile(places), JSON.stringify({ version: 1, files }));
}

export const realDigestsOf = ({ writtenBack = [] }: SettingsFile, real: Table): Record<string, string> =>
  Object.fromEntries(writtenBack.map((keys) => [JSON.stringify(keys), digestOf(valueAt(real, ...keys), sha256)]));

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
    const now = realDigestsOf(file, real);
    const changes = wanted.filter(({ keys }) => now[JSON.stringify(keys)] === before.real?.[JSON.stringify(keys)]);
    if (changes.length === 0) return;
    const path = realPathOf(file.path) ?? file.path;
    // Tables would be merged, which mixes two accounts.
    const cleared = changes.map(({ keys }) => ({ keys, value: null }));
    writeAtomically(path, file.format.edit(text, [...cleared, ...changes]), (statOf(path)?.mode ?? 0o600) & 0o777);
  } finally {
    rmdirSync(lock);
  }
}

/** The other changes become pending. */
export function keepHarmlessChanges(
  places: AgentPlaces,
  file: SettingsFile,
  before: SettingsDigests,
  written: Written,
): void {
  const bytes = written.read(inRealFolder(file.path));
  if (!bytes) return;
  const settings = file.format.parse(decodeText(bytes));
  if (!settings) return;
  const { remembered, writtenBack } = settingsChanges(file, before, settings, sha256);
  if (remembered.length > 0) remember(places, file, remembered);
  if (writtenBack.length > 0) writeBack(file, before, writtenBack);
}
