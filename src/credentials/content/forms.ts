// Secrets that one program's syntax marks, with no name before them.
import { isUnexplainedRandom, secretByName, wordsOf } from "../../policy/detect/name";
import { isHarmlessByName } from "../../policy/detect/runners";

import { type Finding, found, matchAt, unescaped } from "./field";
import { entryValue } from "./labelled";
import { type Genre, isHarmless, isSecretValue, looksRandom } from "./plausible";
import { isRealPassword } from "./shapes";
import { secretsInCopy, secretsInInsert } from "./tables";

const WORD = String.raw`(?<quote>["']?)(?<secret>(?<=["'])[^"'\n]{1,200}|[^\s"'\\;)\x60]{1,200})`;
const STRING = String.raw`["'](?<secret>[^\s"']{1,200})["']`;
const ARGUMENT = String.raw`\s{0,40}(?:["'][^"'\n]{0,200}["']|[\w$.]{1,40})\s{0,4},`;

/** A command up to one of its flags, and that flag's value. */
const flagOf = (command: string, flag: string): string => String.raw`${command}(?: [^|;&\n]{0,200}?)? ${flag} ${WORD}`;

/** The marks that a form may start with, apart by `|`, and its pattern. Every repetition has a bound. */
const FORMS: readonly (readonly [marks: string, form: string])[] = [
  ["mysql|mariadb", String.raw`\b(?:mysql\w{0,8}|mariadb[\w-]{0,8})(?: [^|;&\n]{0,200}?)? -p${WORD}`],
  ["sshpass", `sshpass -p ?${WORD}`],
  [" login ", flagOf(String.raw`(?<=\b(?:docker|podman|az|oc|cf|registry)) login`, "-p")],
  ["mongo", flagOf(String.raw`\bmongo(?:sh|dump|restore)?`, "-p")],
  ["redis-cli", flagOf("redis-cli", "-a")],
  ["sqlcmd |bcp |mosquitto_|ipmitool |zip ", flagOf(String.raw`\b[a-z_]{3,13}`, "-P")],
  ["ldap", flagOf(String.raw`\bldap[a-z]{3,8}`, "-w")],
  [" -u|-user", String.raw`(?: -u|-user)[ =]["']?(?<user>[^\s:"']{1,80}):(?!\d{1,6}\b|\$)(?<secret>[^\s"'\\]{1,200})`],
  [" BY | by ", String.raw` (?:BY|by)(?<=(?:IDENTIFIED|identified)(?: \w{4} \w{1,40})? ..) ${STRING}`],
  // The connection strings of Go's MySQL driver and of Oracle.
  [
    "@tcp(|@unix(",
    String.raw`(?=@\w{3,4}\()(?<=(?<![\w.-])(?<user>[\w.-]{1,60}):(?<secret>[^\s"']{1,100}?))@\w{3,4}\((?<host>[\w.-]{0,200})`,
  ],
  [
    "jdbc:oracle:|sqlplus ",
    String.raw`(?:jdbc:oracle:\w{1,8}:|sqlplus (?:-\w )?)(?<user>\w{1,60})/(?<secret>[^\s@/]{1,100})@/{0,2}(?<host>[\w.-]{0,200})`,
  ],
  // A line of .pgpass. Stars and colons alone are a pattern in a shell's `case`.
  [
    ":54|:64|:65|:*:",
    String.raw`(?<!:\*:\*)(?=:(?:\d{4}|\*):)(?<=(?<host>[\w.*-]{1,200})):(?:\d{4}|\*):[A-Za-z_*][\w*-]{0,60}:(?<user>[\w.@*-]{1,80}):(?![*:]+\)?(?!\S))(?<secret>\S{1,200})(?=\r?\n|$)`,
  ],
  // A line of a cookie jar, as curl, wget and git write it.
  ["\tTRUE\t|\tFALSE\t", String.raw`\t[A-Z]{4,5}\t\d{1,12}\t[^\t\n]{1,200}\t(?<secret>\S{8,4096})`],
  // Bundler files a login under its server's name.
  ["BUNDLE_", String.raw`BUNDLE_\w{1,80}__[A-Z]{2,6}/?(?:: |=)["']?(?<secret>[^\s"'/]{8,200})(?![^\s"'])`],
  // The last argument, as in sbt's `Credentials(realm, host, user, password)`, and Python's `auth=(user, password)`.
  [
    "redential|Auth|auth|login(",
    String.raw`(?:redentials?|[Aa]uth(?: ?= ?)?|login)\((?:${ARGUMENT}){1,4}\s{0,40}${STRING}\s{0,40}\)`,
  ],
  ["PDO(|mysqli|getConnection(", String.raw`\w{1,14}\((?:${ARGUMENT}){2}\s{0,40}${STRING}`],
  // A browser's saved session, SonarQube's token, Terraform's generated password and Redis's CONFIG GET.
  [
    "sess|Sess|SESS|.sid",
    String.raw`(?<="name": ?"[\w.-]{0,40})[\w.-]{4,40}",\s{0,40}"value": ?"(?<secret>[^\s"]{16,4096})"`,
  ],
  // Any cookie in a browser's saved state, but for those of analytics.
  [
    '"domain"',
    String.raw`(?<="name": ?"(?!_g|_fb|_hj|ajs_)[^\s"]{1,80}",\s{0,40}"value": ?"(?<secret>[^\s"]{20,4096})",\s{0,40})"`,
  ],
  // PowerShell takes the text as an argument or from a pipe.
  ["ConvertTo-Sec|convertto-sec", String.raw`\w{9}-\w{12}(?: {1,4}-(?!Key)\w{1,11}){0,3} {1,4}(?!-)${WORD}`],
  ["ConvertTo-Sec|convertto-sec", String.raw`(?<=${STRING} {0,4}\| {0,4})\w`],
  ["sonar.login", `sonar\\.login ?= ?${WORD}`],
  [
    'random_password"',
    String.raw`random_password"(?:(?!random_password")[\s\S]){0,1500}?"result": ?"(?<secret>[^\s"]{1,200})"`,
  ],
  ['requirepass"', String.raw`requirepass"\r?\n[^\n"]{0,40}${STRING}`],
  // A line of Postfix's sasl_passwd.
  [":587|:465", String.raw`:(?:587|465)[ \t]{1,40}(?<user>[\w.@+-]{1,80}):(?<secret>\S{6,200})(?=\r?\n|$)`],
  // Erlang.
  ['<<"', String.raw`(?<=(?:_key|token|secret), ?)<<"(?<secret>[^\s"]{1,200})`],
];

/** Terraform, AWS's Parameter Store and 1Password mark a secret entry, whatever its name. */
const SECRET_ENTRIES = ['sensitive": true', 'SecureString"', 'CONCEALED"'];
const KEY_VAULT = "vault.azure.net/secrets/";
const INSERTS = ["INSERT INTO ", "insert into "];
const COPY = "COPY ";

const PATTERNS = FORMS.flatMap(([marks, form]) =>
  marks.split("|").map((mark) => [mark, new RegExp(form, "dy")] as const),
);
export const FORM_MARKS = [...PATTERNS.map(([mark]) => mark), ...SECRET_ENTRIES, KEY_VAULT, COPY, ...INSERTS];
const MARK = new RegExp(FORM_MARKS.map((mark) => mark.replace(/[(*.]/g, "\\$&")).join("|"), "y");

/** A variable whose name says nothing, and whose value may be a key all the same. */
const VARIABLE = /=(?<=(?<![\w-])([A-Z][A-Z\d_]{2,80})=)(["']?)([\w+/.~-]{20,2000}={0,2})\2(?=[\s",]|$)/y;

function inVariables(text: string): Finding[] {
  const findings: Finding[] = [];
  for (let at = text.indexOf("="); at >= 0; at = text.indexOf("=", at + 1)) {
    // Nearly every sign in code follows a space or another sign.
    const match = text.charCodeAt(at - 1) > 47 && text[at - 1] !== "=" ? matchAt(VARIABLE, text, at) : null;
    if (match) findings.push(...inVariable(match));
  }
  return findings;
}

/** One mark may start another, as `mysql` does `mysqli`. */
const PATTERNS_BY_HEAD = new Map<string, typeof PATTERNS>();
for (const entry of PATTERNS) {
  const head = entry[0].slice(0, 3);
  PATTERNS_BY_HEAD.set(head, [...(PATTERNS_BY_HEAD.get(head) ?? []), entry]);
}

function inForms(text: string, at: number, genre: Genre): Finding[] {
  for (const [mark, pattern] of PATTERNS_BY_HEAD.get(text.slice(at, at + 3)) ?? []) {
    const match = text.startsWith(mark, at) ? matchAt(pattern, text, at) : null;
    const start = match?.indices?.groups?.secret?.[0];
    if (start === undefined) continue;
    const { secret = "", user = "", host } = match?.groups ?? {};
    const value = unescaped(secret, "backslash");
    // With no user beside it, a word here may as well be a flag's other meaning or a sentence.
    const isLikely = user !== "" || genre === "credentials" || isSecretValue("password", value, "quoted", "text");
    const server = host ?? (genre === "credentials" ? "." : "");
    return isLikely && isRealPassword(value, user, server, genre) ? [{ ...found(secret, start), value }] : [];
  }
  return [];
}

function inVariable({ 1: name = "", 2: quote = "", 3: value = "", index }: RegExpExecArray): Finding[] {
  const words = wordsOf(name);
  // A secret's name is judged with the other labels.
  if (!isUnexplainedRandom(words, value) || secretByName(words, value) !== undefined) return [];
  const isKey = looksRandom(value) && !isHarmless(value) && !isHarmlessByName(name, value);
  return isKey ? [found(value, index + 1 + quote.length, name)] : [];
}

function afterMark(text: string, mark: string, at: number, genre: Genre): Finding[] {
  if (mark === COPY) return secretsInCopy(text, at, genre);
  if (INSERTS.includes(mark)) return secretsInInsert(text, at, genre);
  if (SECRET_ENTRIES.includes(mark)) return entryValue("secret", text, at, genre);
  if (mark !== KEY_VAULT) return inForms(text, at, genre);
  // Azure prints the secret's name and tags before its value.
  const skipped = text.slice(at, at + 800).indexOf('"value"');
  return skipped < 0 ? [] : entryValue("secret", text, at + skipped, genre);
}

export function findForms(text: string, offsets: readonly number[], genre: Genre): Finding[] {
  const findings = inVariables(text);
  for (const at of offsets) {
    const mark = matchAt(MARK, text, at)?.[0];
    if (mark) for (const finding of afterMark(text, mark, at, genre)) findings.push(finding);
  }
  return findings;
}
