// Finds where the values are in formats of one setting a line. Their parsers give no offsets, and skip comments.
import { type Field, fieldAt, matchAt } from "./field";
import type { Format } from "./format";

const ASSIGNMENT =
  /^([ \t\uFEFF]*)((?:[#;]+|\/\/(?= |")) *\t*)?(?:- |export +|set +)?(["']?)([A-Za-z_/@][\w./@~%+-]{0,200}(?::\d+\/[\w./@~%+-]{0,200})?(?::_\w+)?)\3([ \t]*(?:=>?|:(?!\/\/))[ \t]*|[ \t]+)/gm;

const QUOTED = /"[^"\\]*(?:\\.[^"\\]*)*"|'[^']*'|`[^`]*`/sy;
const AFTER_QUOTED = /[ \t]*(?:[,;#]|\/\/|$)/my;
const LINE = /.*/y;
const CONTINUED_LINE = /(?:[^\\\r\n]+|\\\r?\n|\\.?)*/y;

function quotedValue(name: string, text: string, at: number, mayWrap: boolean): Field | undefined {
  const written = matchAt(QUOTED, text, at)?.[0];
  if (!written || (!mayWrap && written.includes("\n"))) return undefined;
  if (!matchAt(AFTER_QUOTED, text, at + written.length)) return undefined;
  return fieldAt(name, written, at, 1, written.startsWith('"') ? "backslash" : undefined);
}

function bareValue(name: string, text: string, at: number, format: Format): Field {
  if (format === "properties")
    return fieldAt(name, (matchAt(CONTINUED_LINE, text, at)?.[0] ?? "").trimEnd(), at, 0, "backslash");
  const line = matchAt(LINE, text, at)?.[0] ?? "";
  const comment = text.slice(at - 1, at + line.length).search(format === "dotenv" ? /\s#/ : /\s[#;]/);
  return fieldAt(name, (comment < 0 ? line : line.slice(0, comment)).trimEnd(), at);
}

/** `key = value`, `key: value` and `key value`, in comments too. */
export function readAssignments(text: string, format: Format): Field[] {
  const fields: Field[] = [];
  let readUpTo = 0;
  for (const match of text.matchAll(ASSIGNMENT)) {
    if (match.index < readUpTo) continue;
    const [head, , comment, , key = "", separator = ""] = match;
    const name = key.slice(key.lastIndexOf(":") + 1);
    const at = match.index + head.length;
    const quoted = quotedValue(name, text, at, format === "dotenv");
    const field = quoted ?? bareValue(name, text, at, format);
    if (!quoted && /^[[{(]$/.test(field.value)) continue;
    const isSpaced = separator.trim() === "";
    const isLoose = comment !== undefined || format === "text";
    const mayBeProse = isSpaced || (isLoose && !separator.includes("="));
    if (!quoted && mayBeProse && /\s/.test(field.value.replace(/^(Bearer|Basic) /, ""))) continue;
    fields.push({ ...field, isDoubtful: !quoted && (isSpaced ? isLoose : mayBeProse && comment !== undefined) });
    readUpTo = field.end;
  }
  return fields;
}

export function readNetrc(text: string): Field[] {
  return [...text.matchAll(/(?<!\S)(login|password|account)\s+("(?:[^"\\\n]|\\.)*"|\S+)/g)].map((match) => {
    const [whole, name = "", written = ""] = match;
    const at = match.index + whole.length - written.length;
    return /^".*"$/.test(written) ? fieldAt(name, written, at, 1, "backslash") : fieldAt(name, written, at);
  });
}

export function readPgpass(text: string): Field[] {
  return [...text.matchAll(/^((?:(?:[^:\\\n]|\\.)*:){4})(.+)/gm)].map(({ index, 1: head = "", 2: written = "" }) =>
    fieldAt("password", written, index + head.length, 0, "backslash"),
  );
}
