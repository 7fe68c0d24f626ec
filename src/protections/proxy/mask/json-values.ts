// Finds the values of a JSON document and what they belong to, without building the document. A parsed document takes
// many times its size in memory, and writing it out again would change its numbers, escapes and order.
import { UnreadableBody } from "./body";

export const MOST_VALUES = 1_000_000;

const [QUOTE, BACKSLASH, COLON, COMMA] = [0x22, 0x5c, 0x3a, 0x2c];
const [OPEN_OBJECT, CLOSE_OBJECT, OPEN_ARRAY, CLOSE_ARRAY] = [0x7b, 0x7d, 0x5b, 0x5d];
const LONGEST_NAME = 40;

/** The members that say what an object is. */
const TELLING_MEMBERS = new Set(["type", "role", "signature"]);

/** An object or an array. */
export interface Container {
  readonly parent: Container | undefined;
  /** The member that it is the value of. An array's items have the array's. */
  readonly name: string;
  readonly start: number;
  end: number;
  /** It is within a tool's arguments or results, where any name can occur. */
  readonly isToolData: boolean;
  type?: string;
  role?: string;
  signature?: string;
}

/** A string with its quotes, a member's name, or a number. */
export interface Value {
  readonly parent: Container | undefined;
  /** Undefined if the value is itself a member's name. */
  readonly name: string | undefined;
  readonly start: number;
  readonly end: number;
}

export const invalidJson = (): UnreadableBody => new UnreadableBody(400, "its body is not valid JSON");

function isEscaped(json: Buffer, at: number): boolean {
  let before = at;
  while (json[before - 1] === BACKSLASH) before--;
  return (at - before) % 2 === 1;
}

function endOfString(json: Buffer, start: number): number {
  let at = json.indexOf(QUOTE, start + 1);
  while (at >= 0 && isEscaped(json, at)) at = json.indexOf(QUOTE, at + 1);
  if (at < 0) throw invalidJson();
  return at + 1;
}

const isSpace = (byte: number | undefined): boolean => byte === 0x20 || byte === 0x0a || byte === 0x0d || byte === 0x09;

function endOfLiteral(json: Buffer, start: number): number {
  const text = json.toString("latin1", start, start + 400);
  const literal = /^(true|false|null|-?\d[\d.eE+-]*)(?![\w.+-])/.exec(text)?.[0];
  if (!literal) throw invalidJson();
  return start + literal.length;
}

/** Anthropic's `input` is an object with a tool's arguments. OpenAI's is an array with the whole conversation. */
const holdsToolData = (name: string, opener: number, parentOpener: number | undefined): boolean =>
  name === "functionCall" ||
  name === "functionResponse" ||
  (name === "input" && opener === OPEN_OBJECT && parentOpener === OPEN_OBJECT);

/** In order. Every byte of the document that is not in a value is punctuation or white space. */
export function valuesIn(json: Buffer): Value[] {
  const values: Value[] = [];
  const shortText = (start: number, end: number): string =>
    json.toString("latin1", start + 1, Math.min(end - 1, start + LONGEST_NAME));
  let parent: Container | undefined;
  let name = "";
  let count = 0;
  for (let at = 0, end = 1; at < json.length; at = end++) {
    const byte = json[at] as number;
    if (isSpace(byte) || byte === COLON || byte === COMMA) continue;
    if (byte === CLOSE_OBJECT || byte === CLOSE_ARRAY) {
      if (!parent) throw invalidJson();
      parent.end = end;
      ({ name, parent } = parent);
      continue;
    }
    if (++count > MOST_VALUES) throw new UnreadableBody(413, `it has over ${MOST_VALUES} JSON values`);
    if (byte === OPEN_OBJECT || byte === OPEN_ARRAY) {
      const isToolData: boolean = parent?.isToolData || holdsToolData(name, byte, parent && json[parent.start]);
      parent = { parent, name, start: at, end, isToolData };
      continue;
    }
    end = byte === QUOTE ? endOfString(json, at) : endOfLiteral(json, at);
    let next = end;
    while (isSpace(json[next])) next++;
    const isName = json[next] === COLON;
    if (isName) name = shortText(at, end);
    else if (parent && !parent.isToolData && TELLING_MEMBERS.has(name)) Reflect.set(parent, name, shortText(at, end));
    values.push({ parent, name: isName ? undefined : name, start: at, end });
  }
  if (parent) throw invalidJson();
  return values;
}

/** A number is given as it is written. */
export function textOf(json: Buffer, { start, end }: Value): string {
  const written = json.toString("utf8", start, end);
  try {
    return json[start] === QUOTE ? JSON.parse(written) : written;
  } catch {
    throw invalidJson();
  }
}
