// Whether a value under a name is a secret, in text that is far more often code, an example or a translation.
import { secretByName, wordsOf } from "../../policy/detect/name";
import { findTokens } from "../../policy/detect/tokens";
import { changeRate, isGenerated, isObjectId, isPath, isUrl, isVersion } from "../../policy/detect/value-shape";
import type { Finding } from "./field";
import { isStandIn, pointsElsewhere } from "./stand-ins";

/**
 * What is known of a text. Any value under a secret's name counts among `credentials`, a plain word counts as a
 * password among `settings`, and only a generated value counts in `code`.
 */
export type Genre = "credentials" | "settings" | "text" | "code";

/** `setting` has no quotes but stands where no code does, as in `NAME=value`. `bare` may be an expression. */
export type Writing = "quoted" | "setting" | "bare";

/** People choose a `password`, and sometimes a `secret`. Under a `vague` name only a generated value counts. */
export type Role = "password" | "secret" | "vague";

const TRAILING =
  /(_(VALUE|DATA|(?<!KEY_)STRING|BASE|BASE64|B64|HEX|RAW|PLAIN|TEXT|PROD|PRODUCTION|DEV|STAGING|LIVE|V?\d+)|\d)+$/;
const PASSWORD =
  /(PASS_?(WORD|WD|PHRASE|CODE)|(^|_)(DB|PG|SSH|KEY|STORE|SMTP|ROOT|USER|ADMIN|BIND|REQUIRE|WIFI)?(PASS|PWD?|PSWD?)|PSK|MASTERAUTH|MNEMONIC)$/;
const SECRET =
  /(SECRET|CREDENTIALS?|CREDS|AUTHORIZATION|(API|ACCESS|SECRET|PRIVATE|AUTH|APP|MASTER|LICEN[CS]E|ACCOUNT|SIGNING|ENCRYPTION|SHARED|ADMIN|JWT|SESSION|HMAC)_?KEY|(API|ACCESS|AUTH|REFRESH|BEARER|SECRET|PRIVATE|BOT|ADMIN|SESSION)_?TOKEN|CLI_AUTH)$/;
const VAGUE =
  /(KEYS?|TOKENS?|SECRETS|AUTH|AUTH_IDENT|COOKIE|BEARER|JWT|SALT|PEPPER|SECRET_ID|_PAT)$|(^|_)(PASSWORD|SECRET|TOKEN|API_?KEY)_/;
/** Cursors, public halves, digests and the ids of keys. */
const NO_SECRET =
  /(NEXT|PAGE|PAGINATION|CONTINUATION|SYNC|CLIENT|REQUEST|IDEMPOTENCY|CANCEL\w*|[CX]SRF|AUTHENTICITY)_?TOKEN$|(^|_)(PUB|PUBLIC|PUBLISHABLE|HOST|SITE|CACHE|GPG|SSH|OBJECT|S3|WEB_?SOCKET|IDEMPOTENCY|TRANSLATION)_?KEY|(HASHED|ENCRYPTED|CRYPTED)_PASS|_(HASH|DIGEST|SHA\d*|FINGERPRINT|NAME|FILE|PATH|URL|URI|TYPE|ARN|JSON|YA?ML|TXT|[JT]S|PY|MD)$|(?<!SECRET)_ID$|^OLDPWD$|^USER_SIGNINGKEY$|^SIGNINGKEY$/;

function readRole(name: string): Role | undefined {
  const words = wordsOf(name).join("_");
  const ending = words.replace(TRAILING, "");
  if (NO_SECRET.test(ending)) return undefined;
  if (PASSWORD.test(ending)) return "password";
  if (SECRET.test(ending) || /^[A-Z\d_]+_TOKEN$/.test(name)) return "secret";
  return VAGUE.test(ending) ? "vague" : undefined;
}

const roles = new Map<string, Role | "none">();

/** Texts use the same names again and again, so they are remembered. */
export function roleOf(name: string): Role | undefined {
  let role = roles.get(name);
  if (role === undefined) {
    if (roles.size > 10_000) roles.clear();
    role = readRole(name) ?? "none";
    // A slice would keep its whole text in memory.
    roles.set(Buffer.from(name).toString(), role);
  }
  return role === "none" ? undefined : role;
}

const EXAMPLE =
  /example|placeholder|redacted|filtered|change[_-]?(me|this|it)|replace[_-]?(me|with|this)|(^|[^a-z])(your|dummy|sample|insert|todo)(?![a-z])|^your|[_-]here$|x{5}|\*{3}|\.{3}|…|•|^<.*>$|^\[.*\]$|^\(.*\)$/i;

/** An example, or a value that something has already hidden. */
export const isPlaceholder = (value: string): boolean =>
  EXAMPLE.test(value) || value.includes("[envgate:") || isStandIn(value) || /^(.)\1*$/.test(value);

const STOCK =
  /^(postgres(ql)?|root|toor|mysql|mariadb|redis|mongo(db)?|rabbit(mq)?|guest|admin|minio(admin)?|elastic|neo4j|sa|docker|dev(elopment)?|local|test(ing)?|app|user|db|homestead|sail|prisma|secret|pass(word|wd)?|pwd?|example|changeme)([_-]?(pass(word)?|pwd?|secret))?$/i;

/** A password that images, frameworks and tutorials ship with. */
export const isStock = (value: string): boolean => STOCK.test(value);

/** The machine itself, or a container's name. */
export const isLocalHost = (host: string): boolean =>
  /^([a-z][\w-]*|127(\.\d+){3}|0\.0\.0\.0|\[?::1\]?|[\w.-]+\.localhost|host\.(docker|containers)\.internal|)$/i.test(
    host,
  );

const DIGEST =
  /^(\$(\d[a-z]?|argon2\w*|scrypt|pbkdf2[\w-]*|apr1|[yPH])\$|\{[A-Z\d-]{3,12}\}|pbkdf2[_:]|scrypt:|sha\d+[:$-]|md5[\da-f]{32}$|SCRAM-SHA|\*[\dA-F]{40}$|h1:|ENC[[(]|\$ANSIBLE_VAULT|encrypted:)/;

/** As SOPS and Sealed Secrets write it, to be committed. The latter starts with the length of an RSA block. */
export const isCiphertext = (value: string): boolean => /^(ENC\[AES256_GCM,data:|Ag[A-D][A-Za-z\d+/]{64})/.test(value);

const PUBLIC_KEY =
  /^(ssh-(rsa|dss|ed25519) |ecdsa-sha2-|AAAA[BCE]\w{3}|age1|-----BEGIN|LS0tLS1CRUdJTi|MI[GI]\w{40}|MFkwEw|pk[_.]|arn:|0x[\da-fA-F]{1,40}$)/;
const FORMAT =
  /\\u[\da-fA-F]{4}|\\f[BIRP]|^%[\w(.-]{1,20}\)?[a-z]?$|%[sdvq](?![\w])|[#$]\{|\{\w*\}|^\$[A-Za-z_]+$|^\$[a-z_]\w*(->|[.[])|\\[dwsb][+*{]|\[[^\]]*\w-\w|^\^|\(\?|\.[*+]/;
const EXPRESSION =
  /^(null|void|true|false|this)\b|^[!&*@$:~-]{0,2}[A-Za-z_][\w$]*(\??\.[A-Za-z_$]|->|::[A-Za-z_]|[([<{]|\?\?|\|\||&&)|^[[{(<|>/\\=]|^[!&*@$:+-]{1,2}[A-Za-z_]\w*$/;
const TECHNICAL =
  /(^|[^a-z])(u?int|float|[uif]|base|utf|sha|md|aes|rsa|des|x|ipv|oauth|pkcs|pbkdf|[hre]s|argon|ed|v|s|ec|krb|win|char|bytes|varchar|arg|param)[_-]?(1|2|3|4|5|6|7|8|12|16|32|58|64|128|192|255|256|384|509|512|25519)(?!\d)/i;
const SECRET_WORD = /pass|pwd|secret|token|key|auth|cred|login/i;

/** The share of a text that a global pattern matches. Replacing the matches is several times slower. */
function shareOf(text: string, pattern: RegExp): number {
  let length = 0;
  for (const part of text.match(pattern) ?? []) length += part.length;
  return length / text.length;
}

/** Names and sentences are mostly words, and words have vowels. */
export const isWordy = (text: string): boolean =>
  shareOf(text, /(?:[A-Z]?[a-z]{3,}|(?<![A-Za-z\d])[A-Z]{3,}(?![A-Za-z\d])|[_./-]){1,50}/g) > 0.68 &&
  shareOf(text, /[aeiouy]/gi) > (changeRate(text) > 0.2 ? 0.28 : 0.2);

/** Made by a machine, with or without punctuation. */
export function looksRandom(value: string): boolean {
  if (value.length < 16 || /[^!-~]/.test(value)) return false;
  if (/^(0x)?[\da-f-]+$/i.test(value)) return /[a-f]/i.test(value) && /\d/.test(value);
  const letters = value.replace(/[^\w+/=-]/g, "");
  if (isWordy(value) || /sha-?(256|384|512)(?!~)/i.test(value) || letters.length < value.length * 0.6) return false;
  const leastChange = shareOf(value, /[aeiou]/gi) < 0.25 && !/^[a-z]{4,}[_-]/.test(value) ? 0.1 : 0.25;
  return isGenerated(letters) || changeRate(value) >= leastChange || (/\d/.test(value) && /[a-z\d]{20}/.test(value));
}

/** The text that a value is base64 for. */
export function decodedText(value: string): string | undefined {
  if (value.length < 4 || !/^[A-Za-z\d+/]+={0,2}$/.test(value)) return undefined;
  const text = Buffer.from(value, "base64").toString("latin1");
  return /^[\t\n\r -~]+$/.test(text) ? text : undefined;
}

export const isLogin = (value: string): boolean => /^[\w.@$-]*:[\s -~]*$/.test(decodedText(value) ?? "");

/** Digits or punctuation among letters, as people make a password. */
function looksChosen(value: string, writing: Writing): boolean {
  if (value.length < 6 || !/[A-Za-z]/.test(value) || /^[A-Z]+(_[A-Z\d]+)+$/.test(value)) return false;
  if (/^(abc|foo|bar|test|my_?pass(word)?|pass(word)?|secret|token|key)[_-]?(1|2|123\d*)$/.test(value)) return false;
  const digits = value.replace(/\D/g, "").length;
  if (/[!@#$%^&*+~?]./.test(value)) return digits > 0 || (writing !== "bare" && /[A-Z]/.test(value));
  if (digits === 0) return writing !== "bare" && /^[A-Z][a-z]+[A-Z]\w+!$/.test(value);
  if (TECHNICAL.test(value.replace(/([a-z])([A-Z])/g, "$1 $2")) && changeRate(value) < 0.4) return false;
  return writing !== "bare" || digits > 1 || changeRate(value) >= 0.3;
}

/** Words alone, which under a password's name are as often a translation, a type or another key. */
function isWordPassword(name: string, value: string, writing: Writing, genre: Genre): boolean {
  if (writing === "bare" || SECRET_WORD.test(value) || !/pass(word|wd|phrase)|_pass$|psk/i.test(name)) return false;
  if (/^\d{6,}$/.test(value)) return !"1234567890".startsWith(value);
  if (/^[a-z]{4,}(-[a-z]{3,}){2,}$/.test(value)) return true;
  if (/^(string|required|optional|hidden|unknown|undefined|boolean|disabled|enabled|default|prompt)$/i.test(value))
    return false;
  const isVariable = /^[A-Z\d_]+$/.test(name) && writing === "setting";
  return (isVariable || genre === "settings") && /^(?![A-Z_]+$)[A-Za-z][A-Za-z_-]{4,}!?$/.test(value);
}

function isPhrase(name: string, value: string, writing: Writing): boolean {
  if (/^([a-z]{4} ){3}[a-z]{4}$|^([a-z]{3,8} ){11,23}[a-z]{3,8}$/.test(value)) return true;
  const isPhraseName = /^[A-Z\d_]*(PASSPHRASE|_PASSWORD|PSK)$|^(wpa_)?(passphrase|psk)$/.test(name);
  return isPhraseName && writing !== "bare" && /^[a-z][\w ]{10,60}$/.test(value) && !SECRET_WORD.test(value);
}

const isAllPunctuation = (value: string): boolean =>
  value.length >= 32 && new Set(value.match(/[^\w\s]/g)).size >= 10 && !/[a-z]{7}|\\/.test(value);

/** Whatever its name says, the value is no secret. */
export const isHarmless = (value: string): boolean =>
  isPlaceholder(value) ||
  pointsElsewhere(value) ||
  DIGEST.test(value) ||
  isCiphertext(value) ||
  PUBLIC_KEY.test(value) ||
  isUrl(value);

/** A quick test that most of what code has after a secret's name fails. */
export const mayBeSecret = (value: string, isQuoted: boolean): boolean =>
  value.length >= 5 &&
  (isQuoted || !/^[a-z_]{1,40}(?:\.[A-Za-z_]{2,40}){1,6}(?:$|[([])|^[a-z_][A-Za-z_]{3,40}\(/.test(value));

export function isSecretValue(name: string, value: string, writing: Writing, genre: Genre): boolean {
  if (genre !== "credentials" && !mayBeSecret(value, writing !== "bare")) return false;
  const role = roleOf(name);
  // WordPress makes its keys and salts of every character, spaces too.
  if (/^[A-Z_]+_(KEY|SALT)$/.test(name) && writing === "quoted" && isAllPunctuation(value)) return true;
  if (role === undefined || value === "" || isHarmless(value) || isVersion(value) || isObjectId(value)) return false;
  if (/\s/.test(value)) return role === "password" && genre !== "code" && isPhrase(name, value, writing);
  const isRandom = looksRandom(value);
  if (isPath(value) && !(isRandom && /^\/[A-Za-z\d+/]+=*$/.test(value))) return false;
  // Random punctuation can look like anything, but has no words around it.
  const isNoise =
    isRandom &&
    /[^\w.]/.test(value) &&
    !/[a-z]{4}[.([]|\.[a-z]{4}|[(,][\w$]{1,3}[,)]|\(\)|[#$]\{\w+\}|\\[uf]/.test(value);
  const isCode = FORMAT.test(value) || (writing !== "quoted" && EXPRESSION.test(value));
  if (isCode && !isNoise && !(isRandom && /^[\w-]+(\.[\w-]+)*\.[\w-]{16,}$/.test(value))) return false;
  if (role === "vague") {
    if (/auth/i.test(name) && value.length >= 8 && isLogin(value)) return true;
    return isRandom && /^[\w+/=.~:|%-]+$/.test(value) && secretByName(wordsOf(name), value) !== undefined;
  }
  if (isRandom) return true;
  if (genre === "credentials") return secretByName(wordsOf(name), value) !== undefined || role === "password";
  // Whether a stock password opens anything depends on the host, which only a file's reader looks at.
  if (isStock(value))
    return genre === "settings" && role === "password" && writing !== "bare" && !SECRET_WORD.test(value);
  if (genre === "code" || /[^ -~]/.test(value.replace(/^(?=.*\d).*/, ""))) return false;
  const decoded = value.length >= 8 && value.length % 4 === 0 ? decodedText(value)?.trim() : undefined;
  if (decoded !== undefined && /^[\w!@#$%&*.-]{6,}$/.test(decoded)) return !isStock(decoded);
  // A Kubernetes Secret, a storage key or a header is named in lower-case words.
  if (role === "secret" && /^[a-z]+([_.:/-]([a-z]+\d?|\d))+$/.test(value)) return false;
  return looksChosen(value, writing) || (role === "password" && isWordPassword(name, value, writing, genre));
}

/** Names are printed and logged, so one that may itself be a secret is left out. */
export const printableName = (name: string | undefined): string | undefined =>
  name !== undefined &&
  /^[\w./ -]{1,100}$/.test(name) &&
  findTokens(name).length === 0 &&
  !name.split(/[_./ -]/).some(looksRandom)
    ? name
    : undefined;

const DATABASE = /postgres|mysql|maria|mongo|redis|rabbit|mssql|database|datasource|(?<![a-z])(db|pg)/i;
const HOST =
  /([\w.-]{0,40}?)(?:host(?:name)?|server|addr(?:ess)?)["']? {0,20}(?:=>|[:=,>]) {0,20}["']?([\w.-]*)|:\/\/(?:[^\s@]{0,200}@)?([\w.-]+)/gi;

/**
 * A stock password of a database whose settings name no host but the machine itself or a container. In a file that is not
 * known to hold credentials, any stock password that is no database's.
 */
export function isHarmlessStock({ name = "", value, start, end }: Finding, text: string, genre: Genre): boolean {
  if (!isStock(value) || roleOf(name) !== "password") return false;
  // A section ends at an empty line, a heading, or a key at the margin that opens another.
  const boundary = /\n(?:\s*\n|\[|[\w-]+:(?: &\w+)?\r?\n)/;
  const before = text
    .slice(Math.max(0, start - 400), start)
    .split(boundary)
    .at(-1);
  const section = `${before}${value}${text.slice(end, end + 400).split(boundary)[0]}`;
  const family = name.replace(/(root_?)?(pass(word|wd)?|pwd?)$/i, "").toLowerCase();
  const hosts = [...section.matchAll(HOST)]
    .filter(([, prefix]) =>
      prefix === undefined ? !/^[a-z_]+_$/.test(family) : prefix.toLowerCase().startsWith(family),
    )
    .map(([, , host, inUrl]) => host ?? inUrl ?? "");
  const isDatabase = DATABASE.test(family === "" ? text.slice(Math.max(0, start - 2000), end + 400) : family);
  return isDatabase ? hosts.every(isLocalHost) : genre !== "credentials";
}

/** The id or fingerprint by which settings choose a PGP key to sign with. */
export const isKeyFingerprint = ({ name = "", value, start, end }: Finding, text: string): boolean =>
  /^(0x)?([\da-f]{16}|[\da-f]{40})!?$/i.test(value) &&
  /^((default|sign(ing)?|gpg|pgp)[._-]?){0,2}key$/i.test(name) &&
  /gpg|pgp|\[signing\]/i.test(text.slice(Math.max(0, start - 120), end + 60));
