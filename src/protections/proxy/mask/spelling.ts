// How a value is written at one place in a file: in a URL, between quotes, or bare.
import { shellWord } from "../../../base/quote";
import { unescaped } from "../../../credentials/content/field";
import type { Format } from "../../../credentials/content/format";
import { percentDecoded } from "../../../policy/detect/embedded";
import { singleQuoted } from "../../../policy/matcher/spellings";

export type Place = "url" | '"' | "'" | "bare";

/** Whether `written` is `value` with the escapes of a URL, of XML or of a quoted string. */
export function isSpellingOf(written: string, value: string): boolean {
  const unquoted = unescaped(written, "backslash");
  const readings = [written, percentDecoded(written), unescaped(written, "entities"), unquoted];
  return (
    readings.includes(value) || unescaped(unquoted, "backslash") === value || singleQuoted(value).includes(written)
  );
}

/** `before` and `after` are the rest of the line. */
export function placeBetween(before: string, after: string): Place {
  if (/:\/\/[^\s/@"']*$/.test(before) && /^(:[^\s/@]*)?@/.test(after)) return "url";
  if (/:\/\/[^\s"']*[?&][\w.-]+=$/.test(before)) return "url";
  const unclosed = before.replace(/(?<=\w)'(?=\w)|\\.|"(?:[^"\\]|\\.)*"|'[^']*'/g, "").match(/["']/)?.[0];
  return unclosed === '"' || unclosed === "'" ? unclosed : "bare";
}

const inUrl = (value: string): string =>
  encodeURIComponent(value).replace(/[!'()*]/g, (char) => `%${char.charCodeAt(0).toString(16).toUpperCase()}`);

const inXml = (value: string): string => value.replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`);

const inJson = (value: string): string => JSON.stringify(value).slice(1, -1);

/** No format gives these a meaning inside a value. */
const PLAIN = /^[\w./+][\w./+=@-]*$/;
const YAML_NON_STRING = /^([\d._+eE-]+|0[xo]\w+|true|false|null|yes|no|on|off)$/i;

/** These take the rest of a line as it is. */
const VERBATIM_FORMATS: readonly Format[] = ["text", "ini", "netrc"];

/** The value with its own quotes, where it is all that a key is given. */
function asWholeValue(value: string, format: Format): string | undefined {
  if (format === "shell") return shellWord(value);
  if (format === "hcl") return /[$%]\{/.test(value) ? undefined : JSON.stringify(value);
  if (["json", "yaml", "toml", "npmrc"].includes(format)) return JSON.stringify(value);
  // In a .env file and in most languages, nothing but a quote or a backslash is special between single quotes.
  if (format === "source") return /['\\\n]/.test(value) ? undefined : `'${value}'`;
  if (format !== "dotenv") return undefined;
  if (!value.includes("'")) return `'${value}'`;
  return /["\\$]/.test(value) ? undefined : `"${value}"`;
}

/** The value between the quotes that are there, or with none. */
function asPartOfValue(value: string, place: Place, format: Format): string | undefined {
  if (place === "url") return inUrl(value);
  if (format === "xml") return inXml(value);
  if (format === "properties") return value.replaceAll("\\", "\\\\").replaceAll("\n", "\\n");
  if (format === "pgpass") return value.replace(/[\\:]/g, "\\$&");
  if (place === "bare") {
    if (format === "yaml" && YAML_NON_STRING.test(value)) return undefined;
    return PLAIN.test(value) || VERBATIM_FORMATS.includes(format) ? value : undefined;
  }
  if (place === "'") {
    if (format === "shell") return value.replaceAll("'", "'\\''");
    if (format === "source") return value.replace(/['\\]/g, "\\$&").replaceAll("\n", "\\n");
    if (format === "yaml") return value.includes("\n") ? undefined : value.replaceAll("'", "''");
    return value.includes("'") || (value.includes("\n") && format !== "dotenv") ? undefined : value;
  }
  if (format === "shell") return value.replace(/["$`\\]/g, "\\$&");
  if (format === "dotenv") return /["\\$]/.test(value) ? undefined : value;
  // Some languages put variables into double quotes.
  return (format === "source" || format === "hcl") && /\$|[#%]\{/.test(value) ? undefined : inJson(value);
}

export interface Spelling {
  readonly text: string;
  /** It replaces the quotes round the mask too. */
  readonly replacesQuotes: boolean;
}

/** Undefined if the value cannot be written there so that the file's program reads it back. */
export function spell(value: string, before: string, after: string, format: Format): Spelling | undefined {
  const place = placeBetween(before, after);
  const part = asPartOfValue(value, place, format);
  if (part !== undefined) return { text: part, replacesQuotes: false };
  // As in Compose's `- NAME=value`, where quotes would become a part of the value.
  if (format === "yaml" && place === "bare" && !/(:|^\s*-)\s+$/.test(before))
    return /\s#|:\s|\n|[:\s]$/.test(value) || /[[{]/.test(before) ? undefined : { text: value, replacesQuotes: false };
  const isQuoted = place !== "bare" && before.endsWith(place) && after.startsWith(place);
  const isBare = place === "bare" && /([=:]|^\s*-)\s*$/.test(before) && /^\s*([#,]|$)/.test(after);
  const text = isQuoted || isBare || (format === "shell" && place === "bare") ? asWholeValue(value, format) : undefined;
  return text === undefined ? undefined : { text, replacesQuotes: isQuoted };
}
