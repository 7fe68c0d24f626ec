// The one definition of how a secret can be spelt. What normalising undoes needs no spelling of its own.
import { normalizeValue } from "./normalize";

/** A shorter encoded form would occur by chance. */
const SHORTEST_ENCODED = 6;

/** At each of the three alignments, the characters that do not depend on the bytes around the value. */
function base64Forms(bytes: Buffer): Buffer[] {
  return [0, 1, 2].flatMap((shift) => {
    const shifted = Buffer.concat([Buffer.alloc(shift), bytes]);
    const [start, end] = [Math.ceil((shift * 4) / 3), Math.floor((shifted.length * 4) / 3)];
    return (["base64", "base64url"] as const).map((code) => Buffer.from(shifted.toString(code).slice(start, end)));
  });
}

function escapedForms(text: string): Buffer[] {
  const json = JSON.stringify(text).slice(1, -1);
  const toUnit = (char: string): string => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;
  const escaped = [json, json.replace(/[^ -~]/g, toUnit), text.replace(/./gs, toUnit)];
  const wide = [Buffer.from(text, "utf16le"), Buffer.from(text, "utf16le").swap16()];
  return [...escaped.map((it) => Buffer.from(it)), ...wide, ...base64Forms(Buffer.from(json))];
}

function distinct(forms: readonly Buffer[]): Buffer[] {
  const byContent = new Map(forms.map((bytes) => [bytes.toString("latin1"), bytes]));
  return [...byContent.values()].filter((bytes) => bytes.length >= SHORTEST_ENCODED);
}

/** Between single quotes: in YAML and SQL, and in a shell. */
export const singleQuoted = (text: string): string[] =>
  text.includes("'") ? [text.replaceAll("'", "''"), text.replaceAll("'", "'\\''")] : [];

export interface Spellings {
  /** Searched for in the text as it is, since normalising can join a secret's edge to what lies beside it. */
  readonly raw: readonly Buffer[];
  readonly normalized: readonly Buffer[];
}

export function spellingsOf(secret: string): Spellings {
  const bytes = Buffer.from(secret);
  // Normalising drops a `+` or a space at a secret's edge, which a replacement must cover too.
  const inUrl = Buffer.from(encodeURIComponent(bytes.toString()));
  // In JSON too, what comes before a secret can join with its start, as a backslash does with `t`.
  const inJson = Buffer.from(JSON.stringify(secret).slice(1, -1));
  const quoted = singleQuoted(secret).map((form) => Buffer.from(form));
  const raw = [
    bytes,
    ...distinct([inUrl, inJson, ...quoted, ...base64Forms(bytes)]).filter((form) => !form.equals(bytes)),
  ];
  // An escaped form of plain ASCII normalises to the same bytes, so most secrets need no more.
  const escaped = /^[\w.-]*$/.test(secret) ? [] : escapedForms(secret);
  return { raw, normalized: distinct([...raw, ...escaped].map(normalizeValue)) };
}

/** Also in hexadecimal: in either case, bare or with what dumps and source code put between the bytes. */
export function spellingsWithHex(secret: string): Spellings {
  const { raw, normalized } = spellingsOf(secret);
  const lower = Buffer.from(secret).toString("hex");
  const joined = (separator: string): Buffer[] =>
    [lower, lower.toUpperCase()].map((hex) => Buffer.from(hex.replace(/..(?!$)/g, `$&${separator}`)));
  const separated = ["", ":", "\\x", ",0x"].flatMap(joined).map(normalizeValue);
  return { raw: [...raw, ...distinct(joined(""))], normalized: distinct([...normalized, ...separated]) };
}

export const isFoundWhenEscaped = (secret: string): boolean =>
  normalizeValue(Buffer.from(secret)).length >= SHORTEST_ENCODED;
