import { wordSet } from "../../base/glob";
import { isBuiltLikeKey } from "./key-shape";
import {
  isBareAddress,
  isBlank,
  isDuration,
  isGenerated,
  isMarkup,
  isNumber,
  isObjectId,
  isPath,
  isPlaceholder,
  isRandom,
  isSwitch,
  isUrl,
  isVersion,
} from "./value-shape";

const STRONG = wordSet(`PASSWORD PASSWORDS PASSWD PASSPHRASE PASSCODE SECRET SECRETS TOKEN CREDENTIAL CREDENTIALS CREDS
  APIKEY BEARER AUTHORIZATION MNEMONIC JWT PSK MACAROON`);

/** These also have harmless meanings, so they count only at the end of a name or with a generated value. */
const WEAK = wordSet(`KEY KEYS TOKENS AUTH OAUTH PASS PWD PW PSW PSWD PAT COOKIE COOKIES SALT PEPPER PIN OTP TOTP CRED
  SIGNATURE HMAC SAS`);

/** Names run together, as in PGPASSWORD, NGROK_AUTHTOKEN and SSHPASS. */
const GLUED_STRONG = /(PASSWORD|PASSWD|PASSPHRASE|SECRET|TOKEN|CREDENTIALS)$/;
const GLUED_WEAK =
  /(API|ACCESS|SECRET|PRIVATE|PRIV|AUTH|APP|MASTER|LICEN[CS]E|ACCOUNT|SIGNING|ENCRYPTION)KEY$|^(SSH|DB|PG|KEY|STORE|SMTP|ROOT|USER|ADMIN|BIND|RCON)(PASS|PWD?)$/;

/** After a secret word, these still name the secret itself. */
const TRAILING = wordSet(`VALUE CONTENT CONTENTS DATA STRING BASE BASE64 B64 JSON PEM HEX RAW PLAIN ENCODED PHRASE
  PROD PRODUCTION DEV STAGING TEST LIVE OLD NEW BACKUP RO RW READONLY`);

/** After a secret word, these make the variable a fact about a secret. */
const DESCRIPTIVE = wordSet(`FILE FILES FILENAME PATH DIR DIRECTORY FOLDER HOME ROOT LOCATION URL URI ENDPOINT HOST PORT
  SERVER DOMAIN ADDR ADDRESS SOCK SOCKET NAME NAMES ALIAS LABEL PREFIX ID IDS ARN REF TYPE KIND MODE METHOD SCHEME
  FORMAT ALGORITHM ALG PROVIDER BACKEND STORE STORAGE SOURCE HELPER COMMAND CMD PROGRAM SCOPE SCOPES AUDIENCE ISSUER
  USER USERNAME EMAIL OWNER REGION PROJECT VERSION TTL TIMEOUT EXPIRY EXPIRES EXPIRATION LIFETIME LIMIT BUDGET COUNT
  LENGTH SIZE POLICY ENABLED DISABLED REQUIRED FINGERPRINT THUMBPRINT ENV VAR VARIABLE BINDINGS PROMPT OPTS OPTIONS
  HEADER SYMBOL ALGO CIPHER ENCODING ENCODER HASHER STRATEGY DRIVER ENGINE MANAGER CLASS HANDLER PLUGIN CLAIM ATTRIBUTE
  ATTR FIELD COLUMN TABLE PARAM PARAMETER PATTERN REGEX RULE COMPLEXITY STRENGTH CHARSET CHARACTERS SUBJECT TEMPLATE
  TITLE MESSAGE TEXT HINT DESCRIPTION PLACEHOLDER DURATION VALIDITY INTERVAL PERIOD AGE EXPIRE LEEWAY SCHEDULE CRON
  ROUTE NAMESPACE MOUNT ROLE REALM AUD ISS SAMESITE LEVEL BEHAVIOR SUFFIX FILTER PROTOCOL PROTO IMAGE
  ROTATION FROM SENDER GROUP MODULE LINK PAGE`);

const isDescriptive = (word: string): boolean => DESCRIPTIVE.has(word) || DESCRIPTIVE.has(word.replace(/S$/, ""));

/** Before KEY, these make it a key that opens nothing. */
const HARMLESS_KEY = wordSet(`PUBLIC PUB PUBLISHABLE SITE SORT PARTITION FOREIGN CACHE IDEMPOTENCY ROUTING PROJECT ISSUE
  STEP GROUP OBJECT ROW HASH LEADER PREFIX HOT SHORTCUT BIND TRIGGER TOGGLE META MOD LOCK CONCURRENCY RESTORE
  CLAIM ATTRIBUTE LABEL ANNOTATION TOPOLOGY`);

const SWITCH_WORDS =
  wordSet(`NO USE IS HAS ENABLE DISABLE SKIP REQUIRE ALLOW SHOW DISPLAY HIDE WITH ASK STORE SAVE FORCE
  MASK RANDOM EMPTY ONETIME GENERATE CREATE RESET CHANGE UPDATE ROTATE CHECK VERIFY VALIDATE SEND LOG PERSIST ENCRYPT
  CORS`);

/** With one of these in its name, a number is an amount. */
const AMOUNT_WORDS = wordSet(
  "MAX MAXIMUM MIN MINIMUM NUM LIMIT PER TIMEOUT TTL EXPIRE EXPIRY LIFETIME LENGTH THROTTLE CHUNK GPIO BCRYPT",
);

/** Under a weak word, these name a way to sign in, or the field that something is read from. */
const SETTING_VALUES = wordSet(`basic bearer digest ntlm oauth oauth2 oidc openid saml ldap token trust md5 plain simple
  login required optional internal external local anonymous jwt kerberos gssapi sasl cram-md5 cram_md5 scram-sha-256
  xoauth2 htpasswd iam apikey api_key session cookie header proxy lax strict email mail sub name username uid id
  preferred_username groups roles cn samaccountname sessionid tls ssl starttls database google github
  client_secret_post client_secret_basic hs256 hs384 hs512 rs256 rs384 rs512 es256 es384 eddsa`);

/** A value under one of these last words names a thing, unless it is random in both letter cases. */
const THINGS = wordSet(`IMAGE REF RELEASE BUCKET CONTAINER POD NAMESPACE CLUSTER HOST DOMAIN QUEUE TOPIC VOLUME NETWORK
  DATABASE DB TABLE INDEX PROJECT TENANT ACCOUNT ORG ORGANIZATION WORKSPACE ZONE MODEL USER USERNAME SLUG PREFIX SUFFIX
  LABEL FILE GROUP IDENTIFIER`);

/** Last words for ids, and for values that are made to be published. */
const PUBLISHED = wordSet("CLIENTID TENANTID PUBLICKEY SITEKEY SRI FOLDER PLAYLIST");

/** A random value under one of these is an identifier or a digest. */
const IDENTIFYING =
  wordSet(`ID IDS SID UID UIDS OCID UUID GUID HASH SHA SHA1 SHA256 SHA512 MD5 SUM CHECKSUM DIGEST INTEGRITY COMMIT REV
  REVISION FINGERPRINT THUMBPRINT PUBLIC PUB PUBKEY PUBLISHABLE SITE CERT CERTIFICATE CA NAME HOSTNAME VERSION TAG
  BRANCH NONCE ETAG TRACE WATCHES PATH DIR INSTANCE ADDRESS`);

export function wordsOf(name: string): string[] {
  const spaced = /[a-z]/.test(name) ? name.replace(/([a-z])([A-Z])/g, "$1_$2") : name;
  return spaced.toUpperCase().match(/[A-Z\d]+/g) ?? [];
}

/** A wallet's recovery phrase is twelve to twenty-four short words. */
const isRecoveryPhrase = (words: string[], value: string): boolean =>
  words.some((word) => /^(SEED|PHRASE|RECOVERY|WALLET)$/.test(word)) && /^([a-z]{3,8} ){11,23}[a-z]{3,8}$/.test(value);

/** Two words that are harmless apart. */
const SECRET_PAIR = /^((ACCESS|RECOVERY|UNLOCK|ACTIVATION)_CODE|SNMP_COMMUNITY)$/;

function strengthOf(numbered: string): "strong" | "weak" | undefined {
  const word = numbered.replace(/(?<=\D)\d{1,3}$/, "");
  if (STRONG.has(word) || GLUED_STRONG.test(word)) return "strong";
  return WEAK.has(word) || GLUED_WEAK.test(word) ? "weak" : undefined;
}

/** Web frameworks ship `NEXT_PUBLIC_*` and the like to every browser, but real keys get put there by mistake. */
const isBrowserKey = (words: string[]): boolean =>
  words.slice(0, 2).includes("PUBLIC") &&
  !/API|ACCESS|SECRET|PRIVATE|SERVICE|ADMIN|MASTER|CRYPT|SIGN/.test(words.join("_"));

/** As a cache's key does: `Linux-node-<hash>`. */
const endsInDigest = (value: string): boolean => /^([\w.]{1,12}-){2,8}([\da-f]{40}|[\da-f]{64})$/.test(value);

const areFingerprints = (value: string): boolean =>
  value
    .trim()
    .split(/\s+/)
    .every((part) => /^(0x)?[\dA-F]{8,40}$/.test(part));

/** A Kubernetes Secret or a cookie is given by its name, which is a few lower-case words. */
function namesSecret(before: string, word: string, value: string): boolean {
  const isResource = word.startsWith("SECRET") && /^(PULL|TLS|EXISTING)$/.test(before);
  const isCookie = word === "COOKIE" && /^(TOKEN|JWT|CSRF)$/.test(before);
  return (isResource || isCookie) && /^[a-z][a-z_,-]{0,60}$/.test(value);
}

function endsInSecret(words: string[], at: number, value: string): boolean {
  const word = words[at] ?? "";
  const before = words[at - 1] ?? "";
  const isStrong = strengthOf(word) === "strong";
  if (isSwitch(value)) return isStrong && value.length === 1 && !words.some((other) => SWITCH_WORDS.has(other));
  if (isMarkup(value) || isBareAddress(value)) return false;
  if (words.some((other) => AMOUNT_WORDS.has(other)) && (isNumber(value) || isDuration(value))) return false;
  if (/PASS(WORD|WD|PHRASE|CODE)/.test(word)) return !/^(\/(var\/)?run\/secrets\/|~\/)/.test(value);
  if (isPath(value) || isVersion(value)) return false;
  if (namesSecret(before, word, value)) return false;
  if (isStrong) return true;
  if (/^(O?AUTH|KEY|COOKIES?|SIGNATURE)$/.test(word) && SETTING_VALUES.has(value.toLowerCase())) return false;
  // Container images list the fingerprints of the keys that signed their sources.
  if ((before === "GPG" || before === "PGP") && word.startsWith("KEY") && areFingerprints(value)) return false;
  // A proxy passes requests to a URL, and an instance's signature only identifies it.
  if ((word === "PASS" && isUrl(value)) || (word === "SIGNATURE" && IDENTIFYING.has(before))) return false;
  if (word === "TOKENS" || word === "KEYS") return !isNumber(value) && !HARMLESS_KEY.has(before) && value.length >= 16;
  if (/^(O?AUTH|SIGNATURE|COOKIES|PIN)$/.test(word)) return !isUrl(value) && !/^(password$|v?\d+\.\d)/i.test(value);
  if (word !== "KEY") return true;
  if (before.startsWith("PUB") || before === "SITE" || isBrowserKey(words)) return false;
  // A queue's routing key is a few words; a pager's is generated, and lets anyone raise alerts.
  if (HARMLESS_KEY.has(before))
    return before === "ROUTING" ? isGenerated(value) : isRandom(value) && !endsInDigest(value);
  if (before === "SESSION") return !isNumber(value);
  return !/^(\^.{1,4}|(ctrl|alt|shift|[CM])[-+]\S{1,12}|(ssh-(rsa|ed25519)|ecdsa-sha2-\w+) .*)$/i.test(value);
}

function mentionsSecret(words: string[], at: number, value: string): boolean {
  const after = words.slice(at + 1);
  const phrase = words.slice(Math.max(0, at - 1)).join("_");
  if (/(^|_)(SECRET_ID|ACCESS_KEY_ID)$/.test(phrase)) return phrase.endsWith("KEY_ID") || isGenerated(value);
  if (isSwitch(value) || isNumber(value) || isPath(value) || isUrl(value) || isVersion(value)) return false;
  if (isDuration(value) || isMarkup(value) || SETTING_VALUES.has(value.toLowerCase())) return false;
  if (after.some((word) => IDENTIFYING.has(word)) || HARMLESS_KEY.has(words[at - 1] ?? "")) return false;
  if (after.some(isDescriptive)) {
    const mayBeItself = after.some((word) => /^(HEADER|TEXT|ROLE|MANAGER|ENGINE|PLUGIN|IMAGE|MESSAGE)$/.test(word));
    return mayBeItself ? isGenerated(value) : isRandom(value);
  }
  if (words[at]?.startsWith("COOKIE") && /=./.test(value)) return true;
  const afterUser = value.slice(value.indexOf(":") + 1);
  return isGenerated(afterUser) || strengthOf(words[at] ?? "") === "strong" || /^(API|ACCESS|PRIVATE)_KEY/.test(phrase);
}

/** Why a name and its value together make a secret, or undefined if they do not. */
export function secretByName(words: string[], value: string): string | undefined {
  const at = words.findLastIndex((word) => strengthOf(word) !== undefined);
  if (at < 0 && value.includes(" ") && isRecoveryPhrase(words, value)) return "it holds a recovery phrase";
  const ending = words.slice(-2).join("_");
  if (SECRET_PAIR.test(ending) && !isBlank(value) && !isSwitch(value)) return `its name ends in ${ending}`;
  if (at < 0 || isBlank(value) || isPlaceholder(value)) return undefined;
  const isLast = words.slice(at + 1).every((word) => TRAILING.has(word) || /^V?\d+$/.test(word));
  if (!(isLast ? endsInSecret : mentionsSecret)(words, at, value)) return undefined;
  let start = at;
  while (start > 0 && /^(SECRET|ACCESS|API|PRIVATE)$/.test(words[start - 1] ?? "")) start--;
  return `its name ${at === words.length - 1 ? "ends in" : "holds"} ${words.slice(start, at + 1).join("_")}`;
}

export const hasSecretWord = (words: readonly string[]): boolean =>
  words.some((word) => strengthOf(word) !== undefined);

export const isStrongName = (words: string[]): boolean =>
  words.some((word) => strengthOf(word) === "strong") ||
  /(API|ACCESS|ACCOUNT|PRIVATE)_?KEY$|^PWD$/.test(words.join("_"));

/** Last words that make a generated value a secret, and say nothing of any other value. */
function hintsAtSecret(word: string): boolean {
  const kind = /^(.+)KEY$/.exec(word)?.[1];
  if (kind) return !HARMLESS_KEY.has(kind) && !/(PUB|PUBLIC|HOST|GPG)$/.test(kind);
  return /^(LICEN[CS]E|SERIAL|DSN|WEBHOOK|SEED|API|PRIVATE|ACCESS|AK|SK|PK|CODE|LOGIN|HEADER|[CX]SRF)$/.test(word);
}

/** Model names and versions mix cases and digits too, but in short pieces. */
const isKeyLike = (text: string, shortest = 24): boolean =>
  isRandom(text, shortest) && /[A-Za-z\d]{16}/.test(text) && !endsInDigest(text);

/** Hosted nodes and push services take their key as the end of the URL. */
function endsInKey(words: string[], url: string): boolean {
  const has = (pattern: RegExp): boolean => words.some((word) => pattern.test(word));
  if (has(/^RPC$/) && isGenerated(url.split("/").findLast(Boolean) ?? "")) return true;
  // The random part of a base URL or an issuer names a tenant, whose key travels apart.
  if (/(^|_)(BASE_URL|API_BASE)$/.test(words.join("_")) || has(/^(OIDC|O?AUTH|SSO|ISSUER)$/)) return false;
  const end = url.split(/[?#]/, 1)[0]?.split("/").slice(3).findLast(Boolean) ?? "";
  return isKeyLike(end, 20) || (has(/^(NODE|PROVIDER|PUSH|PING)$/) && /^[\da-f-]{32,}$/.test(end));
}

/** The items of a list with no white space. Prose and flags are left alone, and pairs are judged by their keys. */
const itemsOf = (value: string): string[] =>
  /^[[{(-]|\s|:\/\//.test(value)
    ? []
    : value
        .replace(/%(2B|2F|3D)/gi, "+")
        .split(/[,;:&|]/)
        .filter((item) => !/=[^=]/.test(item) && !isPath(item) && !isObjectId(item));

/** A long random value under a name that does not call it an identifier. */
export function isUnexplainedRandom(words: string[], value: string): boolean {
  if (value.length < 16 || isPath(value) || isObjectId(value)) return false;
  const last = words.at(-1) ?? "";
  if (words.slice(-2).join("_") === "API_HASH") return isGenerated(value);
  // Some vendors call the token itself an id, so there the value decides.
  const isTokenId = words.slice(-2).join("_") === "TOKEN_ID";
  if (PUBLISHED.has(last) || (!isTokenId && words.some((word) => IDENTIFYING.has(word)))) return false;
  // Vendors call their key's header anything, as in `x-vendor-team=…`.
  if (last === "HEADERS") return value.split(/[\s=:,"]+/).some(isGenerated);
  if (isUrl(value)) return endsInKey(words, value);
  if (hintsAtSecret(last) && isGenerated(value)) return true;
  if (words.includes("API") && /^[\da-f]{32}$/.test(value)) return true;
  if ([value, ...itemsOf(value)].some((item) => isKeyLike(item))) return true;
  return !THINGS.has(last) && isBuiltLikeKey(value);
}
