// The project's files among the pending changes.
import { pathBytes, pathFromBytes } from "../../../system/path-bytes";
import { type PendingChange, realStateOf } from "../pending/change";
import type { PendingStore } from "../pending/store";
import { bytesOf, type FileState, stateWith } from "./file-state";

export interface Version {
  readonly path: string;
  /** Undefined for a deletion. */
  readonly state: FileState | undefined;
  /** What the edits started from, so that `keep` merges them into the real file. */
  readonly base?: FileState | undefined;
}

/** It throws if the version is not stored, so that the caller keeps its own. */
export function savePending(
  store: PendingStore,
  { path, state, base }: Version,
  real = realStateOf(path),
): PendingChange {
  if (state && state.content === undefined) throw Object.assign(new Error(), { code: "it is no file of up to 8 MiB" });
  const change = { path, real, canRun: true };
  const content = bytesOf(state);
  const file = { mode: state?.mode, content, base: base && !base.isLink ? bytesOf(base) : undefined };
  const [saved] = store.add([
    !state
      ? { ...change, kind: "deletion" }
      : state.isLink
        ? { ...change, kind: "link", target: pathFromBytes(content) }
        : { ...change, kind: "file", ...file },
  ]);
  if (!saved) throw Object.assign(new Error(), { code: "too much is pending" });
  return saved;
}

export function readPending(store: PendingStore, change: PendingChange): Version {
  const { path, kind, mode = 0o644, target = "" } = change;
  const stateFrom = (bytes: Buffer | undefined): FileState | undefined =>
    bytes && stateWith({ mode, isLink: kind === "link" }, bytes.toString("latin1"));
  const content = kind === "link" ? Buffer.from(pathBytes(target)) : kind === "file" ? store.read(change) : undefined;
  return { path, state: stateFrom(content), base: stateFrom(store.readBase(change)) };
}
