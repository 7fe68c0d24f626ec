// Masks a request's JSON in place. Writing the parsed value out again would also change numbers, escapes and order.
import { isTable } from "../../../base/data";
import { type Match, replaceMatches, type SecretMatcher } from "../../../policy/matcher/matcher";
import { UnreadableBody } from "./body";
import { matchesIn, type Span, stringsIn } from "./json-search";
import { maskOf } from "./registry";

/** The vendor signed or encrypted these, and rejects them if they are changed. They hold only what the model wrote. */
const SIGNED_MEMBERS = ["encrypted_content", "encrypted_index", "thoughtSignature", "thought_signature"];
const SIGNED_BY_TYPE = new Map<unknown, string[]>([
  ["thinking", ["thinking", "signature"]],
  ["redacted_thinking", ["data"]],
]);
const CAN_BE_SIGNED = new Set([...SIGNED_MEMBERS, ...[...SIGNED_BY_TYPE.values()].flat()]);

/** A tool's arguments and results, in which any name can occur. */
const isToolData = (name: string, value: unknown): boolean =>
  name === "functionCall" || name === "functionResponse" || (name === "input" && isTable(value));

/** Each signed text, after the name of its member and a colon. */
function signedTexts(document: unknown): Set<string> {
  const signed = new Set<string>();
  const queue = [document];
  for (const item of queue) {
    if (typeof item !== "object" || item === null) continue;
    const isUnsignedThought = "thinking" in item && !Reflect.get(item, "signature");
    const byType = isUnsignedThought ? undefined : SIGNED_BY_TYPE.get(Reflect.get(item, "type"));
    for (const [name, value] of Object.entries(item)) {
      const isSigned = typeof value === "string" && (SIGNED_MEMBERS.includes(name) || byType?.includes(name));
      if (isSigned) signed.add(`${name}:${value}`);
      else if (typeof value === "object" && !isToolData(name, value)) queue.push(value);
    }
  }
  return signed;
}

/** Latin-1 is quicker to decode than UTF-8, and is valid JSON in the same cases. */
function requireJson(json: Buffer): void {
  try {
    JSON.parse(json.toString("latin1"));
  } catch {
    throw new UnreadableBody(400, "its body is not valid JSON");
  }
}

/** An attachment must stay valid base64, so it is masked inside. */
const ATTACHMENT = /^(data:[^,]{0,100};base64,)?([A-Za-z\d+/]+={0,2})$/;

class TextMasker {
  readonly labels = new Set<string>();

  constructor(readonly matcher: SecretMatcher<string>) {}

  readonly #mask = (label: string): string => {
    this.labels.add(label);
    return maskOf(label);
  };

  text(text: string): string {
    return this.matcher.replace(text, this.#mask);
  }

  member(name: string, text: string): string {
    const [, prefix = "", base64] = (name === "data" || text.startsWith("data:") ? ATTACHMENT.exec(text) : null) ?? [];
    const bytes = Buffer.from(base64 ?? "", "base64");
    const matches = this.matcher.find(bytes);
    return matches.length > 0
      ? prefix + replaceMatches(bytes, matches, this.#mask).toString("base64")
      : this.text(text);
  }

  /** What lies between two strings can hold a secret only as a number. */
  numbers(text: string): string {
    return text.replace(/-?\d[\d.e+-]*/gi, (number) => {
      const masked = this.text(number);
      return masked === number ? number : JSON.stringify(masked);
    });
  }
}

export interface MaskedBody {
  readonly body: Buffer;
  readonly labels: ReadonlySet<string>;
}

/** Undefined if nothing had to be masked. */
export function maskRequest(json: Buffer, matcher: SecretMatcher<string>): MaskedBody | undefined {
  if (json.length === 0) return undefined;
  requireJson(json);
  // The matcher sees through JSON's escapes, so one search tells which strings need a closer look.
  const matches = matchesIn(json, matcher);
  if (matches.length === 0) return undefined;

  let signed: Set<string> | undefined;
  const isSigned = (name: string, text: string): boolean => {
    if (!CAN_BE_SIGNED.has(name)) return false;
    signed ??= signedTexts(JSON.parse(json.toString()));
    return signed.has(`${name}:${text}`);
  };
  const masker = new TextMasker(matcher);
  const edits: Match<string>[] = [];
  let next = 0;
  const hasMatch = ({ start, end }: Span): boolean => {
    while ((matches[next]?.end ?? Number.POSITIVE_INFINITY) <= start) next++;
    return (matches[next]?.start ?? end) < end;
  };
  const textAt = ({ start, end }: Span): string => json.toString("utf8", start, end);
  const maskBetween = (span: Span): void => {
    if (hasMatch(span)) edits.push({ ...span, owner: masker.numbers(textAt(span)) });
  };

  let previous: Span = { start: 0, end: 0 };
  for (const span of stringsIn(json)) {
    const between = { start: previous.end, end: span.start };
    maskBetween(between);
    if (hasMatch(span)) {
      const name: string = textAt(between).trim() === ":" ? JSON.parse(textAt(previous)) : "";
      const text: string = JSON.parse(textAt(span));
      const masked = isSigned(name, text) ? text : masker.member(name, text);
      if (masked !== text) edits.push({ ...span, owner: JSON.stringify(masked) });
    }
    previous = span;
    if (next === matches.length) break;
  }
  maskBetween({ start: previous.end, end: json.length });
  return masker.labels.size === 0 ? undefined : { body: replaceMatches(json, edits, String), labels: masker.labels };
}
