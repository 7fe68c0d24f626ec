// The secrets in a text that has no file name: a tool's result, a prompt or an attachment.
import type { Finding } from "./field";
import { findSecrets } from "./find";
import { findLoneToken } from "./lone-token";
import { printableName, roleOf } from "./plausible";

import { isOftenPublic } from "./shapes";

/** `start` and `end` are in UTF-16 units, and enclose exactly the text to replace. */
export interface TextSecret {
  start: number;
  end: number;
  /** With the format's escapes undone. */
  value: string;
  /** The key that holds it. It is safe to print. */
  name: string | undefined;
  /** A label for a mask, such as `github-token`, `private-key` or `password`. */
  kind: string;
  evidence: "shape" | "name";
  /** It has a shape that is routinely published, such as a web app's Google key or a JWT. */
  isOftenPublic: boolean;
}

// biome-ignore lint/suspicious/noControlCharactersInRegex: colour codes start with the escape character
const COLOUR = /\x1b\[[\d;]{0,40}[mK]/g;

function findInPlain(text: string): Finding[] {
  const findings = findSecrets(text, "text");
  return findings.length > 0 ? findings : findLoneToken(text);
}

/** Searches the text without its colour codes. One inside a secret, as grep leaves it, is part of the finding. */
function findThroughColour(text: string): Finding[] {
  if (!text.includes("\x1b[")) return findInPlain(text);
  const codes = text.matchAll(COLOUR);
  let code = codes.next().value;
  let removed = 0;
  const original = (offset: number): number => {
    for (; code && code.index <= offset + removed; code = codes.next().value) removed += code[0].length;
    return offset + removed;
  };
  return findInPlain(text.replace(COLOUR, "")).map((finding) => ({
    ...finding,
    start: original(finding.start),
    end: original(finding.end - 1) + 1,
  }));
}

function kindOf(name: string | undefined): string {
  if (name === undefined || roleOf(name) === "password") return "password";
  return /token|key/i.exec(name)?.[0].toLowerCase() ?? "secret";
}

/** In order, and none overlaps another. */
export function secretsInText(text: string): TextSecret[] {
  return findThroughColour(text).map(({ start, end, value, name, shape }) => ({
    start,
    end,
    value,
    name: printableName(name),
    kind: shape ?? kindOf(name),
    evidence: shape ? "shape" : "name",
    isOftenPublic: isOftenPublic(shape),
  }));
}
