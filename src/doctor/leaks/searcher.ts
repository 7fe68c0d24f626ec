import { sep } from "node:path";
import { foldInto, foldValue } from "./fold";
import { NeedleSet } from "./needles";
import type { Target } from "./targets";
import { CHUNK, Window } from "./window";

/** Room for an escape that a chunk ends in the middle of. */
const SLACK = 32;

/** Searches one stream at a time in constant memory: as it is, since folding can eat a value's edge, and folded. */
export class Searcher {
  readonly #plainNeedles: NeedleSet;
  readonly #foldedNeedles: NeedleSet;
  readonly #raw: Window;
  readonly #folded: Window;

  constructor(targets: readonly Target[]) {
    this.#plainNeedles = new NeedleSet(targets.flatMap((target) => target.plain));
    this.#foldedNeedles = new NeedleSet(targets.flatMap((target) => target.folded));
    this.#raw = new Window(this.#plainNeedles.longest);
    this.#folded = new Window(this.#foldedNeedles.longest + SLACK);
  }

  startStream(): void {
    this.#raw.reset();
    this.#folded.reset();
  }

  /** Searches what `read` puts in the buffer, and returns those bytes. A match may be reported more than once. */
  searchNext(read: (into: Buffer) => number, found: (variable: string, line: number) => void): Buffer {
    const [raw, folded] = [this.#raw, this.#folded];
    raw.slide();
    folded.slide();
    const start = raw.length;
    raw.length += read(raw.bytes.subarray(start, start + CHUNK));
    foldInto(folded, raw, start);
    this.#plainNeedles.search(raw.bytes, raw.length, (variable, at) => found(variable, raw.lineAt(at)));
    this.#foldedNeedles.search(folded.bytes, folded.length, (variable, at) => found(variable, folded.lineAt(at)));
    return raw.bytes.subarray(start, raw.length);
  }

  variablesIn(text: string): Set<string> {
    const variables = new Set<string>();
    const bytes = Buffer.from(text);
    const folded = foldValue(Buffer.from(`${text}.`));
    this.#plainNeedles.search(bytes, bytes.length, (variable) => variables.add(variable));
    this.#foldedNeedles.search(folded, folded.length, (variable) => variables.add(variable));
    return variables;
  }

  /** The path without the names that hold a secret, in any spelling. One with a slash in it spans several. */
  maskPath(path: string): string {
    const names = path.split(sep);
    const holdsOne = (from: number, to: number): boolean => this.variablesIn(names.slice(from, to).join(sep)).size > 0;
    const last = names.findIndex((_, index) => holdsOne(0, index + 1));
    if (last < 0) return path;
    const first = names.findLastIndex((_, index) => holdsOne(index, last + 1));
    const rest = last + 1 < names.length ? [this.maskPath(names.slice(last + 1).join(sep))] : [];
    return [...names.slice(0, first), "[secret]", ...rest].join(sep);
  }
}
