// Whether a field is a secret as a whole, and otherwise which parts of it are.
import { classify, holdsSecret } from "../../policy/detect/classify";
import { decodings } from "../../policy/detect/embedded";
import { isStrongName, wordsOf } from "../../policy/detect/name";
import { WITHHELD } from "../../policy/detect/redact";
import { isDistinctive, isGenerated, isPath, isSwitch, isUrl } from "../../policy/detect/value-shape";
import { type Field, type Finding, rawOffsets, shifted, unescaped } from "./field";
import { findSecrets } from "./find";
import type { FileType } from "./format";
import { isCiphertext, isLogin, isSecretValue } from "./plausible";
import { pathStart } from "./shapes";
import { ENCODED, ENCODED_LOGIN, isStandIn, pointsElsewhere } from "./stand-ins";

/** Keys of particular programs whose words do not say that they hold a secret. */
const SECRET_KEYS = /^(npmAuthIdent|requirepass|masterauth|bindpw|rootpw|access-tokens|key\d|sas_url)$/i;

/** Keys of particular programs that sound like secrets, and name a program, a method or a public key. */
const HARMLESS_KEYS =
  /^(user\.)?signingkey$|^signing\.keyId$|credential[_-]?(process|providers?)$|^(passwordeval|passcmd|key_?file|publicKeyToken|aws(AuthRefresh|CredentialExport))$|_credentials_store$/i;

/** Outside the environment these mostly mean something else, such as a key of the keyboard or of a table. */
const VAGUE_NAME =
  /^(?!.*(MASTER|CRYPT|SIGN.*KEY|LICEN|APP_|AUTH_KEY|CLIENT))(.*_)?(KEYS?|O?AUTH|PIN|SIGNATURE|COOKIES?|TOKENS)$/;

const PUBLIC_KEY =
  /^(ssh-(rsa|dss|ed25519) |ecdsa-sha2-|age1|-----BEGIN (CERTIFICATE|[A-Z ]*PUBLIC KEY))|^[\w.-]+-\d:[\w+/]{43}=/;

const namesVariable = (value: string): boolean => /^[A-Z]+(_[A-Z]+)*_(KEY|TOKEN|SECRET|PASSWORD)$/.test(value);

/** A key that is a host, as in Composer's `"github-oauth": { "github.com": … }`, says less than its table's. */
function labelOf({ name, parent = "", value }: Field, file: FileType): string {
  if (SECRET_KEYS.test(name) && (!/^key\d$/i.test(name) || isGenerated(value))) return "password";
  // As in curl's `user = name:password`.
  if (/^(proxy-)?user$/.test(name) && /^[A-Za-z][\w.@-]*:\S+$/.test(value) && file.kind && file.format === "text")
    return "password";
  const isHost = /^[a-z\d.-]+\.(com|org|net|io|dev)$/.test(name);
  const isListed = /(tokens?|secrets|passwords|keys)$/i.test(parent) && isGenerated(value) && !/id$/i.test(name);
  return isHost || isListed ? parent : name;
}

function isMistakenByName(field: Field, label: string, value: string, file: FileType): boolean {
  if (file.genre !== "credentials")
    return !isSecretValue(
      label,
      value,
      field.isDoubtful || field.isNumber || file.format === "text" ? "bare" : "quoted",
      file.genre,
    );
  if (file.isEnvironment) return field.isDoubtful === true && !isDistinctive(value);
  const words = wordsOf(label);
  if (isSwitch(value) || namesVariable(value) || (field.isNumber && !/pass|pin$/i.test(label))) return true;
  const looksMade =
    isGenerated(value) || /^(?=.*\d)\S{16,}$|^[\w.@-]+:[^\s/]{4,}$/.test(value) || decodings(value).length > 0;
  return !isStrongName(words) && VAGUE_NAME.test(words.join("_")) && label !== "_auth" && !looksMade && !isLogin(value);
}

function isWholeSecret(field: Field, value: string, file: FileType): boolean {
  if (value === "" || isStandIn(value) || value.endsWith(`/${WITHHELD}`) || pointsElsewhere(value)) return false;
  if (file.format === "shell" && /^[$`]\w*$|^\$\w+\W|^`|\$\(/.test(value) && !/^\$\d\w\$/.test(value)) return false;
  if (HARMLESS_KEYS.test(field.name) || (PUBLIC_KEY.test(value) && !value.includes("PRIVATE KEY"))) return false;
  if (isCiphertext(value)) return false;
  const label = labelOf(field, file);
  const verdict = classify(label, value);
  if (!holdsSecret(verdict) || (verdict.rule === "credential-random" && file.genre !== "credentials"))
    return file.listsSecrets && isGenerated(value) && !/(id|hash|name|print)$/i.test(label);
  if (/-(name|known)$/.test(verdict.rule)) return !isMistakenByName(field, label, value, file);
  if (/-(url|embedded)$/.test(verdict.rule)) return false;
  // Elsewhere the search of the text finds these, and knows an example from a token.
  if (file.genre !== "credentials") return false;
  if (verdict.rule === "credential-random") return !value.includes(WITHHELD) && !isPath(value);
  if (verdict.rule === "credential-encoded")
    return !value.includes(WITHHELD) && !value.includes(ENCODED_LOGIN) && !/\s/.test(value);
  if (verdict.rule === "credential-private-key") return !value.includes("-----BEGIN");
  return verdict.rule === "credential-webhook" || /^[\w.+/=:|~-]+$/.test(value.includes("://") ? "" : value);
}

function standInFor({ name, isNumber }: Field, value: string): string | undefined {
  if (isNumber) return `"${WITHHELD}"`;
  if (/^(_?auth|npmAuthIdent|authorization|extraheader)$/i.test(name) && isLogin(value)) return ENCODED_LOGIN;
  return /^_password$|-data$/.test(name) ? ENCODED : undefined;
}

/** What comes before and after the secret itself: a header's scheme, or the variable that it is the default of. */
function margins(value: string): [number, number] {
  const variable = /^\$\{\w+:?[-=](?=[^{}]*\}$)/.exec(value)?.[0];
  return variable ? [variable.length, 1] : [/^(Bearer|Basic|Token) +(?=\S+$)/i.exec(value)?.[0].length ?? 0, 0];
}

/** The secrets that only show once the value's escapes, folds and quotes are undone. */
function partsOf(field: Field, raw: string, { genre }: FileType): Finding[] {
  const plain = unescaped(raw, field.escapes);
  let parts = findSecrets(plain, genre);
  if (field.escapes && plain !== raw && parts.length > 0) {
    const offsets = rawOffsets(raw, field.escapes);
    parts = parts.map((part) => ({ ...part, start: offsets[part.start] ?? 0, end: offsets[part.end] ?? raw.length }));
  }
  if (plain === field.value) return parts;
  // A secret that is folded over lines, or put together from quoted pieces, has no place of its own.
  const read = findSecrets(field.value, genre);
  const located = new Set(parts.map(({ value }) => value));
  return read.every(({ value }) => located.has(value))
    ? parts
    : read.map((part) => ({ ...part, start: 0, end: raw.length }));
}

/** `raw` is the value as it is written. */
export function secretsInField(field: Field, raw: string, file: FileType): Finding[] {
  const [before, after] = margins(field.value);
  const value = field.value.slice(before, field.value.length - after);
  const name = field.name || undefined;
  if (!isWholeSecret(field, value, file)) {
    const parts = raw === field.value ? [] : partsOf(field, raw, file);
    return parts.map((part) => ({ ...shifted(part, field.start), name: name ?? part.name }));
  }
  // What is left of a URL must still be one.
  const skipped = before + (isUrl(value) && !value.includes("@") ? pathStart(value) : 0);
  const isVerbatim = raw.startsWith(field.value.slice(0, skipped)) && skipped < field.value.length;
  const span = isVerbatim ? { start: field.start + skipped, end: field.end - after } : field;
  const secret = isVerbatim ? field.value.slice(skipped, field.value.length - after) : value;
  return [{ name, value: secret, start: span.start, end: span.end, standIn: standInFor(field, value) }];
}
