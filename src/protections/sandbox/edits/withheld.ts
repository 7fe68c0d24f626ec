// What each placeholder of a redacted text stands for.
import { redactFile, secretsInFile } from "../../../credentials/content";
import { ENCODED, ENCODED_LOGIN } from "../../../credentials/content/stand-ins";
import { WITHHELD } from "../../../policy/detect/redact";

/** How a file is redacted. */
export interface Redaction {
  /** The path that tells its format. */
  readonly readAs: string;
  /** The keys whose secrets stay. */
  readonly keep: readonly string[];
}

export interface Withheld {
  /** As it is written in the real text. */
  readonly text: string;
  /** Where it is in the real text. */
  readonly start: number;
  /** It is a number, and the quotes round its placeholder are not the file's. */
  readonly isNumber: boolean;
}

const ANY = [ENCODED_LOGIN, ENCODED, WITHHELD].map((text) => text.replace(/[^\w-]/g, "\\$&")).join("|");
export const PLACEHOLDER = new RegExp(ANY, "g");
const WITH_QUOTES = new RegExp(`"(?:${ANY})"|${ANY}`, "g");

export const hasPlaceholder = (text: string): boolean => text.search(PLACEHOLDER) >= 0;

/** The redacted text, and one entry for each placeholder in it. Undefined if the text cannot be redacted. */
export function withhold(
  { readAs, keep }: Redaction,
  real: string,
): { redacted: string; withheld: Withheld[] } | undefined {
  const redacted = redactFile(readAs, real, keep);
  if (redacted === undefined) return undefined;
  const values = secretsInFile(readAs, real).map(({ value }) => value);
  values.sort((a, b) => b.length - a.length);
  const [first = "", ...following] = redacted.split(WITH_QUOTES);
  const withheld: Withheld[] = [];
  let at = first.length;
  for (const [index, placeholder] of (redacted.match(WITH_QUOTES) ?? []).entries()) {
    const next = following[index] ?? "";
    const quotes = placeholder.startsWith('"') && real[at] === '"' ? 1 : 0;
    const start = at + quotes;
    // The text that follows a secret can also occur inside it.
    const known = values.find((value) => real.startsWith(value, start))?.length ?? 1;
    const after = '"'.repeat(quotes) + next;
    const end = index === following.length - 1 ? real.length - after.length : real.indexOf(after, start + known);
    if (end < start || !real.startsWith(after, end)) return undefined;
    withheld.push({ text: real.slice(start, end), start, isNumber: placeholder.startsWith('"') && quotes === 0 });
    at = end + after.length;
  }
  return real.startsWith(first) ? { redacted, withheld } : undefined;
}
