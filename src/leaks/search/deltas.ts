// A model's reply is streamed a few characters at a time, so a recording of it holds a secret only in pieces.

import { strictJson } from "../../base/data";
import type { StreamSearch } from "../../policy/matcher/stream-search";
import type { Needle, Searcher } from "./searcher";

type Found = (needle: Needle, line: number) => void;

interface Piece {
  readonly text: string;
  readonly line: number;
}

/** Anthropic's and OpenAI's events have the first word, and Gemini's the second. */
const MARKS = ["delta", "candidates"];
/** A mark ends a key, whose quote is escaped where a log holds the event as a string. */
export const DELTA_MARKS = MARKS.flatMap((mark) => [`${mark}"`, `${mark}\\"`, `${mark}\\\\`]);
const TEXT_FIELD = /^(delta|text|partial_json|thinking|content|arguments|reasoning(_content)?|refusal|stringValue)$/;
/** These tell apart the parts of a reply that are streamed at the same time. */
const PART_FIELDS = ["index", "output_index", "item_id", "parent_tool_use_id"];
const MOST_PARTS = 64;
const DEEPEST_JSON = 12;
/** Escapes make a secret longer. */
const MOST_STRETCH = 6;

/** The event in a line, after any prefix such as `data:` or a time. */
const eventIn = (line: string): unknown => strictJson(line.slice(line.search(/\{\s*"/), line.lastIndexOf("}") + 1));

/** The last pieces, with `length` characters in all. */
function lastOf(pieces: readonly Piece[], length: number): Piece[] {
  const kept: Piece[] = [];
  for (let index = pieces.length - 1, left = length; index >= 0 && left > 0; index--) {
    const { text, line } = pieces[index] as Piece;
    kept.push({ text: text.slice(-left), line });
    left -= text.length;
  }
  return kept.reverse();
}

/** Joins the streamed pieces in one file, and searches the result. */
export class DeltaSearch {
  readonly #parts = new Map<string, Piece[]>();
  readonly #changed = new Set<string>();
  readonly #stream: StreamSearch<Needle>;

  constructor(private readonly searcher: Searcher) {
    this.#stream = searcher.newStream();
  }

  startStream(): void {
    this.#parts.clear();
  }

  /** `marks` are the offsets of `DELTA_MARKS` in `lines`, and `lineAt` gives the line of an offset. */
  search(lines: Buffer, marks: readonly number[], lineAt: (offset: number) => number, found: Found): void {
    let end = 0;
    for (const at of marks) {
      if (at < end) continue;
      const start = lines.lastIndexOf("\n", at) + 1;
      end = lines.indexOf("\n", at) + 1 || lines.length;
      this.#collectLine(lines.toString("utf8", start, end), lineAt(start), 0);
    }
    for (const part of this.#changed) this.#searchPart(part, found);
    this.#changed.clear();
    for (const part of [...this.#parts.keys()].slice(0, -MOST_PARTS)) this.#parts.delete(part);
  }

  #collectLine(text: string, line: number, depth: number): void {
    if (/"(delta|candidates)\\*"/.test(text)) this.#collect(eventIn(text), "", false, line, depth);
  }

  #collect(value: unknown, path: string, isInDelta: boolean, line: number, depth: number): void {
    if (typeof value !== "object" || value === null || depth > DEEPEST_JSON) return;
    const fields = value as Record<string, unknown>;
    let part = path;
    for (const name of PART_FIELDS) {
      const id = fields[name];
      if (id && typeof id !== "object") part += `#${id}`;
    }
    for (const name in fields) {
      const inner = fields[name];
      // Gemini CLI marks a piece with `"delta": true`.
      const isDelta = isInDelta || MARKS.includes(name) || fields.delta === true;
      const innerPart = Array.isArray(value) ? part : `${part}/${name}`;
      if (typeof inner !== "string") this.#collect(inner, innerPart, isDelta, line, depth + 1);
      else if (isDelta && TEXT_FIELD.test(name)) this.#add(innerPart, { text: inner, line });
      // A log may hold a whole stream, or one event, as a string.
      else if (inner.includes('"')) for (const text of inner.split("\n")) this.#collectLine(text, line, depth + 1);
    }
  }

  #add(part: string, piece: Piece): void {
    if (piece.text === "") return;
    const pieces = this.#parts.get(part) ?? [];
    pieces.push(piece);
    this.#parts.set(part, pieces);
    this.#changed.add(part);
  }

  /** The search ignores the ends of lines, so with one piece a line it tells the piece in which a secret starts. */
  #searchPart(part: string, found: Found): void {
    const pieces = this.#parts.get(part) ?? [];
    const bytes = Buffer.from(pieces.map(({ text }) => text.replaceAll("\n", " ")).join("\n"));
    const report: Found = (needle, piece) => found(needle, pieces[piece - 1]?.line ?? 1);
    this.#stream.startStream();
    for (let done = 0; done < bytes.length; )
      done += this.#stream.searchNext((into) => bytes.copy(into, 0, done), report).length;
    // Set anew, so that the parts that have been idle longest come first.
    this.#parts.delete(part);
    this.#parts.set(part, lastOf(pieces, MOST_STRETCH * this.searcher.longestText));
  }
}
