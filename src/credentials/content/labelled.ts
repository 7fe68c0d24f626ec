// Values under a secret's name, in any syntax. One pass finds the names, and each gets a bounded look at what follows.
import { type Field, type Finding, fieldAt, found, matchAt, startsAt, unescaped } from "./field";
import { isInMask } from "./hidden";
import { headOf, lineFrom, linesFrom, withoutPrefix } from "./lines";
import {
  type Genre,
  isHarmless,
  isLogin,
  isSecretValue,
  looksRandom,
  mayBeSecret,
  roleOf,
  type Writing,
} from "./plausible";
import { ENCODED_LOGIN } from "./stand-ins";
import { secretsInTable } from "./tables";

export const NAME_MARKS =
  "pass pwd _pw dpw tpw psk secret token key auth cred cookie bearer jwt salt pepper mnemonic".split(" ");

/** From a secret's word to the end of the name that has it. */
const NAME_END = new RegExp(`(?:${NAME_MARKS.join("|")})[\\w-]*`, "iy");
const NAME_START = /(?<=([\w.-]{0,80}))/y;
const LONGEST_NAME = 100;

/** What may close a name: a quote, which JSON inside JSON escapes, and a bracket. */
const CLOSE = String.raw`(?<close>\\{0,7}["'\`]|\*\*)?\]{0,2}`;
const TYPE = String.raw`(?:\[\d{0,4}\]| \d(?=:)| ?: ?&?(?:'static )?[A-Za-z][\w.[\]]{1,20}\??(?= =)| string(?= =)|(?: [\w:-]{1,30}="[^"<]{0,60}"){1,4}(?=>))?`;
const SIGN = String.raw`[ \t]{0,80}(?<sign>=>|:=|(?<= )->?(?= )|\?=|\|\|=?|\?\?|:-|<-|=(?![=~])|:(?!:|//)(?:\*\*)?|[|│,>]|\((?=["']))[ \t]{0,80}`;
const SEPARATOR = new RegExp(String.raw`${CLOSE}${TYPE}(?:${SIGN}|(?<gap> (?:is:?|to|as|or) |[ \t]{1,80}))`, "y");

/** A string's opening quote, after any prefix of its language. */
const OPENING = /(?:[bruLN@]|<<|\w{0,12}(?:Secret|String)\w{0,4}\()?(\\{0,7})("""|'''|["'`])/y;
const SCHEME = /(?:Bearer|Basic|Token|Bot|ApiKey|Api-Key|Key|SSWS|OAuth|Splunk) +(?=\S)/iy;
const LONGEST_STRING = 16384;

/** A bare value is judged by this much, and is read to its end only if it is a secret. */
const LONGEST_LOOK = 160;
const BARE_END = /\s|\\+[nr"']|["'`](?![A-Za-z\d])|[;&,](?:amp;)?[A-Za-z_][\w .-]{0,30}=|<\/|&quot;|&&/;

/** What stands before a setting's name on its line, once any prefix is off. */
const SETTING_HEAD = /(?:^|[|│>]|\\n|\.\w+:)[\s\uFEFF]*(?:[#;-]+\s*)?(?:(?:export|set|ENV|ARG)\s+)?$/;
/** Commands and directives that take a name and a value with only space between. */
const SPACED_HEAD = /(?:\b(?:login|user(?:name)?|machine) \S+|\b(?:set|setx|setenv|ENV|config|define)(?: +-\w+)*)\s+$/;

interface Value extends Field {
  readonly isQuoted: boolean;
  readonly scheme: string | undefined;
}

function quotedAt(name: string, text: string, at: number, slashes: string, quote: string): Field | undefined {
  const rest = text.slice(at, at + LONGEST_STRING);
  for (let end = rest.indexOf(quote); end >= 0; end = rest.indexOf(quote, end + 1)) {
    let count = 0;
    while (rest[end - count - 1] === "\\") count++;
    if (count % (2 * slashes.length + 2) > slashes.length) continue;
    const raw = rest.slice(0, end - Math.min(count, slashes.length));
    if (raw.includes("\n")) return undefined;
    const field = fieldAt(name, raw, at, 0, "backslash");
    const value = slashes ? unescaped(field.value, "backslash") : field.value;
    return { name, value: quote === "'" && !/\\['\\]/.test(raw) ? raw : value, start: at, end: field.end };
  }
  return undefined;
}

/** Without the punctuation of the code or the sentence around it. */
function trimmed(word: string): string {
  const closer = /[)\]}]/.exec(word);
  const isStray = closer && !/[([{]/.test(word) && !/[A-Za-z\d]{2}/.test(word.slice(closer.index));
  return (isStray ? word.slice(0, closer.index) : word).replace(/[,;.\\]{1,2}$/, (end) => (end === ".." ? end : ""));
}

function bareAt(name: string, text: string, at: number, longest: number): Field {
  const rest = text.slice(at, at + longest);
  const end = rest.search(BARE_END);
  return fieldAt(name, trimmed(end < 0 ? rest : rest.slice(0, end)), at);
}

export function valueAt(name: string, text: string, at: number): Value | undefined {
  const opened = matchAt(OPENING, text, at);
  const opening = opened?.[0] ?? "";
  const quote = opened?.[2];
  const scheme = matchAt(SCHEME, text, at + opening.length)?.[0];
  const start = at + opening.length + (scheme?.length ?? 0);
  const field = quote ? quotedAt(name, text, start, opened?.[1] ?? "", quote) : bareAt(name, text, start, LONGEST_LOOK);
  // Spreading the field here would take a twentieth of the whole search.
  return (
    field && { name, value: field.value, start: field.start, end: field.end, isQuoted: quote !== undefined, scheme }
  );
}

function judged(text: string, value: Value | undefined, writing: Writing, genre: Genre): Finding[] {
  if (!value) return [];
  const { name, isQuoted, scheme } = value;
  const isBasic = /^basic/i.test(scheme ?? "") && isLogin(value.value) && !isHarmless(value.value);
  if (!isBasic && !isSecretValue(name, value.value, isQuoted ? "quoted" : writing, genre)) return [];
  const isCut = !isQuoted && value.end - value.start >= LONGEST_LOOK - 2;
  const whole = isCut ? bareAt(name, text, value.start, text.length) : value;
  const isEncodedLogin = isBasic || (/auth$/i.test(name) && isLogin(whole.value));
  const isInXml = /&(amp|lt|gt|quot|apos);/.test(whole.value);
  const plain = isInXml ? unescaped(whole.value, "entities") : whole.value;
  return [
    { name, value: plain, start: whole.start, end: whole.end, standIn: isEncodedLogin ? ENCODED_LOGIN : undefined },
  ];
}

/** The old value in a plan or a comparison, as in `password = "old" -> "new"`. */
const OLD_VALUE = /(?:"[^"\n]{0,2000}"|\(sensitive(?: value)?\)) [-=]> (?=")/y;

function changedValues(name: string, text: string, at: number, genre: Genre): Finding[] | undefined {
  const old = matchAt(OLD_VALUE, text, at)?.[0];
  if (old === undefined) return undefined;
  return [at, at + old.length].flatMap((start) => judged(text, valueAt(name, text, start), "bare", genre));
}

/** A name that is itself the value of `name` or `key`, as in Kubernetes, ECS, Postman, plists and appSettings. */
const NAMING_HEAD =
  /(?<=(?:name|key|label|id|variable)\\{0,7}["']?(?: {0,40}[:=>|] {0,40}| )\\{0,7}["']?(?:[\w.-]{0,40}[/:]){0,6})/iy;
const VALUE_KEY =
  /(?<![\w-])(?:(?:Parameter|current_?)?value|default)\\{0,7}["']? {0,40}[:=|] {0,40}|<(?:value|string)>|(?<stop>[}]|\/>|(?<![\w-])(?:name|key|valueFrom)\\{0,7}["']? {0,9}[:=]|<(?:name|key)>)/i;

/** The `value` that follows in the same entry. */
export function entryValue(name: string, text: string, at: number, genre: Genre): Finding[] {
  const match = VALUE_KEY.exec(text.slice(at, at + 300));
  if (!match || match.groups?.stop) return [];
  const start = at + match.index + match[0].length;
  return changedValues(name, text, start, genre) ?? judged(text, valueAt(name, text, start), "setting", genre);
}

/** A YAML block scalar or list, or a string that a formatter put on a line of its own. */
function valuesBelow(name: string, text: string, at: number, genre: Genre): Finding[] {
  const findings: Finding[] = [];
  for (const { start, content } of linesFrom(text.slice(0, at + LONGEST_STRING), at)) {
    const indent = /^\s*(?:- )?(?=[^\s:]+$)/.exec(content)?.[0];
    const value = indent ? valueAt(name, text, start + indent.length) : undefined;
    const secrets = judged(text, value, "bare", genre);
    if (secrets.length === 0) break;
    findings.push(...secrets);
  }
  return findings;
}

/** It ends at the next header. Each cookie with that word in its name is searched from again, so there is a bound. */
const COOKIES = /^["']?(?:(?!cookie)[^\r\n"'])*(?:cookie(?!:)(?:(?!cookie)[^\r\n"'])*){0,6}/i;

/** Each cookie that could be a session. */
function cookiesAt(text: string, at: number): Finding[] {
  const header = COOKIES.exec(text.slice(at, at + 4096))?.[0] ?? "";
  return [...header.matchAll(/(?<![\w.-])([\w.-]+)=([^;\s\\]{16,})/g)]
    .filter(([, name = "", value = ""]) => !/^_(ga|gid|fbp)/.test(name) && looksRandom(value) && !isHarmless(value))
    .map(({ 1: name = "", 2: value = "", index }) => found(value, at + index + name.length + 1, name));
}

const LINE_END = /[ \t]*(?:$|\s[#;]|[|│]|\\[nr])/my;
const BLOCK_START = /(?:[|>][+-]?|[([]|<<-?\w+|\\)?[ \t]*\r?\n/y;

/** What most often follows a secret's word in code: a short word, a member, a call, or an argument. */
const PLAINLY_CODE =
  /\w{1,4}(?:[\s,)]|;\s|$)|[a-z_$]{1,40}(?:\.[a-z][A-Za-z_]{2,40}){1,6}[\s(),;[]|[a-z]{1,40}(?:[A-Z][a-z]{2,20}){0,6}(?:\(|[,;)]\s)/y;

const RUN_OF_NAMES = /^(?:[a-z_]{3,40}[=:|]){2}/;

/** Only more secrets' words follow, with no room for a value among them. */
const MORE_NAMES = new RegExp(
  String.raw`(?:[^a-z]{1,4}(?:[a-z]\d?[^a-z]?)?(?:${NAME_MARKS.join("|")})(?:word)?){6}`,
  "iy",
);

function secretsAfter(text: string, start: number, end: number, genre: Genre): Finding[] {
  const separator = matchAt(SEPARATOR, text, end);
  if (!separator && !startsAt(/<|["']?[\r\n]/y, text, end)) return [];
  const { close, sign, gap } = separator?.groups ?? {};
  const at = end + (separator?.[0].length ?? 0);
  if (genre !== "credentials" && !close && sign !== undefined && !/[>|]/.test(sign) && startsAt(PLAINLY_CODE, text, at))
    return [];
  // Most of what follows a secret's word in prose is a plain word.
  const isPlain = gap !== undefined || sign === ",";
  if (isPlain && !close && genre !== "credentials" && startsAt(/[A-Za-z][a-z_]*(?![\w!@#$%^&*+~/=-])/y, text, at))
    return [];

  const written = (matchAt(NAME_START, text, start)?.[1] ?? "") + text.slice(start, end);
  const isAfterEscape = text[end - written.length - 1] === "\\" && /^[nrt]/.test(written);
  const name = written.slice(isAfterEscape ? 1 : 0).replace(/^-D(?=[a-z]+\.)|^[.-]+/, "");
  const isFlag = /^--?[a-z]/.test(written);
  if (roleOf(name) === undefined) return [];
  if (/cookie$/i.test(name) && !matchAt(/["']?[\w+/-]+=*(?![\w%.=-])/y, text, at)) return cookiesAt(text, at);

  const nameStart = end - written.length + (isAfterEscape ? 1 : 0);
  if ((sign === undefined || /[,>|]/.test(sign)) && matchAt(NAMING_HEAD, text, nameStart)) {
    const content = sign === ">" ? judged(text, valueAt(name, text, at), "setting", genre) : [];
    const secrets = content.length > 0 ? content : entryValue(name, text, end, genre);
    if (secrets.length > 0) return secrets;
  }
  if (!separator) return [];
  if (text[at] === "{" && /[\s"\\]/.test(text.charAt(at + 1))) return entryValue(name, text, at, genre);
  const block = sign && /[:=]/.test(sign) ? matchAt(BLOCK_START, text, at) : null;
  if (block) {
    const below = at + block[0].length;
    const isEntry = /^\s*(value|default):/.test(lineFrom(text.slice(0, below + 200), below).content);
    return isEntry ? entryValue(name, text, below, genre) : valuesBelow(name, text, below, genre);
  }

  const changed = sign === "=" || sign === ":" ? changedValues(name, text, at, genre) : undefined;
  if (changed) return changed;
  const value = valueAt(name, text, at);
  if (
    !value ||
    (!value.isQuoted && RUN_OF_NAMES.test(value.value)) ||
    (genre !== "credentials" && !mayBeSecret(value.value, value.isQuoted))
  )
    return [];
  const head = headOf(text, nameStart);
  // A quote right after a name that none opened ends a string, as in `"password=" + password`.
  if (value.isQuoted && /^[\s,;)+.]/.test(value.value) && !looksRandom(value.value)) return [];
  const endsLine = startsAt(LINE_END, text, value.end + (value.isQuoted ? 1 : 0));
  const isAlone = endsLine && SETTING_HEAD.test(withoutPrefix(head).slice(-60));
  if (sign === ">") return /<[\w:]*$/.test(head.slice(-30)) ? judged(text, value, "setting", genre) : [];
  // A union of types, and a call that is given a secret's id.
  if (sign === "(" || (sign === "|" && close))
    return judged(text, value, "bare", sign === "(" && roleOf(name) === "password" ? genre : "code");
  if (sign === ",") {
    // A call's arguments or a tuple, unless it is a list of names.
    const isPair = close ? value.isQuoted && (isFlag || /[([{]\s*@?["']$/.test(head.slice(-9))) : isAlone;
    const isName = roleOf(value.value.slice(0, LONGEST_NAME)) !== undefined && !/\d/.test(value.value);
    return isName || (!isAlone && !value.isQuoted) ? [] : judged(text, value, "bare", isPair ? genre : "code");
  }
  if (gap !== undefined) {
    const isDirective = isFlag || SPACED_HEAD.test(head.slice(-80)) || (isAlone && !/[a-z]/.test(gap));
    if (value.value.startsWith("-") || (!isDirective && roleOf(name) === "vague" && !/token|bearer/i.test(name)))
      return [];
    if (!value.isQuoted && head.includes("#define")) return [];
    // In a sentence, "pass" is a verb, and other words follow a token's name.
    if (!isDirective && !value.isQuoted && !/password$/i.test(name)) return judged(text, value, "bare", "code");
    const isSure = value.isQuoted || (isDirective && /\d/.test(value.value));
    return judged(text, value, isDirective && isSure ? "setting" : "bare", isSure ? genre : stricter(genre));
  }
  const isTight = separator[0] === "=";
  const isInList = /[;?&]$|;\s$|;\w+ $/.test(head.slice(-20));
  const isSetting = isTight
    ? isFlag || isInList || isAlone || /^[A-Z\d_]+$/.test(name)
    : isAlone && (/\d|-/.test(value.value) || genre === "settings");
  const isSentence = !value.isQuoted && !isTight && !endsLine;
  return judged(
    text,
    value,
    isSetting ? "setting" : "bare",
    isSentence || (!isSetting && !value.isQuoted) ? stricter(genre) : genre,
  );
}

/** Even a file of credentials has comments and commands. */
const stricter = (genre: Genre): Genre => (genre === "code" ? genre : "text");

/** What follows a column's name in a table's heading. */
const COLUMN_END = /(?: [A-Za-z]{1,12}){0,2}"?(?: {0,80}[|│\t]|[,;]["A-Za-z]| {2}|\r?\n)/y;

export function findLabelled(text: string, offsets: readonly number[], genre: Genre): Finding[] {
  const findings: Finding[] = [];
  let tablesUpTo = 0;
  let readUpTo = 0;
  for (let index = 0; index < offsets.length; index++) {
    const start = offsets[index] as number;
    if (start < readUpTo || !startsAt(NAME_END, text, start)) continue;
    const end = NAME_END.lastIndex;
    readUpTo = end;
    if (start >= tablesUpTo && startsAt(COLUMN_END, text, end)) {
      const table = secretsInTable(text, start, genre);
      for (const finding of table.findings) findings.push(finding);
      tablesUpTo = table.end;
    }
    const isCrowded = (offsets[index + 6] ?? Number.POSITIVE_INFINITY) - end < 100;
    if (end - start > LONGEST_NAME || (isCrowded && startsAt(MORE_NAMES, text, end))) continue;
    const secrets = secretsAfter(text, start, end, genre);
    if (secrets.length === 0 || isInMask(text, start)) continue;
    for (const finding of secrets) findings.push(finding);
    readUpTo = Math.max(end, secrets.at(-1)?.end ?? 0);
  }
  return findings;
}
