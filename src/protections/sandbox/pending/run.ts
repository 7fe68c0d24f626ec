// The record of one guarded run. It lies in the store with the overlays' folders, so that whoever comes next can save
// what the run wrote if envgate and its watchdog were both killed.
import { renameSync, type Stats } from "node:fs";
import { join } from "node:path";
import { parseJson } from "../../../base/data";
import { isMissing, listFolder, MIB, realPathOf, statOf, tryReadText, writeAtomically } from "../../../system/files";
import { isGone, ownName } from "../../../system/lock-owner";
import { randomHex } from "../../../system/random";
import { removeTree } from "../../../system/remove";
import type { AgentPlaces } from "../guard/agent/places";
import type { Rule } from "../view/view";
import type { RealState } from "./change";
import type { PendingStore } from "./store";

/** What envgate put at a path of an upper folder. */
export interface Seed {
  /** See `versionOf`. */
  readonly version: string;
  /** The pending change that it shows. */
  readonly id?: string | undefined;
  /** For a copy: the name under which the run keeps it as it was, without and with the pending edits. */
  readonly copy?: string | undefined;
}

export interface RunRecord {
  readonly version: 1;
  readonly home: string;
  readonly uppers: Readonly<Record<string, string>>;
  readonly rules: readonly Rule[];
  readonly seeds: Readonly<Record<string, Seed>>;
  /** Caches, and envgate's own folders. */
  readonly skipped: readonly string[];
  readonly agent: AgentPlaces | undefined;
  readonly tar: string | undefined;
}

/** Differs once an entry is changed. The time of the last change would not do, since each new hard link moves it. */
export function versionOf(entry: Stats): string {
  if (entry.isCharacterDevice()) return "absent";
  return entry.isDirectory() ? `folder ${entry.mode}` : `${entry.ino} ${entry.size} ${entry.mtimeMs} ${entry.mode}`;
}

export class Run {
  constructor(readonly folder: string) {}

  static inStore = (store: PendingStore): Run[] =>
    listFolder(join(store.folder, "runs")).map((name) => new Run(join(store.folder, "runs", name)));

  static ofThisProcess = (store: PendingStore): Run =>
    new Run(join(store.folder, "runs", `${ownName()}-${randomHex(3)}`));

  get #record(): string {
    return join(this.folder, "run.json");
  }

  /** A folder, or a link to one where the state folder cannot hold an overlay's writes. */
  get overlays(): string {
    return join(this.folder, "overlays");
  }

  get changedAt(): number {
    return statOf(this.folder)?.mtimeMs ?? Date.now();
  }

  get isAbandoned(): boolean {
    return isGone(/([^/]*)-\w+$/.exec(this.folder)?.[1] ?? "", this.changedAt);
  }

  /** Whether the command may have written something that is not in the store yet. */
  get isOpen(): boolean {
    return !isMissing(this.#record);
  }

  /** By the file system's clock, which can lag behind the process's. */
  get startedAt(): number {
    return statOf(this.#record)?.mtimeMs ?? 0;
  }

  copyFile = (name: string, kind: "base" | "shown"): string => join(this.folder, `${name}.${kind}`);

  open(record: RunRecord): void {
    writeAtomically(this.#record, JSON.stringify(record));
  }

  read(): RunRecord | undefined {
    return JSON.parse(tryReadText(this.#record, 256 * MIB) ?? "null") ?? undefined;
  }

  close(): void {
    renameSync(this.#record, join(this.folder, "saved.json"));
  }

  /** What `keep` made of the real files while this ran, by the id of each change. That is not the user's edit. */
  kept(): Record<string, RealState> {
    return parseJson(tryReadText(join(this.folder, "kept.json"))) as Record<string, RealState>;
  }

  noteKept(states: Readonly<Record<string, RealState>>): void {
    writeAtomically(join(this.folder, "kept.json"), JSON.stringify({ ...this.kept(), ...states }));
  }

  remove(): void {
    removeTree(realPathOf(this.overlays) ?? this.overlays);
    removeTree(this.folder);
  }
}
