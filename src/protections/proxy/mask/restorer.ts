// Notes which files hold the masked values, and puts a value back where the agent has written its mask.
import { basename } from "node:path";
import { errorCode, UserError } from "../../../base/errors";
import { type Host, isWithin } from "../../../base/host";
import { listOf } from "../../../base/text";
import { fileKind, isHistory } from "../../../credentials/file-names";
import { mayKeepSecrets } from "../../../credentials/git-view";
import type { SecretMatcher } from "../../../policy/matcher/matcher";
import { entryAt, realPathOf, stampOf } from "../../../system/files";
import type { Recorder } from "../../events";
import { filesChangedSince, searchRepository } from "./find-files";
import type { Journal } from "./journal";
import { MASK_START, maskOf, namesOf } from "./labels";
import { type MaskedValue, matcherOf, occurrencesIn, restoreText } from "./restore";
import { saveValues } from "./saved-values";
import { shownPath } from "./stored-secrets";
import { openText, type TextFile } from "./text-file";

export interface RestorerContext {
  readonly host: Host;
  readonly recorder: Recorder;
  /** Where a value is saved once no file holds it. */
  readonly savedFolder: string;
  /** A value that this launch knows, though it has not masked it. A resumed conversation can still have its mask. */
  readonly otherValue?: (tag: string) => MaskedValue | undefined;
  /** The secrets that a credential file has held in this launch, masked or not. */
  readonly valuesOf?: (path: string) => readonly MaskedValue[];
  /** When a confined agent started that must not get these values. A file that changed after that keeps its masks. */
  readonly untrustedSince?: number | undefined;
}

export class Restorer {
  /** The journal has changed since this was last set to false. */
  hasUnsavedChanges = false;
  #matcher: SecretMatcher<MaskedValue> | undefined;
  readonly #stamps = new Map<string, string>();
  readonly #done = new Set<string>();
  /** By path. The latest look at a file replaces the earlier ones. */
  readonly #problems = new Map<string, string>();

  constructor(
    readonly journal: Journal,
    readonly context: RestorerContext,
  ) {}

  get hasValues(): boolean {
    return Object.keys(this.journal.values).length > 0;
  }

  addValue(value: MaskedValue): void {
    if (this.journal.values[value.tag]) return;
    this.journal.values[value.tag] = value;
    this.#matcher = undefined;
    this.hasUnsavedChanges = true;
  }

  /** Notes how these files write the values. A value that has left a file is still remembered for it. */
  noteFiles(paths: readonly string[]): void {
    for (const path of this.hasValues ? new Set(paths) : []) {
      const found = this.#occurrencesIn(path);
      if (Object.keys(found).length === 0) continue;
      this.journal.files[path] = { ...this.journal.files[path], ...found };
      this.hasUnsavedChanges = true;
    }
  }

  #occurrencesIn(path: string): ReturnType<typeof occurrencesIn> {
    this.#matcher ??= matcherOf(Object.values(this.journal.values));
    return occurrencesIn(openText(path)?.text ?? "", this.#matcher);
  }

  /** Looks at these files and at those that have held a value. Gives the ones that it changed. */
  async restore(paths: readonly string[]): Promise<string[]> {
    const { project } = this.journal;
    const masked = new Map<string, TextFile>();
    for (const path of new Set([...Object.keys(this.journal.files), ...paths])) {
      const stamp = stampOf(entryAt(path));
      if (this.#stamps.get(path) === stamp) continue;
      this.#stamps.set(path, stamp);
      this.#problems.delete(path);
      // A link or a swapped folder would lead the write to a file that the agent could not change itself.
      const file = realPathOf(path) === path ? openText(path) : undefined;
      if (file?.text.includes(MASK_START)) masked.set(path, file);
    }
    const { host } = this.context;
    const candidates = [...masked.keys()].filter((path) => !isHistory(basename(path)));
    const inProject = candidates.filter((path) => isWithin(host, project, path));
    const outside = candidates.filter(
      (path) => !inProject.includes(path) && fileKind(path) && !this.journal.isConfined,
    );
    const fit = new Set([...outside, ...(inProject.length > 0 ? await mayKeepSecrets(host, project, inProject) : [])]);
    for (const path of this.journal.isConfined ? [] : masked.keys()) this.#noteOverwritten(path);
    const restored = [...masked].filter(([path, file]) => this.#restoreFile(path, file, fit.has(path)));
    this.noteFiles(restored.map(([path]) => path));
    return restored.map(([path]) => path);
  }

  /** An agent that rewrites a file from an old reading of it drops the secrets that were added or rotated since. */
  #noteOverwritten(path: string): void {
    for (const value of this.context.valuesOf?.(path) ?? []) {
      this.addValue(value);
      this.journal.files[path] ??= {};
      this.journal.files[path][value.tag] ??= [];
    }
  }

  #valueOf(tag: string): MaskedValue | undefined {
    // A confined agent gets back only what it has sent itself, and so could already read.
    const value = this.journal.values[tag] ?? (this.journal.isConfined ? undefined : this.context.otherValue?.(tag));
    if (value) this.addValue(value);
    return value;
  }

  #restoreFile(path: string, file: TextFile, isFit: boolean): boolean {
    const earlier = this.journal.files[path];
    const isTrusted = file.changedAt < (this.context.untrustedSince ?? Number.POSITIVE_INFINITY);
    const valueHere = (tag: string): MaskedValue | undefined =>
      isTrusted && (isFit || earlier?.[tag]) ? this.#valueOf(tag) : undefined;
    const { text, restored, left } = restoreText(path, file.text, valueHere, earlier ?? {});
    const shown = this.#shown(path);
    // Elsewhere, a mask that stands for nothing is a document's example.
    const isKnown = (tag = ""): boolean => Boolean(this.journal.values[tag] ?? this.context.otherValue?.(tag));
    const masks = [
      ...new Set(left.filter(({ tag }) => earlier || fileKind(path) || isKnown(tag)).map(({ mask }) => mask)),
    ];
    if (masks.length > 0)
      this.#problems.set(path, `${shown} has ${listOf(masks, 3)} in place of a value. Put the value in.`);
    try {
      if (restored.length === 0 || !file.replace(text)) return false;
    } catch (error) {
      const cause = error instanceof UserError ? error.message : `${errorCode(error)}.`;
      this.#problems.set(
        path,
        `${shown} has ${listOf(restored.map(maskOf), 3)}, which could not be restored: ${cause}`,
      );
      return false;
    }
    this.context.recorder.note({ event: "restore", file: path, names: namesOf(restored) });
    this.#done.add(`restored ${listOf(namesOf(restored), 10)} in ${shown}, where the agent had written the mask.`);
    return true;
  }

  #shown(path: string): string {
    return shownPath({ host: this.context.host, project: this.journal.project }, path);
  }

  /** The values that a file held, and that none of these files and no file of the repository holds now. */
  async #vanished(paths: readonly string[]): Promise<MaskedValue[]> {
    const { files, values, project } = this.journal;
    const missing = new Set(Object.values(files).flatMap(Object.keys));
    const strikeOut = (candidates: readonly string[]): MaskedValue[] => {
      for (const path of candidates)
        if (missing.size > 0) for (const tag of Object.keys(this.#occurrencesIn(path))) missing.delete(tag);
      return [...missing].flatMap((tag) => values[tag] ?? []);
    };
    const texts = strikeOut([...Object.keys(files), ...paths]).map(({ text }) => text);
    const gone = strikeOut((await searchRepository(this.context.host, project, texts)).files);
    return gone.filter(({ text }) => !gone.some((other) => other.text !== text && other.text.includes(text)));
  }

  #save(values: readonly MaskedValue[]): string {
    const path = saveValues(this.context.savedFolder, values);
    const names = listOf(namesOf(values), 10);
    return `no file holds ${names} any more, so envgate saved it in ${this.#shown(path)}. Delete that file if you do not need it.`;
  }

  /** The last restore, once the agent has ended. Gives what to tell the user. It throws if a value cannot be saved. */
  async finish(paths: readonly string[]): Promise<string[]> {
    const { project, startedAt } = this.journal;
    const candidates = [...paths, ...(this.hasValues ? filesChangedSince(project, startedAt) : [])];
    // A file that has not changed may be ignored by now, or a write that failed may work.
    this.#stamps.clear();
    await this.restore(candidates);
    const vanished = await this.#vanished(candidates);
    const warnings = [...this.#problems.values(), ...(vanished.length > 0 ? [this.#save(vanished)] : [])];
    return [...this.#done, ...warnings.map((warning) => `warning: ${warning}`)];
  }
}
