// Tells what the user would want to keep of the agent's own files from what it rewrites in every launch.
import { basename, dirname, relative, resolve } from "node:path";
import type { GuardRecipe, SettingsFile } from "../../../agents/guard";
import { withValue } from "../../../agents/guard-settings";
import { updatedText } from "../../../agents/shared/settings-formats";
import { isEqual, pruned } from "../../../agents/shared/tables";
import type { Table } from "../../../base/data";
import { matchesGlob } from "../../../base/glob";
import { isUnder } from "../../../base/paths";
import { decodeText } from "../../../system/text";
import { inRealFolder, matchesAny } from "../guard/agent/places";
import { resolveAhead } from "../links";
import { mergeSettings } from "./merge-settings";

/** Without counters, and without the answers that are saved by themselves. */
function chosenPart(file: SettingsFile, settings: Table): Table {
  const saved = [...(file.counters?.(settings) ?? []), ...(file.writtenBack ?? [])];
  const rest = saved.reduce((table, keys) => withValue(table, keys, undefined), settings);
  return pruned(file.chosenByUser?.(rest) ?? rest);
}

export class AgentFiles {
  readonly #folder: string;
  readonly #settings: ReadonlyMap<string, SettingsFile>;
  /** Only the last part of each is a pattern. */
  readonly #records: readonly string[];

  constructor(readonly recipe: GuardRecipe) {
    const { folder, settingsFiles = [], hidden = [], logs = [], signIn } = recipe;
    this.#folder = resolveAhead(folder).real;
    this.#settings = new Map(settingsFiles.map((file) => [inRealFolder(file.path), file]));
    const drafts = settingsFiles.map(({ path }) => `${path}.*`);
    const names = [...hidden, ...drafts, ...logs.map(({ path }) => path), ...(signIn ? [`${signIn.file}*`] : [])];
    this.#records = names.map((name) => inRealFolder(resolve(folder, name)));
  }

  /** Its sign-in, logs and other working files. It is asked of a folder before what is in it. */
  isRecord(path: string): boolean {
    if (this.#settings.has(path)) return false;
    const [parent, name] = [dirname(path), basename(path)];
    if (this.#records.some((it) => dirname(it) === parent && matchesGlob(basename(it), name))) return true;
    const holdsSettings = [...this.#settings.keys()].some((it) => isUnder(path, it));
    return parent === this.#folder && !holdsSettings && matchesAny(this.recipe.workingFiles ?? [], name);
  }

  /** What it downloads by itself counts only with a change to the list beside it, as when a plugin is installed. */
  withoutOwnUpdates<Change extends { path: string }>(changes: readonly Change[], pending: readonly string[]): Change[] {
    const isUpdate = (path: string): boolean =>
      isUnder(this.#folder, path) && this.recipe.selfUpdated?.test(path) === true;
    const paths = [...changes.map(({ path }) => path), ...pending];
    const lists = paths.filter((path) => dirname(dirname(path)) === this.#folder && !isUpdate(path));
    const topOf = (path: string): string | undefined => relative(this.#folder, path).split("/")[0];
    const wanted = new Set(lists.filter((path) => path.endsWith(".json")).map(topOf));
    return changes.filter(({ path }) => !isUpdate(path) || wanted.has(topOf(path)));
  }

  /** `shown` with only those of the edits that the user chose. */
  chosenEdits(path: string, shown: Buffer, edited: Buffer): Buffer {
    const file = this.#settings.get(path);
    const [before, after] = [shown, edited].map((bytes) => file?.format.parse(decodeText(bytes)));
    if (!file || !before) return edited;
    // Cut short by a crash, it holds nothing that could be told from the records in it.
    if (!after) return file.chosenByUser ? shown : edited;
    const versions = { base: chosenPart(file, before), edited: chosenPart(file, after), current: before };
    if (isEqual(versions.base, versions.edited)) return shown;
    const { settings } = mergeSettings(versions, "edited");
    return Buffer.from(updatedText(file.format, decodeText(shown), () => settings) ?? "");
  }

  /** Whether the two differ only in what cannot start a program, such as the model. */
  isHarmless(path: string, base: Buffer, edited: Buffer): boolean {
    const file = this.#settings.get(path);
    const [before, after] = [base, edited].map((bytes) => file?.format.parse(decodeText(bytes)));
    return before && after && file?.risky ? isEqual(file.risky(before), file.risky(after)) : false;
  }
}
