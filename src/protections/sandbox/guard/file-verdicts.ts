// Whether a file holds a secret. The answers are cached by each file's size and time, and hold no content.
import type { Stats } from "node:fs";
import { basename, join } from "node:path";
import { asTable, parseJson, type Table } from "../../../base/data";
import { fileKind, isAllSecret, redactFile, secretsInFile } from "../../../policy/detect/files";
import { MIB, readHead, statOf, tryReadBytes, tryReadText, writeAtomically } from "../../../system/files";
import type { LaunchFacts } from "../../facts";
import { isHistory } from "./known-places";

/** `mixed` holds secrets among other things. `opaque` cannot be searched: it is binary, too large or unreadable. */
export type Verdict = "clean" | "mixed" | "secret" | "opaque";

const VERDICTS: readonly Verdict[] = ["clean", "mixed", "secret", "opaque"];

const LARGEST_SEARCHED = MIB;
const LARGEST_SETTINGS = 16 * MIB;

/** Compiled programs and libraries, images and fonts. */
const HOLDS_NO_TEXT = /^(.ELF|!<arch>|.PNG|GIF8|\xff\xd8\xff|wOF[F2]|OTTO)/s;

/** `name` says what kind of file it is. It differs from `path` for a link. */
function judge(path: string, name: string, stats: Stats): Verdict {
  const kind = fileKind(name);
  if (kind === "secret" || isHistory(basename(name))) return "secret";
  const limit = kind === "settings" ? LARGEST_SETTINGS : LARGEST_SEARCHED;
  if (stats.size > limit && stats.mode & 0o111) return "clean";
  const bytes = tryReadBytes(path, limit);
  if (!bytes || bytes.includes(0)) return HOLDS_NO_TEXT.test(readHead(path, 8).toString("latin1")) ? "clean" : "opaque";
  const text = bytes.toString();
  if (isAllSecret(name, text)) return "secret";
  return secretsInFile(name, text).length > 0 ? "mixed" : "clean";
}

/** The file's text without its secrets, or undefined if that cannot be made. */
export function redactedText(path: string, name: string, keep: readonly string[]): string | undefined {
  const bytes = tryReadBytes(path, LARGEST_SETTINGS);
  return bytes && !bytes.includes(0) ? redactFile(name, bytes.toString(), keep) : undefined;
}

export class FileVerdicts {
  readonly #file: string;
  /** Another build of envgate may know more kinds of secret. */
  readonly #build: number | undefined;
  readonly #cached: Table;
  readonly #used: Record<string, string> = {};
  #hasNew = false;
  /** How much was read, since the cache did not know it. */
  bytesSearched = 0;

  constructor({ places, self }: LaunchFacts) {
    this.#build = statOf(self.dist)?.mtimeMs;
    this.#file = join(places.cache, "guard", "v1", "verdicts.json");
    const stored = parseJson(tryReadText(this.#file));
    this.#cached = stored.build === this.#build ? asTable(stored.files) : {};
  }

  of(path: string, name = path): Verdict {
    const stats = statOf(path);
    if (!stats?.isFile()) return "opaque";
    const stamp = `${stats.ino} ${stats.size} ${stats.ctimeMs}`;
    const key = name === path ? path : `${name}\0${path}`;
    const cached = this.#used[key] ?? this.#cached[key];
    let verdict = VERDICTS.find((it) => cached === `${stamp} ${it}`);
    if (!verdict) {
      verdict = judge(path, name, stats);
      this.#hasNew = true;
      this.bytesSearched += Math.min(stats.size, LARGEST_SEARCHED);
    }
    this.#used[key] = `${stamp} ${verdict}`;
    return verdict;
  }

  save(): void {
    if (this.#hasNew) writeAtomically(this.#file, JSON.stringify({ build: this.#build, files: this.#used }));
  }
}
