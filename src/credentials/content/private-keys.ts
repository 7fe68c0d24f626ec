// Private keys in PEM, OpenSSH, PGP, PuTTY, OpenVPN and JWK form.
import { type Finding, found, shifted, unescaped } from "./field";
import { headOf } from "./lines";

const SHAPE = "private-key";
const KEY_BLOCK =
  /-----BEGIN [A-Z\d ]{0,30}PRIVATE KEY(?: BLOCK)?-----([^-]*(?:-(?!----)[^-]*){0,2000})(?:-{1,2}(?=-----END))?(-----END [A-Z\d ]{0,50}-----)?/g;

/** A header alone, as in a program that reads keys, is no key. */
export function findKeyBlocks(text: string): Finding[] {
  if (!text.includes("PRIVATE KEY")) return [];
  return [...text.matchAll(KEY_BLOCK)].flatMap(({ 0: block, 1: body = "", 2: footer, index }) => {
    const hasKeyLine = /[A-Za-z\d+/]{40}/.test(body.slice(0, 600));
    const isKey = hasKeyLine || (footer !== undefined && /^\s+\w[\w\s+/=]*$/.test(body));
    return isKey ? [{ ...found(block, index), shape: SHAPE }] : [];
  });
}

/** Base64 at the end of a line, or of a string that holds one. */
const MATERIAL = /(?<![A-Za-z\d+/])([A-Za-z\d+/]+=*)(?:\\+r)?(?:\\+n)?["'`]?[ ,;+.\\|]{0,4}\r?$/;

/** One finding for each line, until the lines stop being key material. */
function materialLines(text: string, at: number): Finding[] {
  const findings: Finding[] = [];
  let skipped = 0;
  for (const { 0: line, index } of text.matchAll(/[^\n]+?(?:\\n|$)/gm)) {
    const match = MATERIAL.exec(line);
    // A plus sign is base64 too. Lines of keys have an even length, which tells a diff's from the key's own.
    const sign = match?.[1]?.startsWith("+") && match[1].length % 2 === 1 ? 1 : 0;
    const value = match?.[1]?.slice(sign) ?? "";
    const isLast = findings.length > 0 && value.length < 40;
    const isMaterial = value.length >= 40 || (isLast && /^.{4,}$/.test(value) && !/^[A-Z]?[a-z]+$|^\d+$/.test(value));
    if (match && isMaterial) findings.push({ ...found(value, at + index + match.index + sign), shape: SHAPE });
    if (isLast || (!isMaterial && ++skipped > 6)) break;
  }
  return findings;
}

function partsOf(block: Finding): Finding[] {
  const { value, start } = block;
  const body = value.replace(/-----(BEGIN|END) [A-Z\d ]+-----|^ *(Proc-Type|DEK-Info|Version|Comment): .*/gm, "");
  // A line number leaves a short word among the lines, and a diff leaves its sign before the footer.
  const hasPrefixes = /[^A-Za-z\d+/=\s\\]|\n *\d+\t/.test(body) || /\n[+-]-----END/.test(value);
  if (!value.endsWith("-----") || hasPrefixes) return materialLines(value, start);
  return [{ ...block, value: unescaped(value, "backslash") }];
}

/** A key whose first lines were cut off, as `tail` leaves it. */
function beforeFooters(text: string): Finding[] {
  let searched = 0;
  return [...text.matchAll(/-----END [A-Z\d ]{0,30}PRIVATE KEY/g)].flatMap(({ index }) => {
    const from = Math.max(searched, index - 4096);
    const before = text.slice(from, index - headOf(text, index).length);
    searched = index;
    const first = before.search(/[A-Za-z\d+/]{64}/);
    return first < 0 || before.includes("-----BEGIN") ? [] : materialLines(before.slice(first), from + first);
  });
}

export function findPuttyKeys(text: string): Finding[] {
  return [...text.matchAll(/Private-Lines: \d+\r?\n/g)].flatMap(({ 0: header, index }) => {
    const at = index + header.length;
    return materialLines(text.slice(at, at + 4096).split(/Private-/, 1)[0] ?? "", at);
  });
}

export function findOpenVpnKeys(text: string): Finding[] {
  return [...text.matchAll(/BEGIN OpenVPN Static key V1-----((?:[^-]|-(?!-)){0,4096})/g)].flatMap(
    ({ 0: block, index }) =>
      [...block.matchAll(/[\da-f]{32}(?=\r?$)/gm)].map((line) => ({
        ...found(line[0], index + line.index),
        shape: SHAPE,
      })),
  );
}

export const findWebKeys = (text: string): Finding[] =>
  [...text.matchAll(/"(?:[dkpq]|d[pq]|qi)\\?" ?: ?\\?"([\w-]{22}[\w-]*)/g)].map(({ 0: all, 1: value = "", index }) => ({
    ...shifted(found(value, all.length - value.length), index),
    shape: SHAPE,
  }));

/** A whole key is one finding, unless its lines have prefixes, which must stay. */
export const findPemKeys = (text: string): Finding[] => [
  ...findKeyBlocks(text).flatMap(partsOf),
  ...beforeFooters(text),
];
