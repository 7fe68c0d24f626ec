// Secrets that are one part of a longer value. Each search looks at a character a bounded number of times.
import { isStrongName, secretByName, wordsOf } from "./name";
import { isBlank, isGenerated, isNumber, isPath, isReference, isSwitch } from "./value-shape";

function secretInUrl(afterScheme: string): string | undefined {
  const authority = afterScheme.split("/", 1)[0] ?? "";
  // A password may hold an unescaped slash, but `host:8080/a@b` and `host/a:b@c` hold no password.
  const hasUnescapedSlash = !authority.includes("@") && /^[^:[]*:(?!\d*$)/.test(authority);
  const end = hasUnescapedSlash ? afterScheme.indexOf("@") : authority.lastIndexOf("@");
  if (end < 0) return undefined;
  const userInfo = afterScheme.slice(0, end);
  const colon = userInfo.indexOf(":");
  const [user, password] = colon < 0 ? [userInfo, ""] : [userInfo.slice(0, colon), userInfo.slice(colon + 1)];
  if (isGenerated(user) && /^(x-oauth-basic)?$/.test(password)) return user;
  return password === "" || isReference(password) ? undefined : password;
}

/** Passwords, and tokens given as the user, in URLs and in the connection strings of MySQL and Oracle. */
export function findUrlSecrets(text: string): string[] {
  if (!text.includes("@")) return [];
  return text.split(/[\s"]+/).flatMap((word) => {
    const urls = word.split("://").slice(1);
    if (urls.length > 0) return urls.flatMap((url) => secretInUrl(url) ?? []);
    const match =
      /^[\w.-]+:([^@]+)@(?:tcp\(|unix\(|[\w.-]+:\d+(?:\/|$))/.exec(word) ??
      /^(?:jdbc:oracle:\w+:)?\w+\/([^@/]+)@(?:\/\/)?[\w.-]+:\d+[/:]/.exec(word);
    return match?.[1] === undefined || isReference(match[1]) ? [] : [match[1]];
  });
}

/** Whoever knows the URL of an incoming webhook can post to it. */
export function isWebhook(words: string[], value: string): boolean {
  if (!value.includes("hook") && !words.some((word) => word.endsWith("HOOK"))) return false;
  const [, host = "", path = ""] = /^https?:\/\/([^/\s]+)\/(\S+)$/.exec(value) ?? [];
  if (path === "") return false;
  const segments = path.split(/[/?=&#]/).filter(Boolean);
  const isHookAddress = /(^|\.)(web)?hooks?\./.test(host) || segments.some((part) => /^(web)?hook(s|b2)?$/.test(part));
  const isHookName = words.includes("WEBHOOK") || words.includes("HOOK");
  // A path of plain words that ends in this one is the application's own receiver.
  const isReceiver = !/hooks?\./.test(host) && /^(([a-z-]{1,12}|v\d)\/){1,6}(web)?hooks?\/?$/.test(path);
  const hasAddressee = segments.length >= 3 && !isReceiver;
  return (isHookAddress && hasAddressee) || ((isHookAddress || isHookName) && segments.some(isGenerated));
}

// `key=value`, `"key": "value"`, `Header: value` and `--key value`. The value is only looked ahead at, since it may
// hold more pairs, as a URL's query does.
const PAIR = /(?<![\w.*-])(-{0,2})([A-Za-z_][\w.-]{0,80})(\\?["']\s{0,8}[:=]\s{0,8}|\s?=\s?|:\s?|\s)(?=\\?(["']?)(.))/g;
const SCHEME = /(?<![\w-])(?:Bearer|Basic) ([\w+/=.~-]{6,})/g;
const LOGIN_FLAG = /(?:^|\s)(?:-u|--user|--proxy-user)[ =]["']?[^\s:]{1,80}:(?!\d+(?:\s|$))([^\s"']+)/g;
/** "Add --token option to the tool" speaks of a flag, and gives it no value. */
const WORD_AFTER_FLAG =
  /^(options?|flags?|arguments?|parameters?|support|handling|to|is|and|or|for|in|from|when|with)$/;
const LONGEST_PART = 256;

function isSecretPair(words: string[], value: string, isProse: boolean): boolean {
  if (!isStrongName(words.slice(-2)) && !/\d|[A-Z]/.test(value)) return false;
  if (isBlank(value) || isSwitch(value) || isReference(value) || isPath(value) || /^[[-]/.test(value)) return false;
  if (isNumber(value) && value.length < 4) return false;
  if (/^(SIG|KEY|CODE|SIGNATURE)$/.test(words.at(-1) ?? "") && isGenerated(value)) return !words.includes("PUBLIC");
  if (secretByName(words, value) === undefined) return false;
  if (isGenerated(value) || (words.at(-1) === "COOKIE" && /=./.test(value))) return true;
  // "fix token: handle expiry" is a sentence, and "secret:name" is a piece of an ARN.
  return isStrongName(words.slice(-2)) && !(isProse && /^[A-Za-z]{1,15}[.,]?$/.test(value));
}

/** Secrets inside JSON, headers, flags, queries and `key=value;` connection strings. */
export function findPairedSecrets(text: string): string[] {
  // A path or a URL with no query has no pairs, and compiling the patterns is slow.
  if (!/[=\s]|:(?!\/)/.test(text)) return [];
  const found: string[] = [];
  let foundUpTo = 0;
  for (const match of text.matchAll(PAIR)) {
    const [whole, dashes, key = "", separator = "", quote] = match;
    if (match.index < foundUpTo || (separator.trim() === "" && !dashes)) continue;
    if (!/key|pass|pwd|secret|token|auth|cred|cookie|sig|bearer|jwt|code|pat$/i.test(key)) continue;
    const rest = text.slice(match.index + whole.length, match.index + whole.length + LONGEST_PART);
    const unquoted = quote ? rest.slice(rest.indexOf(quote) + 1) : rest;
    const withoutScheme = unquoted.replace(/^(Bearer|Basic|Token|Bot) /i, "");
    const value = withoutScheme.split(quote ? /\\?["']/ : /[\s;&,"'})]/, 1)[0] ?? "";
    if (separator === ":" && !key.includes("-") && !/^authorization$/i.test(key) && !isGenerated(value)) continue;
    if (separator.trim() === "" && WORD_AFTER_FLAG.test(value)) continue;
    const isProse = separator.startsWith(":") && withoutScheme === unquoted && !key.includes("-");
    if (!isSecretPair(wordsOf(key), value, isProse)) continue;
    found.push(value);
    foundUpTo = match.index + whole.length + value.length;
  }
  for (const [, value = ""] of text.matchAll(SCHEME)) if (!/^[A-Z]?[a-z-]+\.?$/.test(value)) found.push(value);
  for (const [, value = ""] of text.matchAll(LOGIN_FLAG)) if (!isReference(value)) found.push(value);
  return found;
}

/** Unlike `decodeURIComponent`, this leaves a stray `%` as it is. */
export const percentDecoded = (text: string): string =>
  text.replace(/(%[\da-f]{2})+/gi, (run) => Buffer.from(run.replaceAll("%", ""), "hex").toString());

/** The readable text hidden in a value by base64 or percent-encoding. */
export function decodings(text: string): string[] {
  const decoded = (text.match(/[\w+/-]{16,}/g) ?? [])
    .map((run) => Buffer.from(run, "base64").toString("latin1"))
    .filter((bytes) => /^[\t\n\r -~]+$/.test(bytes));
  if (!/%[\da-f]{2}/i.test(text)) return decoded;
  return [...decoded, percentDecoded(text)];
}
