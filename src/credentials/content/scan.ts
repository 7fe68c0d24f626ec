// Every secret in a file's text, with its place.
import { classify, holdsSecret } from "../../policy/detect/classify";
import { findTokens } from "../../policy/detect/tokens";
import { isDistinctive, isGenerated } from "../../policy/detect/value-shape";
import { baseName, normalPath } from "../file-names";
import { byPosition, type Field, type Finding, shifted } from "./field";
import type { FileType } from "./format";
import { isCodeOrExample, secretsInField } from "./judge";
import { type Reading, readFields } from "./read";
import { findLabelled, findShapes } from "./shapes";
import { isStandIn, pointsElsewhere } from "./stand-ins";

export interface Scan extends Reading {
  /** In order. They may overlap. */
  readonly findings: readonly Finding[];
  /** What the format's parser reads as secret. These have no place. */
  readonly unplaced: readonly Finding[];
}

const NOTHING: Scan = { fields: [], parsed: [], isValid: false, findings: [], unplaced: [] };

const SECRET_WORD =
  /key|pass|ps?wd?\b|secret|token|auth|cred|cookie|sig|bearer|basic|jwt|psk|salt|pepper|hmac|mnemonic|phrase|hook|(?<![a-z])(pat|pin|t?otp|sas)\b|_code|--?u(ser)?\b|mysql|:\S{0,200}@|[a-z\d]{16}/i;

const mayHaveSecret = (text: string): boolean => SECRET_WORD.test(text) || findTokens(text).length > 0;

/** The content of a file that is one token or password and nothing else. */
export function bareSecret(path: string, text: string, file: FileType): string | undefined {
  const name = baseName(normalPath(path)).replace(/\.txt$/, "");
  // A user on one line and the password on the next, as OpenVPN reads them.
  const word = /^\.?(auth|login|cred(ential)?s?|pass(word)?)$|\.(auth|creds)$/.test(name)
    ? text.trim().replace(/^[\w.@-]+\r?\n(?=\S+$)/, "")
    : text.trim();
  if (word === "" || /\s/.test(word) || (file.format !== "text" && findTokens(word)[0] !== word)) return undefined;
  if (file.kind === "settings" || /^[\w.-]+=[^=]|:\/\/|^[[{]/.test(word) || isStandIn(word) || pointsElsewhere(word))
    return undefined;
  return file.kind === "secret" || holdsSecret(classify(name, word)) ? word : undefined;
}

function isCredible({ value }: Finding, file: FileType): boolean {
  // YAML puts a block's header, a tag or an anchor between a key and its value.
  if (/^[|>!&*]/.test(value)) return false;
  if (file.kind !== undefined) return true;
  return isGenerated(value) || (file.format !== "source" && /\d/.test(value) && !isCodeOrExample(value));
}

/** Labelled secrets in comments, commands and whatever else is no field. */
function betweenFields(text: string, fields: readonly Field[], file: FileType): Finding[] {
  const starts = [0, ...fields.map(({ end }) => end)];
  return starts
    .flatMap((start, index) =>
      findLabelled(text.slice(start, fields[index]?.start)).map((item) => shifted(item, start)),
    )
    .filter((item) => isCredible(item, file));
}

/** As the password in `https://user:password@host`, or any short word there in source code. */
function isExample({ value }: Finding, file: FileType): boolean {
  if (file.kind !== undefined || findTokens(value).length > 0) return false;
  return isCodeOrExample(value) || (file.format === "source" && !isDistinctive(value));
}

/** Shapes that no one field holds whole, such as a token in a key or a private key without quotes. */
function acrossFields(text: string, fields: readonly Field[], file: FileType): Finding[] {
  let next = 0;
  return findShapes(text)
    .sort(byPosition)
    .flatMap((shape) => {
      while ((fields[next]?.end ?? Number.POSITIVE_INFINITY) <= shape.start) next++;
      const field = fields[next];
      if (!field || field.start > shape.start) return isExample(shape, file) ? [] : [shape];
      return shape.end <= field.end ? [] : [{ ...shape, name: field.name || undefined }];
    });
}

export function scan(text: string, file: FileType): Scan {
  if (file.kind === undefined && !mayHaveSecret(text)) return NOTHING;
  const reading = readFields(text, file.format);
  const { fields, parsed } = reading;
  const findings = [
    ...fields.flatMap((field) => secretsInField(field, text.slice(field.start, field.end), file)),
    ...betweenFields(text, fields, file),
    ...acrossFields(text, fields, file),
  ];
  const unplaced = parsed.flatMap((field) => secretsInField(field, field.value, file));
  return { ...reading, findings: findings.sort(byPosition), unplaced };
}
