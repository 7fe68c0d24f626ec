// Secrets that show by their own shape or by their place in a URL.
import { isWebhook, percentDecoded } from "../../policy/detect/embedded";
import { locateTokens, shapeOfVendor } from "../../policy/detect/tokens";
import { changeRate } from "../../policy/detect/value-shape";
import { type Finding, found, matchAt, matchesAt, unescaped } from "./field";
import { type Genre, isLocalHost, isPlaceholder, isStock, isWordy, looksRandom } from "./plausible";
import { isStandIn, pointsElsewhere } from "./stand-ins";

/** Its body is words, one character over and over, or a run through the alphabet. */
const isExampleToken = (token: string): boolean =>
  /EXAMPLE|example|x{8}|X{8}|0{12}|[_-](your|YOUR)[_-]|1234567890?$|^[a-z_-]+$/.test(token) ||
  (/[_.-]/.test(token) && isWordy(token) && !/\d/.test(token) && changeRate(token) < 0.2);

/** AWS prints a key's secret half near its id, often with no name. */
function secretHalf(text: string, at: number): Finding[] {
  const match = /(?<![\w+/])[A-Za-z\d+/]{40}(?![\w+/=-])/.exec(text.slice(at, at + 160));
  return match && changeRate(match[0]) >= 0.2 && looksRandom(match[0]) && !isPlaceholder(match[0])
    ? [found(match[0], at + match.index, "aws_secret_access_key")]
    : [];
}

/** A long run of base64, such as an image, has every prefix somewhere after a `+` or a `/`. */
const INSIDE_BASE64 = /(?<=[A-Za-z\d+/]{40}[+/])/y;

export const findVendorTokens = (text: string, offsets: readonly number[], genre: Genre): Finding[] =>
  locateTokens(text, offsets)
    .filter(({ value }) => !isStandIn(value))
    .filter(
      ({ value, start }) => (genre === "credentials" || !isExampleToken(value)) && !matchAt(INSIDE_BASE64, text, start),
    )
    .flatMap(({ vendor, value, start, end }) => [
      { ...found(value, start), shape: shapeOfVendor(vendor) },
      ...(vendor === "aws" ? secretHalf(text, end) : []),
    ]);

export const isOftenPublic = (shape: string | undefined): boolean => shape === "google-token" || shape === "jwt";

/** The secret of a URL that is one: all after the host. */
export const pathStart = (url: string): number => /^https?:\/\/[^/]+\//.exec(url)?.[0].length ?? 0;

const EXAMPLE_PASSWORD =
  /^(my|the|some|db)?[_-]?(pass(word|wd)?|pwd?|secret|token|(api|access)?[_-]?key|bar|baz|p|b|y|abc|xyz|123\d*)\d?$/i;

/** For the password in a login whose form leaves no doubt of what it is. */
export function isRealPassword(password: string, user: string, host: string, genre: Genre): boolean {
  if (password === "" || isStandIn(password) || pointsElsewhere(password) || password.includes("[envgate:"))
    return false;
  if (isLocalHost(host) && (isStock(password) || (password === user && /^[a-z_-]+$/.test(user)))) return false;
  if (genre === "credentials") return !/^\\?\$[\w{(]+$/.test(password);
  if (isPlaceholder(password) || /^[$%:#]\(?\w+\)?s?$|[{}<>[\]]|^[A-Z_]+$/.test(password)) return false;
  if (looksRandom(password)) return true;
  if (genre === "code" || password.length < 5 || EXAMPLE_PASSWORD.test(password)) return false;
  const isExampleHost =
    /(^|\.)(example|foo|bar|host|domain|server|proxy|site)\.(com|org|net)$|^(host(name)?|server)$/.test(host);
  const isWords = /^[A-Za-z_-]+$/.test(password);
  return isWords
    ? !isExampleHost && !/pass|secret|token/i.test(password)
    : !isExampleHost || !/^user(name)?$|^foo$/.test(user);
}

/** A password may hold an unescaped `@`, `#` or `/`, but `host:8080/a@b` holds no password. */
const LOGIN =
  /([^\s:/"'<>?#\\]{0,200})(?::(?!\d{0,5}[/?])((?:[^\s"'<>/:]|:(?!\/)){0,2000}|[^\s"'<>@:]{1,200}))?@([\w.-]{1,200}|\[[\da-f:]{2,40}\]|(?=[/$%{]))/y;
/** A URL inside this one has its own search. */
const URL_REST = /(?:[^\s"'<>)\\:]|:(?!\/\/)){1,400}/y;

function inLogin(text: string, at: number, genre: Genre): Finding[] {
  const [, user = "", written, host = ""] = matchAt(LOGIN, text, at) ?? [];
  if (written === undefined || /^(x-oauth-basic)?$/.test(written))
    // A Sentry key in a URL is made to be published.
    return looksRandom(user) && !/[.${]/.test(user) && !isPlaceholder(user) && !host.includes("sentry")
      ? [found(user, at)]
      : [];
  const password = unescaped(written, "backslash");
  if (!isRealPassword(percentDecoded(password), user, host, genre)) return [];
  return [{ ...found(written, at + user.length + 1), value: password }];
}

function inPath(text: string, at: number): Finding[] {
  const rest = matchAt(URL_REST, text, at)?.[0] ?? "";
  // Conda's channels carry their token in the path, and a signed URL carries its signature in the query.
  const [all, part] =
    /\/t\/(?=\w\w-[\da-f-]{36})([\w-]{39})/.exec(rest) ??
    /[?&;](?:sig|X-\w+-Signature|code)=([\w%+/=-]{30,})/.exec(rest) ??
    [];
  if (all && part && !isPlaceholder(part)) return [found(part, at + rest.indexOf(all) + all.length - part.length)];
  if (!rest.includes("hook") || !isWebhook([], `https://${rest}`)) return [];
  const path = rest.slice(rest.indexOf("/") + 1);
  const hasKey = path.split(/[/?=&]/).some((segment) => segment.length >= 20 && looksRandom(segment));
  const isSource = /^(www\.)?git(hub|lab)/.test(rest);
  return hasKey && !isSource && !isPlaceholder(path)
    ? [{ ...found(path, at + rest.length - path.length), shape: "webhook" }]
    : [];
}

export const URL_MARKS = ["://", ":\\/"];

export function findInUrls(text: string, offsets: readonly number[], genre: Genre): Finding[] {
  return [...matchesAt(/:\/\/|:\\\/\\\//y, text, offsets)].flatMap(({ 0: mark, index }) => [
    ...inLogin(text, index + mark.length, genre),
    ...inPath(text, index + mark.length),
  ]);
}
