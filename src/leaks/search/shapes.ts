// Finds the vendors' tokens and the private keys that envgate knows only by their shape.

import { strictJson, valueAt } from "../../base/data";
import type { Finding } from "../../credentials/content/field";
import { findPemKeys } from "../../credentials/content/private-keys";
import { findVendorTokens } from "../../credentials/content/shapes";
import { SHORTEST_TOKEN } from "../../policy/detect/tokens";
import { changeRate } from "../../policy/detect/value-shape";
import type { Target } from "../targets/target";

export const MOST_SHAPES = 10_000;
export const KEY_MARK = "PRIVATE KEY";

/** How a secret starts once it is scrubbed. Letters alone are valid in JSON, a shell's word, a URL and base64. */
export const FILLER = "REDACTED";

/** Between two lines of one key there is at most a line's number, or a log's prefix. */
const LONGEST_PREFIX = 100;
const LONG_RUN = 200;
const SHORTEST_BEFORE = 8;

interface Shape {
  readonly shape: string;
  readonly start: number;
  /** The last one tells it from other secrets. */
  readonly texts: readonly string[];
}

/** Encrypted reasoning and images are long runs of base64, in which every prefix occurs by chance. */
function isInsideRun(text: string, { start }: Finding): boolean {
  const before = /[\w+/-]*$/.exec(text.slice(Math.max(0, start - LONG_RUN), start))?.[0] ?? "";
  const after = /^[\w+/-]*/.exec(text.slice(start, start + LONG_RUN))?.[0] ?? "";
  // A long token can follow an escape or a diff's sign, which are no run.
  const isJoined = before.length >= SHORTEST_BEFORE && /[_+/-]$/.test(before);
  return isJoined && before.length + after.length >= LONG_RUN && changeRate(before + after) >= 0.3;
}

function hasExpired({ shape, value }: Finding): boolean {
  if (shape !== "jwt") return false;
  const expiry = valueAt(strictJson(Buffer.from(value.split(".")[1] ?? "", "base64url").toString()), "exp");
  return typeof expiry === "number" && expiry * 1000 < Date.now();
}

const tokensIn = (text: string, offsets: readonly number[]): Shape[] =>
  findVendorTokens(text, offsets, "text")
    .filter((token) => !isInsideRun(text, token) && !hasExpired(token))
    .map(({ shape = "aws-secret-key", value, start }) => ({ shape, start, texts: [value] }));

function keysIn(text: string): Shape[] {
  const keys: { start: number; end: number; lines: string[] }[] = [];
  for (const { value, start, end } of findPemKeys(text).sort((a, b) => a.start - b.start)) {
    const runs = value.replace(/\\+[nr]/g, "\n").match(/[A-Za-z\d+/]{20}[A-Za-z\d+/]*/g) ?? [];
    const lines = runs.filter((run) => !run.includes(FILLER));
    const last = keys.at(-1);
    const isNextLine = last && start - last.end <= LONGEST_PREFIX && !text.slice(last.end, start + 5).includes("-----");
    if (isNextLine) Object.assign(last, { end, lines: [...last.lines, ...lines] });
    else keys.push({ start, end, lines });
  }
  return keys.flatMap(({ start, lines }) => (lines.length > 0 ? { shape: "private-key", start, texts: lines } : []));
}

const ENDS_WORD = Uint8Array.from({ length: 256 }, (_, byte) =>
  Number(/[\s"'`\\,;()<>{}[\]]/.test(String.fromCharCode(byte))),
);

/** Most marks are in ordinary words, as `pat` is in `path`, and this rules those out without making a text. */
function isInLongWord(bytes: Buffer, at: number): boolean {
  let [start, end] = [at, at];
  while (end - at < SHORTEST_TOKEN && ENDS_WORD[bytes[end] as number] === 0) end++;
  while (end - start < SHORTEST_TOKEN && ENDS_WORD[bytes[start - 1] as number] === 0) start--;
  return end - start >= SHORTEST_TOKEN;
}

/** Enough for a key of 8,192 bits with a prefix on each line, and for the longest tokens. */
const REACH = 2 ** 13;

/** The stretches of `bytes` within reach of these offsets, each with its own offsets. Only these are made into text. */
function stretchesAround(bytes: Buffer, offsets: readonly number[]): { from: number; to: number; inside: number[] }[] {
  const stretches: ReturnType<typeof stretchesAround> = [];
  for (const at of offsets) {
    const last = stretches.at(-1);
    const stretch = last && at - REACH <= last.to ? last : { from: Math.max(0, at - REACH), to: 0, inside: [] };
    if (stretch !== last) stretches.push(stretch);
    stretch.to = Math.min(bytes.length, at + REACH);
    stretch.inside.push(at - stretch.from);
  }
  return stretches;
}

/** A slice of a chunk would keep the whole chunk in memory. */
const copyOf = (text: string): string => Buffer.from(text, "latin1").toString("latin1");

export class ShapeSearch {
  /** There were more than `MOST_SHAPES`. */
  isCutShort = false;
  /** Undefined stands for a secret that `isKnown`. */
  readonly #byText = new Map<string, Target | undefined>();

  constructor(private readonly isKnown: (text: string) => boolean) {}

  #targetOf({ shape, texts }: Shape): Target | undefined {
    const key = texts.at(-1) ?? "";
    if (this.#byText.has(key)) return this.#byText.get(key);
    this.isCutShort ||= this.#byText.size >= MOST_SHAPES;
    if (this.isCutShort) return undefined;
    const target = { variables: [], files: [], words: [], texts: texts.map(copyOf), shape };
    this.#byText.set(copyOf(key), texts.some(this.isKnown) ? undefined : target);
    return this.#byText.get(key);
  }

  /** `tokens` are the offsets of the tokens' marks, and `keys` those of `KEY_MARK`. */
  search(bytes: Buffer, tokens: number[], keys: number[], found: (target: Target, offset: number) => void): void {
    const searchAround = (offsets: number[], shapesIn: (text: string, offsets: number[]) => Shape[]): void => {
      for (const { from, to, inside } of stretchesAround(bytes, offsets))
        for (const shape of shapesIn(bytes.toString("latin1", from, to), inside)) {
          const target = this.#targetOf(shape);
          if (target) found(target, from + shape.start);
        }
    };
    searchAround(
      tokens.filter((at) => isInLongWord(bytes, at)),
      tokensIn,
    );
    searchAround(keys, keysIn);
  }
}
