// Makes the copies of the agent's settings files, and at exit keeps the few changes that are harmless.
import { mkdirSync, rmdirSync } from "node:fs";
import { join } from "node:path";
import type { SettingsFile } from "../../../../agents/guard";
import {
  type Answer,
  changesFrom,
  digestOf,
  guardedSettings,
  overridesLaunch,
  type SettingsDigests,
  settingsChanges,
  settingsDigests,
} from "../../../../agents/guard-settings";
import type { Change } from "../../../../agents/shared/settings-formats";
import { asList, asTable, parseJson, type Table, valueAt } from "../../../../base/data";
import { errorCode } from "../../../../base/errors";
import { dotenv } from "../../../../base/lazy-libraries";
import { redactFile } from "../../../../policy/detect/files";
import { decodeText, isMissing, realPathOf, statOf, tryReadText, writeAtomically } from "../../../../system/files";
import { sha256 } from "../../../../system/hash";
import { dotenvLine } from "../../project/passed-keys";
import { type AgentPlaces, inRealFolder, storeOf } from "./places";
import type { Written } from "./written";

const answersFile = (places: AgentPlaces): string => join(storeOf(places), "answers.json");

function storedAnswers(places: AgentPlaces): Table {
  const stored = parseJson(tryReadText(answersFile(places)));
  return stored.version === 1 ? asTable(stored.files) : {};
}

const answersIn = (stored: Table, { path }: SettingsFile): Answer[] =>
  asList(stored[path]).filter((it): it is Answer => Array.isArray(valueAt(it, "keys")));

const realText = ({ path }: SettingsFile): string | undefined => (isMissing(path) ? "" : tryReadText(path));

export interface CopyOptions {
  /** The keys that `pass` lets through. */
  readonly keep: readonly string[];
  readonly placeholders: ReadonlyMap<string, string>;
}

/** `text` is undefined if the real file is not valid, or if there is none and none is needed. */
export function copySettings(
  places: AgentPlaces,
  file: SettingsFile,
  { keep, placeholders }: CopyOptions,
): { text: string | undefined; digests: SettingsDigests } {
  const real = realText(file);
  const redact = (text: string): string | undefined => redactFile(file.path, text, keep);
  const inputs = { redact, answers: answersIn(storedAnswers(places), file), placeholders, sha256 };
  const settings = real === undefined ? undefined : guardedSettings(file, real, inputs);
  const isNeeded = settings && (real !== "" || Object.keys(settings).length > 0);
  const text = isNeeded ? file.format.edit("", changesFrom(settings)) : undefined;
  return { text, digests: settingsDigests(file, settings ?? {}, sha256) };
}

/** An agent's `.env` with its sign-in, and without the variables that would take the place of the launch's. */
export function copyDotenv(path: string, signIn: readonly string[], { keep, placeholders }: CopyOptions): string {
  const redacted = redactFile(path, tryReadText(path) ?? "", [...keep, ...signIn]) ?? "";
  const variables = Object.entries(dotenv().parse(redacted));
  const left = variables.filter(([name, value]) => !overridesLaunch(name, value, placeholders));
  return left.length === variables.length ? redacted : left.map(([name, value]) => dotenvLine(name, value)).join("");
}

function remember(places: AgentPlaces, file: SettingsFile, changes: readonly Change[]): void {
  const real = file.format.parse(realText(file) ?? "");
  const stored = storedAnswers(places);
  const added = changes.map((it) => ({ ...it, realDigest: digestOf(valueAt(real, ...it.keys), sha256) }));
  const byKeys = new Map([...answersIn(stored, file), ...added].map((it) => [JSON.stringify(it.keys), it]));
  const files = { ...stored, [file.path]: [...byKeys.values()] };
  writeAtomically(answersFile(places), JSON.stringify({ version: 1, files }));
}

/** Under the agent's own lock, which is a folder. If another process has it, the agent will ask again next time. */
function writeBack(file: SettingsFile, changes: readonly Change[]): void {
  const lock = `${file.path}.lock`;
  try {
    mkdirSync(lock);
  } catch (error) {
    if (errorCode(error) === "EEXIST") return;
    throw error;
  }
  try {
    const text = realText(file);
    if (text === undefined || !file.format.parse(text)) return;
    const path = realPathOf(file.path) ?? file.path;
    // Tables would be merged, which mixes two accounts.
    const cleared = changes.map(({ keys }) => ({ keys, value: null }));
    writeAtomically(path, file.format.edit(text, [...cleared, ...changes]), (statOf(path)?.mode ?? 0o600) & 0o777);
  } finally {
    rmdirSync(lock);
  }
}

/** Says whether a change was lost that the user may have meant to keep. */
export function keepHarmlessChanges(
  places: AgentPlaces,
  file: SettingsFile,
  before: SettingsDigests,
  written: Written,
): boolean {
  const bytes = written.read(inRealFolder(file.path));
  if (!bytes) return false;
  const settings = file.format.parse(decodeText(bytes));
  if (!settings) return true;
  const { remembered, writtenBack, losesChoice } = settingsChanges(file, before, settings, sha256);
  if (remembered.length > 0) remember(places, file, remembered);
  if (writtenBack.length > 0) writeBack(file, writtenBack);
  return losesChoice;
}
