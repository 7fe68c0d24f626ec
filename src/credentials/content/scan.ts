// Every secret in a file's text, with its place.
import { classify, holdsSecret } from "../../policy/detect/classify";
import { findTokens } from "../../policy/detect/tokens";
import { baseName, normalPath } from "../file-names";
import { byPosition, type Field, type Finding } from "./field";
import { findSecrets } from "./find";
import type { FileType } from "./format";
import { hasHiddenPart, withoutHidden } from "./hidden";
import { secretsInField } from "./judge";
import { headOf } from "./lines";
import { isHarmlessStock, isKeyFingerprint, looksRandom } from "./plausible";
import { type Reading, readFields } from "./read";
import { isOftenPublic } from "./shapes";
import { pointsElsewhere } from "./stand-ins";

export interface Scan extends Reading {
  /** In order. They may overlap. */
  readonly findings: readonly Finding[];
  /** What the format's parser reads as secret. These have no place. */
  readonly unplaced: readonly Finding[];
}

const NOTHING: Scan = { fields: [], parsed: [], isValid: false, findings: [], unplaced: [] };

const SECRET_WORD = /key|pass|ps?wd?\b|secret|token|auth|cred|psk|phrase/i;

/** The content of a file that is one token or password and nothing else. */
export function bareSecret(path: string, text: string, file: FileType): string | undefined {
  const name = baseName(normalPath(path)).replace(/\.txt$/, "");
  // A user on one line and the password on the next, as OpenVPN reads them.
  const word = /^\.?(auth|login|cred(ential)?s?|pass(word)?)$|\.(auth|creds)$/.test(name)
    ? text.trim().replace(/^[\w.@-]+\r?\n(?=\S+$)/, "")
    : text.trim();
  if (word === "" || /\s/.test(word) || (file.format !== "text" && findTokens(word)[0] !== word)) return undefined;
  if (
    file.kind === "settings" ||
    name.endsWith(".enc") ||
    /^[\w.-]+=[^=]|:\/\/|^[[{]/.test(word) ||
    hasHiddenPart(word) ||
    pointsElsewhere(word)
  )
    return undefined;
  return file.kind === "secret" || holdsSecret(classify(name, word)) ? word : undefined;
}

/** A constant or a setting at the start of its line, or a string that holds a whole connection. */
const SETTING_IN_CODE =
  /^\s*(?:(?:export|const|let|var|val|final|static|public|private|readonly|char\s?\*?|[sS]tring|my|our|#\s*define|define\s*\()\s*)*[$@"']?[\w.$>"'[\]-]+\s*(?:=>|:?=|[:,]|\s)[^(]*$|(?:env|environ|ENV|[cC]onnect\w*|PDO|mysqli)\b/;

/** In source code a secret is in a string or a comment, and one that a person chose must stand as a setting. */
function isWrittenAsSetting({ start, value, shape, name }: Finding, text: string, file: FileType): boolean {
  const head = headOf(text, start);
  // A web app's own source holds its Google key, and a test's holds its JWT.
  if (isOftenPublic(shape)) return file.genre === "settings";
  if (shape !== undefined || name === undefined) return true;
  const isText = /["'`#]|\/[/*]|^\s*\*/.test(head) || /[^\w.]|^\d+[a-z]/.test(value) || head.endsWith(`${name}=`);
  return (
    isText &&
    (file.genre === "settings" ||
      looksRandom(value) ||
      SETTING_IN_CODE.test(head) ||
      /[{,]\s*["']?\w+["']?\s*(:|=>)\s*["']$/.test(head))
  );
}

/** What the search of the whole text adds to the fields' own findings, named after the field that it is in. */
function besideFields(inText: readonly Finding[], fields: readonly Field[], file: FileType): Finding[] {
  let next = 0;
  return inText.flatMap((finding) => {
    while ((fields[next]?.end ?? Number.POSITIVE_INFINITY) <= finding.start) next++;
    const field = fields[next];
    if (!field || field.start > finding.start) return [finding];
    // The format's reader knows better than the search what a value is.
    const isJudged = file.genre === "credentials" && !finding.shape && field.start === finding.start;
    return isJudged && finding.name?.endsWith(field.name) ? [] : [{ ...finding, name: field.name || finding.name }];
  });
}

export function scan(text: string, file: FileType): Scan {
  const isCode = file.format === "source";
  const inText = findSecrets(text, file.genre).filter(
    (it) => !isCode || file.isProse || isWrittenAsSetting(it, text, file),
  );
  const hasSettings = file.genre === "credentials" || (file.genre === "settings" && !isCode && SECRET_WORD.test(text));
  if (!hasSettings && inText.length === 0) return NOTHING;
  const reading = readFields(text, file.format);
  const { fields, parsed } = reading;
  const judged = (hasSettings ? fields : [])
    .flatMap((field) => secretsInField(field, text.slice(field.start, field.end), file))
    .sort(byPosition);
  const inFields = withoutHidden(judged, text);
  const others = notWithin(besideFields(inText, fields, file), inFields);
  const findings = [...inFields, ...others].filter(
    (it) => !isHarmlessStock(it, text, file.genre) && !isKeyFingerprint(it, text),
  );
  const placed = new Set([...judged, ...others].map(({ value }) => value));
  const unplaced = (hasSettings ? notLocated(parsed, fields, text) : []).flatMap((field) =>
    secretsInField(field, field.value, file),
  );
  return {
    ...reading,
    findings: findings.sort(byPosition),
    unplaced: unplaced.filter(({ value }) => !placed.has(value) && !hasHiddenPart(value)),
  };
}

/** The values that only the format's parser reads. The others have been judged where they stand. */
function notLocated(parsed: readonly Field[], fields: readonly Field[], text: string): Field[] {
  if (parsed.length === 0) return [];
  const located = new Set(fields.map(({ name, start, end }) => `${name}\0${text.slice(start, end)}`));
  return parsed.filter(({ name, value }) => !located.has(`${name}\0${value}`));
}

/** Both are in order. */
function notWithin(items: readonly Finding[], covers: readonly Finding[]): Finding[] {
  let next = 0;
  return items.filter(({ start, end }) => {
    while ((covers[next]?.end ?? Number.POSITIVE_INFINITY) < end) next++;
    return (covers[next]?.start ?? Number.POSITIVE_INFINITY) > start;
  });
}
