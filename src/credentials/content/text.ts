// The secrets in a text that has no file name: a tool's result, a prompt or an attachment.
import { isObjectId, isPath } from "../../policy/detect/value-shape";
import { type Finding, found } from "./field";
import { findSecrets } from "./find";
import { lineFrom } from "./lines";
import { decodedText, isHarmless, looksRandom, printableName, roleOf } from "./plausible";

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

/** Commits, digests and UUIDs, then base64 of pictures, PDFs and archives, then Rails' encrypted files. */
const NO_TOKEN =
  /^[\da-f-]{1,40}$|^([\da-f]{8}){7,8}$|^([\da-f]{32}){3,4}$|^(iVBOR|\/9j\/|R0lGO|JVBER|UEsDB|H4sI)|--.+--/i;
const LONGEST_TOKEN = 8192;

/** A text that is one token and nothing else, as `gh auth token` and `op read` print. */
function loneToken(text: string): Finding[] {
  if (text.length > LONGEST_TOKEN) return [];
  const { content, start, next } = lineFrom(text, /^\s*\n/.exec(text)?.[0].length ?? 0);
  // What looks like a diff's sign may be the token's own first character.
  const word = (start === 1 ? text.charAt(0) + content : content).trim().replace(/^"(.*)"$/, "$1");
  if (text.slice(next).trim() !== "" || !/^[\w+/.~!@#$%^&*:|?-]+=*$/.test(word)) return [];
  if (NO_TOKEN.test(word) || isHarmless(word) || isPath(word) || isObjectId(word)) return [];
  const isChosen = /^(?=.*[a-z])(?=.*[A-Z])(?=.*\d)(?=.*([!#$%^&*]|\d[_@?]$))[^/.:]{10,64}$/;
  if (isChosen.test(word) || isChosen.test(decodedText(word) ?? "")) return [found(word, text.indexOf(word))];
  // Files, hosts, pods and branches are named in one letter case, and in pieces.
  const isName = /\.[a-z]{1,5}$|[a-z]{4}\/|\/[a-z]{4,}[/.-]/.test(word) && !/^[A-Za-z\d+/]{40,}=*$/.test(word);
  const isUnbroken = (/[a-z]/.test(word) && /[A-Z]/.test(word)) || /^[A-Za-z\d]{32,}$/.test(word);
  const isToken = isUnbroken && !isName && looksRandom(word) && !/\s./.test(decodedText(word) ?? "");
  return isToken ? [found(word, text.indexOf(word))] : [];
}

// biome-ignore lint/suspicious/noControlCharactersInRegex: colour codes start with the escape character
const COLOUR = /\x1b\[[\d;]{0,40}[mK]/g;

function findInPlain(text: string): Finding[] {
  const findings = findSecrets(text, "text");
  return findings.length > 0 ? findings : loneToken(text);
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
