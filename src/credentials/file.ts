// One file of the inventory: whether it holds secrets, which they are, and how it reads without them.
import { basename } from "node:path";
import { MIB, readHead, statOf, tryReadBytes } from "../system/files";
import { decodeVerbatim, encodeVerbatim } from "../system/text";
import { type FileSecret, isAllSecret, redactFile, secretsInFile } from "./content";
import { fileKind, nameSuggestsSecret } from "./file-names";

/**
 * `mixed` holds secrets among other things, and `secret` has nothing that is worth showing. `unsearchable` is binary,
 * too large or unreadable, and counts as secret.
 */
export type Verdict = "clean" | "mixed" | "secret" | "unsearchable";

export interface CredentialFile {
  /** Where it was found. Only its last part can be a link. */
  readonly path: string;
  /** It holds no link. */
  readonly real: string;
  /** The path that tells its format. */
  readonly readAs: string;
  readonly verdict: Verdict;
  readonly source: "home" | "project" | "variable";
}

/** The limit for a file whose name suggests a secret. */
export const LARGEST_FILE = 16 * MIB;
export const LARGEST_OTHER_FILE = MIB;

/** How compiled programs and libraries, images and fonts start. */
const HOLDS_NO_TEXT = /^(\x7fELF|!<arch>|\x89PNG|GIF8[79]a|\xff\xd8\xff|wOF[F2]|OTTO\0)/;

/** Compose and Kubernetes give each password a file of its own, named after its service. */
const isMountedSecret = (path: string, text: string): boolean =>
  /[\\/]\.?secrets[\\/][\w-]+(\.txt)?$/.test(path) && /^\S{8,}$/.test(text.trim());

export function judge(real: string, readAs = real, stats = statOf(real)): Verdict {
  if (!stats?.isFile()) return "unsearchable";
  const kind = fileKind(readAs);
  if (kind === "secret") return "secret";
  const isTelling = kind !== undefined || nameSuggestsSecret(basename(readAs));
  const limit = isTelling ? LARGEST_FILE : LARGEST_OTHER_FILE;
  const isProgram = (stats.mode & 0o111) !== 0;
  if (stats.size > limit && isProgram && !isTelling) return "clean";
  const bytes = tryReadBytes(real, limit);
  const text = bytes && decodeVerbatim(bytes);
  if (text === undefined || text.includes("\0"))
    return HOLDS_NO_TEXT.test(readHead(real, 8).toString("latin1")) ? "clean" : "unsearchable";
  if (isAllSecret(readAs, text) || isMountedSecret(readAs, text)) return "secret";
  return secretsInFile(readAs, text).length > 0 ? "mixed" : "clean";
}

export const holdsSecrets = ({ verdict }: CredentialFile): boolean => verdict === "mixed" || verdict === "secret";

type Readable = Pick<CredentialFile, "real" | "readAs">;

export function secretsOf({ real, readAs }: Readable): FileSecret[] {
  const bytes = tryReadBytes(real, LARGEST_FILE);
  return bytes ? secretsInFile(readAs, decodeVerbatim(bytes)) : [];
}

/** The file as it is saved, without its secrets but for the keys in `keep`. Undefined if that cannot be made. */
export function redactedCopy({ real, readAs }: Readable, keep: readonly string[]): Buffer | undefined {
  const bytes = tryReadBytes(real, LARGEST_FILE);
  const redacted = bytes && redactFile(readAs, decodeVerbatim(bytes), keep);
  return bytes && redacted !== undefined ? encodeVerbatim(bytes, redacted) : undefined;
}
