// Finds the vendors' tokens and the private keys that envgate knows only by their shape.
import { strictJson, valueAt } from "../../base/data";
import type { Finding } from "../../credentials/content/field";
import { markFinder } from "../../credentials/content/marks";
import { findPemKeys } from "../../credentials/content/private-keys";
import { findVendorTokens } from "../../credentials/content/shapes";
import { tokenMarks } from "../../policy/detect/tokens";
import { changeRate } from "../../policy/detect/value-shape";
import type { Target } from "../targets/target";

export const MOST_SHAPES = 10_000;

/** How a secret starts once it is scrubbed. Letters alone are valid in JSON, a shell's word, a URL and base64. */
export const FILLER = "REDACTED";

/** Between two lines of one key there is at most a line's number, or a log's prefix. */
const LONGEST_PREFIX = 100;
const RUN_BEFORE = 40;

interface Shape {
  readonly shape: string;
  readonly start: number;
  /** The last one tells it from other secrets. */
  readonly texts: readonly string[];
}

/** Encrypted reasoning and images are long runs of base64, in which every prefix occurs by chance. */
function isInsideRun(text: string, { start }: Finding): boolean {
  const before = text.slice(Math.max(0, start - RUN_BEFORE), start);
  return /^[\w+/-]{40}$/.test(before) && changeRate(before) >= 0.3;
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

/** A slice of a chunk would keep the whole chunk in memory. */
const copyOf = (text: string): string => Buffer.from(text, "latin1").toString("latin1");

export class ShapeSearch {
  /** There were more than `MOST_SHAPES`. */
  isCutShort = false;
  readonly #findMarks = markFinder([{ marks: tokenMarks() }, { marks: ["PRIVATE KEY"] }]);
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

  /** `text` has a character for each byte. */
  search(text: string, found: (target: Target, offset: number) => void): void {
    const [tokens = [], keys = []] = this.#findMarks(text);
    for (const shape of [...tokensIn(text, tokens), ...(keys.length > 0 ? keysIn(text) : [])]) {
      const target = this.#targetOf(shape);
      if (target) found(target, shape.start);
    }
  }
}
