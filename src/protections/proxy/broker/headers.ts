// Which headers the broker passes on in each direction, and where it puts the key.
import { timingSafeEqual } from "node:crypto";
import type { IncomingHttpHeaders, OutgoingHttpHeaders } from "node:http";
import type { KeyMatcher } from "./key-matcher";
import type { Route } from "./plan";

const KEY_HEADERS = ["authorization", "x-api-key", "x-goog-api-key", "api-key"];
const HOP_BY_HOP = /^(host|connection|keep-alive|proxy-.*|te|trailer|transfer-encoding|upgrade|expect)$/;
/** Servers and gateways let such headers replace the method, the path or the host that the key goes on to. */
const REROUTING =
  /^(forwarded|x-(forwarded|original|rewrite|envoy)-.*|x-http-method|.*-(method-override|host|(base|target)-ur[il])|x-portkey-(config|provider))$/;

function isSame(given: string, expected: string | undefined): boolean {
  const bytes = Buffer.from(given);
  return bytes.length === expected?.length && timingSafeEqual(bytes, Buffer.from(expected));
}

function routeOf(header: unknown, routes: readonly Route[]): Route | undefined {
  const given = String(header ?? "").replace(/^Bearer /i, "");
  return routes.find(({ placeholder }) => isSame(given, placeholder));
}

/** The route whose prefix the path has, or else the one whose placeholder a header has. */
export const authenticate = (path: string, headers: IncomingHttpHeaders, routes: readonly Route[]): Route | undefined =>
  routes.find(({ prefix }) => prefix !== "" && isSame(path.slice(0, prefix.length + 1), `${prefix}/`)) ??
  KEY_HEADERS.map((name) => routeOf(headers[name], routes)).find(Boolean);

export const endToEnd = (headers: IncomingHttpHeaders): IncomingHttpHeaders =>
  Object.fromEntries(Object.entries(headers).filter(([name]) => !HOP_BY_HOP.test(name)));

export const withoutRerouting = (headers: IncomingHttpHeaders): IncomingHttpHeaders =>
  Object.fromEntries(Object.entries(headers).filter(([name]) => !REROUTING.test(name.replaceAll("_", "-"))));

/** Each key goes in the header that its placeholder came in, and only to its own upstream. Any other sign-in stays as it is. */
export function upstreamHeaders(
  headers: IncomingHttpHeaders,
  route: Route,
  routes: readonly Route[],
): OutgoingHttpHeaders {
  // A compressed reply could not be searched for the key.
  const outgoing: OutgoingHttpHeaders = { ...withoutRerouting(endToEnd(headers)), "accept-encoding": "identity" };
  if (!route.key) return outgoing;
  for (const name of KEY_HEADERS) {
    const owner = routeOf(headers[name], routes);
    const key = owner?.baseUrl === route.baseUrl ? owner.key?.reveal().trim() : undefined;
    if (key) outgoing[name] = String(headers[name]).replace(owner?.placeholder ?? "", () => key);
    else delete outgoing[name];
  }
  for (const [, name = "", value] of route.headers?.lines.reveal().matchAll(/^\s*([\w-]+)\s*:\s*(.*)$/gm) ?? []) {
    outgoing[name.toLowerCase()] = value;
  }
  return outgoing;
}

/** The body is decoded and changed on its way, so its length and encoding no longer hold. */
const NOT_RELAYED = /^(content-(length|encoding)|set-cookie)$/;

/** A key in a value becomes its placeholder. A header with a key in its name is left out. */
export function replyHeaders(headers: IncomingHttpHeaders, keys: KeyMatcher): OutgoingHttpHeaders {
  const masked = (text: string): string => keys.replace(text, String);
  const kept = Object.entries(endToEnd(headers)).filter(([name]) => !NOT_RELAYED.test(name) && masked(name) === name);
  return Object.fromEntries(kept.map(([name, value]) => [name, masked(String(value))]));
}
