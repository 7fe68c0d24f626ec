// Where the secrets are that show by their shape, or by a label inside a longer text.
import { findPairedSecrets, findUrlSecrets, isWebhook } from "../../policy/detect/embedded";
import { findTokens } from "../../policy/detect/tokens";
import { isGenerated } from "../../policy/detect/value-shape";
import { type Finding, shifted } from "./field";
import { ENCODED_LOGIN, isStandIn, pointsElsewhere } from "./stand-ins";

const found = (value: string, start: number): Finding => ({ name: undefined, value, start, end: start + value.length });

/** The finders give values in order but no offsets. `fits` tells a password from a user of the same name. */
function locate(line: string, values: readonly string[], fits: (start: number, end: number) => boolean): Finding[] {
  let cursor = 0;
  // Searching again for a value that fits nowhere would take quadratic time.
  const misfits = new Set<string>();
  const search = (value: string, from: number): number => {
    let at = line.indexOf(value, from);
    while (at >= 0 && !fits(at, at + value.length)) at = line.indexOf(value, at + 1);
    return at;
  };
  return values.map((value) => {
    let at = misfits.has(value) ? -1 : search(value, cursor);
    if (at < 0 && !misfits.has(value)) at = search(value, 0);
    if (at < 0) {
      misfits.add(value);
      at = line.indexOf(value);
    }
    cursor = at + value.length;
    return found(value, at);
  });
}

function byLine(text: string, find: (line: string) => Finding[]): Finding[] {
  return [...text.matchAll(/.{6,}/g)]
    .flatMap(({ 0: line, index }) => find(line).map((item) => shifted(item, index)))
    .filter(({ value }) => value !== "" && !isStandIn(value) && !pointsElsewhere(value));
}

const KEY_BLOCK =
  /-----BEGIN [A-Z\d ]{0,30}PRIVATE KEY(?: BLOCK)?-----((?:[^-]+|-(?!----))*)(-----END [A-Z\d ]{0,50}-----)?/g;

/** A header alone, as in a program that reads keys, is no key. */
export function findKeyBlocks(text: string): Finding[] {
  if (!text.includes("PRIVATE KEY")) return [];
  return [...text.matchAll(KEY_BLOCK)].flatMap(({ 0: block, 1: body = "", 2: footer, index }) => {
    const hasKeyLine = /[A-Za-z\d+/]{40}/.test(body.slice(0, 400));
    if (footer) return hasKeyLine || /^\s+\w[\w\s+/=]*$/.test(body) ? [found(block, index)] : [];
    const cutShort = /^.{11,}?-----(?:(?:\s|\\n)+[A-Za-z\d+/=]{16,})*/.exec(block)?.[0] ?? block;
    return hasKeyLine ? [found(cutShort, index)] : [];
  });
}

/** The secret of a URL that is one: all after the host. */
export const pathStart = (url: string): number => /^https?:\/\/[^/]+\//.exec(url)?.[0].length ?? 0;

/** Conda's channels carry their token in the path. */
const findChannelTokens = (text: string): Finding[] =>
  [...text.matchAll(/\/t\/(\w\w-[\da-f-]{36})/g)].map(({ 1: token = "", index }) => found(token, index + "/t/".length));

function findWebhooks(line: string): Finding[] {
  if (!line.includes("hook")) return [];
  return [...line.matchAll(/https:\/\/[^\s"'<>)\\]+/g)]
    .filter(([url]) => isWebhook([], url) && /[\w-]{20}/.test(url))
    .map(({ 0: url, index }) => found(url.slice(pathStart(url)), index + pathStart(url)));
}

/** Private keys, tokens, webhooks and the passwords in URLs. */
export function findShapes(text: string): Finding[] {
  const tokens = locate(text, findTokens(text), () => true);
  const inUrls = (line: string): Finding[] => [
    ...locate(
      line,
      findUrlSecrets(line),
      (start, end) => /[:/]/.test(line[start - 1] ?? "") && /^(@|:@|:x-oauth)/.test(line.slice(end, end + 8)),
    ),
    ...findWebhooks(line),
  ];
  return [
    ...findKeyBlocks(text),
    ...tokens,
    ...findChannelTokens(text),
    ...lastGroups(text, [COOKIE_LINE]).filter(({ value }) => !isStandIn(value)),
    ...(/@|hook/.test(text) ? byLine(text, inUrls) : []),
  ];
}

const HINT = /key|pass|pwd|secret|token|auth|cred|cookie|sig|bearer|basic|jwt|code|pat\b|-u\b|-user|mysql|mariadb/i;
const LABEL = /(?<![\w.-])([\w.-]+)\\?["']?\s*[:= ]\s*\\?["']?(?:(?:Bearer|Basic|Token|Bot) )?$/i;
const LOGIN_OR_SCHEME = /-(u|user)[ =]["']?[^\s:]+:$|(Bearer|Basic) $/;

/** Forms that are no pair of a key and a value. The secret ends each match. */
const OTHER_FORMS = [
  /\b(?:(?:mysql\w*|mariadb)\s[^|;&]{0,200}?(?<=\s)-p|sshpass -p ?)["']?([^\s"'$][^\s"']*)/g,
  // Groovy and Clojure, then Erlang.
  /(?:password|passphrase|token|secret) ["']([^\s"']+)(?=["'])/gi,
  /(?:_key|token|secret)(?:, ?| => )<<"([^\s"]+)/g,
];

/** As `OTHER_FORMS`, but so loose that only a generated value counts. */
const LOOSE_FORMS = [
  // `(setq api-key "…")`, `setenv TOKEN …`, `ENV["TOKEN"] = "…"` and `put("token", "…")`.
  /(?:(?:api|access|secret|license)[_-]?key|token|secret|passw(?:or)?d)["'\]]{0,2}[\s,=]{1,20}["']?([\w+/~-][\w+/=.~-]{15,})/gi,
  // The last argument, as in sbt's `Credentials(realm, host, user, password)`.
  /(?:credentials?|auth|login)\((?:\s*["'][^"']{0,200}["']\s*,){1,4}\s*["']([^\s"']+)/gi,
];

/** A line of a cookie jar, as curl, wget and git write it. */
const COOKIE_LINE = /\t(?:TRUE|FALSE)\t\d+\t[^\t\n]+\t(\S{8,})/g;

const lastGroups = (text: string, forms: readonly RegExp[]): Finding[] =>
  forms
    .flatMap((form) => [...text.matchAll(form)])
    .map(({ 0: all, 1: value = "", index }) => found(value, index + all.length - value.length));

/** Of a longer value, `findPairedSecrets` gives about this much. */
const CUT_LENGTH = 240;

function labelledInLine(line: string): Finding[] {
  if (!HINT.test(line)) return [];
  const before = (start: number): string => line.slice(Math.max(0, start - 100), start);
  const labelAt = (start: number): string | undefined => {
    const label = LABEL.exec(before(start))?.[1];
    return label && HINT.test(label) ? label.replace(/^-+/, "") : undefined;
  };
  const fits = (start: number): boolean => LOGIN_OR_SCHEME.test(before(start)) || labelAt(start) !== undefined;
  const pairs = locate(line, findPairedSecrets(line), fits).map(({ value, start, end }) => {
    const rest = value.length < CUT_LENGTH ? "" : (/^[^\s;&,"'})\\]*/.exec(line.slice(end))?.[0] ?? "");
    const standIn = /Basic $/i.test(before(start)) ? ENCODED_LOGIN : undefined;
    return { ...found(value + rest, start), name: labelAt(start), standIn };
  });
  const others = [
    ...lastGroups(line, OTHER_FORMS),
    ...lastGroups(line, LOOSE_FORMS).filter(({ value }) => isGenerated(value)),
  ];
  return [...pairs, ...others].filter(({ value }) => !/^\\?\$[\w{(]+$/.test(value));
}

/** Secrets in headers, flags, queries and connection strings. */
export const findLabelled = (text: string): Finding[] => (HINT.test(text) ? byLine(text, labelledInLine) : []);
