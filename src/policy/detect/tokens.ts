// Finds vendors' tokens and private keys by their shape.
import { MARKED_SHAPES, SHAPES } from "./vendors";

export interface Token {
  readonly vendor: string;
  readonly value: string;
  readonly start: number;
  readonly end: number;
}

export const SHORTEST_TOKEN = 15;

/** A pattern is compiled only once a text has its prefix, so a launch with no token compiles none. */
const compiled = new Map<string, RegExp>();

/** `x{9,}` overflows the engine's stack on a run of megabytes, and `x{9}x*` does not. */
const withStars = (source: string): string => source.replace(/(\[[^\]]+\]|\\w)\{(\d+),\}/g, "$1{$2}$1*");

function matchAt(source: string, text: string, at: number): RegExpExecArray | null {
  let pattern = compiled.get(source);
  if (!pattern) {
    pattern = new RegExp(withStars(source), "y");
    compiled.set(source, pattern);
  }
  pattern.lastIndex = at;
  return pattern.exec(text);
}

interface Row {
  readonly vendor: string;
  readonly mark: string;
  /** Undefined if the mark is the token's prefix. */
  readonly before?: string;
  readonly after: string;
}

const ALL_SHAPES = [...SHAPES, ...MARKED_SHAPES];
const ALL_MARKS = ` ${ALL_SHAPES.map((shape) => shape[1]).join(" ")}`;

export const tokenMarks = (): string[] => ALL_MARKS.trim().split(" ");

const rowsByHead = new Map<string, Row[]>();

/** The rows whose mark starts with three characters. They are picked on first use, since a launch needs few or none. */
function rowsFor(head: string): Row[] {
  const known = rowsByHead.get(head);
  if (known) return known;
  if (rowsByHead.size > 10_000) rowsByHead.clear();
  const rows = (ALL_MARKS.includes(` ${head}`) ? ALL_SHAPES : [])
    .filter((shape) => shape[1].includes(head))
    .flatMap(([vendor, marks, first, second]) => {
      const patterns = second === undefined ? { after: first } : { before: first, after: second };
      return marks
        .split(" ")
        .filter((mark) => mark.startsWith(head))
        .map((mark) => ({ vendor, mark, ...patterns }));
    });
  rowsByHead.set(head, rows);
  return rows;
}

/** A word may follow an escape directly, as in `\n` and `%3D`, or a colour code. */
const WORD_START = String.raw`(?<![A-Za-z0-9])|(?<=\\[nrt]|%[0-3][0-9A-F]|\[[\d;]{0,20}[mK])`;

function tokenAt(text: string, at: number, { vendor, mark, before, after }: Row): Token | undefined {
  const head = before === undefined ? matchAt(WORD_START, text, at) : matchAt(`(?<=(${before}))`, text, at);
  const tail = head && matchAt(after, text, at + mark.length);
  if (!head || !tail) return undefined;
  const [start, end] = [at - (head[1]?.length ?? 0), tail.index + tail[0].length];
  return { vendor, value: text.slice(start, end), start, end };
}

/** A word that is long enough for a token, or a mark that lies further in. */
const CANDIDATE = new RegExp(
  `(?:${WORD_START})(?=[A-Za-z0-9][!-~]{${SHORTEST_TOKEN - 1}})|(?=${MARKED_SHAPES.map((shape) => shape[1].replace(/[.+]/g, "\\$&").replaceAll(" ", "|")).join("|")})`,
  "g",
);

/** `matchAll` would copy the pattern for each value, which takes longer than the search. */
function candidatesIn(text: string): number[] {
  const offsets: number[] = [];
  // A match is empty, so it ends where it starts.
  for (CANDIDATE.lastIndex = 0; CANDIDATE.test(text); CANDIDATE.lastIndex++) offsets.push(CANDIDATE.lastIndex);
  return offsets;
}

/** In order, and none overlaps another. A caller that has already searched for `tokenMarks` gives their offsets. */
export function locateTokens(text: string, offsets?: readonly number[]): Token[] {
  if (text.length < SHORTEST_TOKEN) return [];
  const tokens: Token[] = [];
  let readUpTo = 0;
  for (const at of offsets ?? candidatesIn(text))
    for (const row of rowsFor(text.slice(at, at + 3))) {
      const token = at >= readUpTo && text.startsWith(row.mark, at) ? tokenAt(text, at, row) : undefined;
      if (!token || token.start < readUpTo) continue;
      tokens.push(token);
      readUpTo = token.end;
    }
  return tokens;
}

export const findTokens = (text: string): string[] => locateTokens(text).map(({ value }) => value);

export const hasAdminToken = (text: string): boolean => /(?<![A-Za-z\d])sk-(admin-|ant-admin)[\w-]/.test(text);

/** Base64 of a Java keystore, or of a DER key or PKCS #12 bundle: unlike a certificate, those open with a version. */
const BINARY_KEY = /^(MI[IJ][A-Za-z\d+/]{2}[AQgw]IBA|\/u3\+7Q)[A-Za-z\d+/]{40}/;

/** A JSON Web Key is private if it has the member `d`, and symmetric if it has `k`. */
const isSecretJwk = (text: string): boolean => text.includes('"kty"') && /"[dk]"\s?:\s?"[\w-]{16}/.test(text);

export const hasPrivateKey = (text: string): boolean =>
  BINARY_KEY.test(text) ||
  isSecretJwk(text) ||
  /-----BEGIN [A-Z\d ]{0,30}PRIVATE KEY|PuTTY-User-Key-File-\d/.test(text);

export const shapeOfVendor = (vendor: string): string => (vendor === "jwt" ? vendor : `${vendor}-token`);

/** Such as `github-token`, if the secret has a shape that tells what it is. */
export function shapeOfText(secret: string): string | undefined {
  const vendor = locateTokens(secret)[0]?.vendor;
  return hasPrivateKey(secret) ? "private-key" : vendor && shapeOfVendor(vendor);
}
