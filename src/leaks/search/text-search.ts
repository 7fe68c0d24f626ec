import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { markFinder } from "../../credentials/content/marks";
import { tokenMarks } from "../../policy/detect/tokens";
import { ESCAPE } from "../../policy/matcher/log-noise";
import type { StreamSearch } from "../../policy/matcher/stream-search";
import { CHUNK } from "../../policy/matcher/window";
import type { Target } from "../targets/target";
import { DELTA_MARKS, DeltaSearch } from "./deltas";
import type { Needle, Searcher } from "./searcher";
import { KEY_MARK } from "./shapes";
import { countLine, emptyTally, type Tally } from "./tally";
import { isZeros } from "./zeros";

const LONGEST_COLOUR = 64;

/** Where to cut a full buffer so that no time stamp, colour code or event is split. */
function cutOf(bytes: Buffer): number {
  const afterLine = bytes.lastIndexOf("\n") + 1;
  if (afterLine > 0) return afterLine;
  const from = bytes.length - LONGEST_COLOUR;
  const code = Math.max(bytes.indexOf(ESCAPE, from), bytes.indexOf("\\u001", from));
  return code < 0 ? bytes.length : code;
}

/** Searches one unpacked file at a time, in whole lines however its bytes arrive. */
export class TextSearch {
  readonly #buffer = Buffer.allocUnsafe(CHUNK);
  readonly #stream: StreamSearch<Needle>;
  readonly #deltas: DeltaSearch;
  readonly #findMarks = markFinder([{ marks: tokenMarks() }, { marks: [KEY_MARK] }, { marks: DELTA_MARKS }]);
  #length = 0;
  /** Undefined until the file's first bytes have come. */
  #isUtf16: boolean | undefined;
  #tallies = new Map<Target, Tally>();
  readonly #linesInChunk = new Map<Tally, Set<number>>();

  constructor(private readonly searcher: Searcher) {
    this.#stream = searcher.newStream();
    this.#deltas = new DeltaSearch(searcher);
  }

  push(chunk: Buffer): void {
    // The search ignores NUL, and sparse files and decompression bombs hold little else.
    const bytes = isZeros(chunk) ? chunk.subarray(0, 4) : chunk;
    for (let done = 0; done < bytes.length; ) {
      const copied = bytes.copy(this.#buffer, this.#length, done);
      done += copied;
      this.#length += copied;
      if (this.#length === CHUNK) this.#search(cutOf(this.#buffer));
    }
  }

  /** Ends the file, and gives what was found in it. */
  end(): Map<Target, Tally> {
    if (this.#length > 0) this.#search(this.#length);
    const tallies = this.#tallies;
    this.#tallies = new Map();
    this.#isUtf16 = undefined;
    this.#stream.startStream();
    this.#deltas.startStream();
    return tallies;
  }

  #found = ({ target, isWord }: Needle, line: number): void => {
    const tally = this.#tallies.get(target) ?? emptyTally();
    this.#tallies.set(target, tally);
    tally.isOnlyWord &&= isWord;
    this.#linesInChunk.set(tally, (this.#linesInChunk.get(tally) ?? new Set<number>()).add(line));
  };

  /** Shapes and streamed pieces are looked for only where one of their marks is. */
  #searchAtMarks(bytes: Buffer): void {
    this.#isUtf16 ??= getBOMEncoding(bytes)?.startsWith("utf-16") === true;
    // A token is ASCII, so in UTF-16 its every other byte is NUL.
    const [narrow, width] = this.#isUtf16 ? [Buffer.from(bytes.filter((byte) => byte !== 0)), 2] : [bytes, 1];
    const lineAt = (offset: number): number => this.#stream.lineInChunk(offset * width);
    const [tokens = [], keys = [], deltas = []] = this.#findMarks(narrow);
    this.#deltas.search(narrow, deltas, lineAt, this.#found);
    this.searcher.shapes.search(narrow, tokens, keys, (target, at) =>
      this.#found({ target, isWord: false }, lineAt(at)),
    );
  }

  #search(length: number): void {
    const stream = this.#stream;
    const bytes = stream.searchNext((into) => this.#buffer.copy(into, 0, 0, length), this.#found);
    for (const { owner, start } of this.searcher.words.find(bytes))
      this.#found({ target: owner, isWord: true }, stream.lineInChunk(start));
    this.#searchAtMarks(bytes);

    const textOf = (line: number): string => stream.bytesOfLine(line).toString("latin1");
    for (const [tally, lines] of this.#linesInChunk)
      for (const line of [...lines].sort((a, b) => a - b)) countLine(tally, line, textOf);
    this.#linesInChunk.clear();
    this.#buffer.copyWithin(0, length, this.#length);
    this.#length -= length;
  }
}
