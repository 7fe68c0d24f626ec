// Remembers each file's verdict between launches, by its size and time of change. It holds no content.
import { join } from "node:path";
import { asTable, parseJson, type Table } from "../base/data";
import { stampOf, statOf, tryReadText, writeAtomically } from "../system/files";
import { sha256 } from "../system/hash";
import { judge, LARGEST_OTHER_FILE, type Verdict } from "./file";

const VERDICTS: readonly Verdict[] = ["clean", "mixed", "secret", "unsearchable"];

export interface CachePlace {
  /** envgate's cache folder. */
  readonly cache: string;
  /** envgate's own code. Another build may know more kinds of secret. */
  readonly dist: string;
}

export class Verdicts {
  readonly #file: string;
  readonly #build: number | undefined;
  readonly #stored: Table;
  readonly #used: Record<string, string> = {};
  readonly #hadSecrets = new Set<string>();
  #hasNew = false;
  /** How much was read, since no verdict was remembered. */
  bytesSearched = 0;

  /** `folder` is the home or the project. Each has its own file, so that one project does not evict another. */
  constructor({ cache, dist }: CachePlace, folder: string) {
    this.#build = statOf(join(dist, "index.cjs"))?.ctimeMs;
    this.#file = join(cache, "verdicts", "v1", `${sha256(folder).slice(0, 16)}.json`);
    const stored = parseJson(tryReadText(this.#file));
    this.#stored = stored.build === this.#build ? asTable(stored.files) : {};
    for (const [key, entry] of Object.entries(asTable(stored.files)))
      if (/ (mixed|secret)$/.test(String(entry))) this.#hadSecrets.add(key);
  }

  /** The files in which an earlier search found a secret, whatever has become of them since. */
  get hadSecrets(): ReadonlySet<string> {
    return this.#hadSecrets;
  }

  forget(real: string): void {
    this.#hasNew ||= this.#hadSecrets.has(real);
    this.#hadSecrets.delete(real);
    delete this.#used[real];
  }

  of(real: string, readAs = real, stats = statOf(real)): Verdict {
    if (!stats?.isFile()) return "unsearchable";
    const stamp = stampOf(stats);
    const key = readAs === real ? real : `${readAs}\0${real}`;
    const remembered = this.#used[key] ?? this.#stored[key];
    let verdict = VERDICTS.find((it) => remembered === `${stamp} ${it}`);
    if (!verdict) {
      verdict = judge(real, readAs, stats);
      this.#hasNew = true;
      this.bytesSearched += Math.min(stats.size, LARGEST_OTHER_FILE);
    }
    this.#used[key] = `${stamp} ${verdict}`;
    if (verdict === "mixed" || verdict === "secret") this.#hadSecrets.add(key);
    return verdict;
  }

  save(): void {
    if (!this.#hasNew) return;
    this.#hasNew = false;
    try {
      writeAtomically(this.#file, JSON.stringify({ build: this.#build, files: this.#used }));
    } catch {
      // The next launch only takes longer.
    }
  }
}
