// One pending change, and how to tell whether the user has changed the real file since.
import { readlinkSync } from "node:fs";
import { entryAt, MIB, stampOf, tryReadBytes } from "../../../system/files";
import { sha256 } from "../../../system/hash";
import { pathBytes, pathFromBytes } from "../../../system/path-bytes";

/** What was at a real path. */
export interface RealState {
  /** `unknown` matches nothing: the user changed the file while the agent had its own version. */
  readonly kind: "missing" | "file" | "link" | "folder" | "unknown";
  readonly stamp?: string;
  /** Of a small file's bytes or a link's text, so that saving the same content again is no change. */
  readonly digest?: string | undefined;
}

export interface Change {
  /** Absolute, with no link among its folders. */
  readonly path: string;
  /** A `folder` is only made, with its mode. A `deletion` removes a folder only once it is empty. */
  readonly kind: "file" | "link" | "folder" | "deletion";
  readonly mode?: number | undefined;
  /** What a link says. */
  readonly target?: string | undefined;
  /** The real file when the agent changed it. */
  readonly real: RealState;
  readonly canRun: boolean;
  /** The real file holds something that the agent was not shown, so it is never replaced whole or deleted. */
  readonly isUnseen?: boolean | undefined;
}

export interface PendingChange extends Change {
  /** Differs for each version of a path. */
  readonly id: string;
  readonly size: number;
  /** Of a file that `keep` can show. Later launches get a hard link to it, through which they can write. */
  readonly digest?: string | undefined;
  /** The copy that the agent started from is stored too, so only its edits are merged into the real file. */
  readonly hasBase?: boolean | undefined;
}

export const LARGEST_SHOWN = 4 * MIB;

export const REWRITTEN = "a running launch has changed it, so look again once that has ended";

export const isRewritten = ({ digest }: PendingChange, content: Buffer | undefined): boolean =>
  digest !== undefined && (content === undefined || sha256(content) !== digest);

export const linkTextAt = (path: string): string => pathFromBytes(readlinkSync(pathBytes(path), "buffer"));

function digestAt(path: string, kind: RealState["kind"]): string | undefined {
  const content = kind === "link" ? linkTextAt(path) : tryReadBytes(path, MIB);
  return content === undefined ? undefined : sha256(content);
}

export function realStateOf(path: string, { withDigest = true } = {}): RealState {
  const entry = entryAt(path);
  if (!entry) return { kind: "missing" };
  if (entry.isDirectory()) return { kind: "folder" };
  const kind = entry.isSymbolicLink() ? "link" : "file";
  return { kind, stamp: stampOf(entry), digest: withDigest ? digestAt(path, kind) : undefined };
}

export function isRealUnchanged({ path, real }: Change): boolean {
  const now = realStateOf(path, { withDigest: false });
  // A launch makes an empty file where it must mount on a missing one.
  if (real.kind === "missing" && now.kind === "file" && entryAt(path)?.size === 0) return true;
  if (now.kind !== real.kind) return false;
  return now.stamp === real.stamp || (real.digest !== undefined && real.digest === digestAt(path, now.kind));
}
