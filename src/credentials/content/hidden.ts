// No part of a mask, or of what stands for a secret in a copy, is a secret.
import { WITHHELD } from "../../policy/detect/redact";
import { type Finding, found, type Span, startsAt } from "./field";
import { isSecretValue } from "./plausible";
import { ENCODED, ENCODED_LOGIN } from "./stand-ins";

/** A mask may be cut short, as dotenv does at its `#`, or percent-encoded. */
const HIDDEN = new RegExp(
  [
    String.raw`\[envgate:[\w.~/@:-]{0,200}(?:\\?#[a-z\d]{0,8})?\\?\]?`,
    String.raw`%5[Bb]envgate(?::|%3[Aa])[\w.~%-]{1,600}?%5[Dd]`,
    WITHHELD,
    ENCODED,
    ENCODED_LOGIN,
  ].join("|"),
  "g",
);

export const hasHiddenPart = (text: string): boolean => text.search(HIDDEN) >= 0;

/** A mask's own name labels nothing that follows it. */
export const isInMask = (text: string, at: number): boolean => startsAt(/(?<=\[envgate:[\w.~/@:-]{0,200})/y, text, at);

/** A value may list a real secret beside a hidden one. */
const secretsBetween = (text: string, { start, end }: Span, { name }: Finding): Finding[] =>
  [...text.slice(start, Math.max(start, end)).matchAll(/[^\s,;:@"'`\\[\]{}]+/g)]
    .filter(([word]) => !/^\d*\/[a-z]|\.[a-z]{2,8}(\/|$)/.test(word) && isSecretValue("secret", word, "bare", "text"))
    .map(({ 0: word, index }) => found(word, start + index, name));

/** The findings must be in order. */
export function withoutHidden(findings: Finding[], text: string): Finding[] {
  if (findings.length === 0) return findings;
  const hidden = Array.from(text.matchAll(HIDDEN), ({ 0: all, index }) => found(all, index));
  if (hidden.length === 0) return findings;
  let first = 0;
  return findings.flatMap((finding) => {
    while ((hidden[first]?.end ?? Number.POSITIVE_INFINITY) <= finding.start) first++;
    const gaps: Span[] = [];
    let { start } = finding;
    for (let next = first, part = hidden[next]; part && part.start < finding.end; part = hidden[++next]) {
      gaps.push({ start, end: part.start });
      start = part.end;
    }
    if (gaps.length === 0) return [finding];
    return [...gaps, { start, end: finding.end }].flatMap((gap) => secretsBetween(text, gap, finding));
  });
}
