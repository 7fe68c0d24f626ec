// Which keys a request to the broker may use, and in which headers.
import type { IncomingHttpHeaders } from "node:http";
import { Secret } from "../../../base/secret";
import { isSameSecret } from "../forward/listener";
import { type HeldSecret, swapPlaceholders } from "../forward/swap";
import type { Route } from "./plan";

const KEY_HEADERS = ["authorization", "x-api-key", "x-goog-api-key", "api-key"];
/** A shorter header or query value is a setting, and no key. */
const SHORTEST_EXTRA = 16;

const keyOf = ({ placeholder = "", key }: Route): HeldSecret => ({ placeholder, value: key });

/** The credentials in a gateway's URL, which go with every request to it. */
export function credentialsInUrl({ baseUrl }: Route): string[] {
  const { username, password, searchParams } = new URL(baseUrl);
  const inQuery = [...searchParams.values()].filter((it) => it.length >= SHORTEST_EXTRA);
  return [password || username, ...inQuery].filter(Boolean);
}

/** What must not come back in a reply: the key, and those in a gateway's headers and URL. */
export function secretsOf(route: Route): HeldSecret[] {
  if (!route.key) return [];
  const headerLines = route.headers?.lines.reveal().split("\n") ?? [];
  const headerValues = headerLines.map((line) => line.trim().split(/\s/).at(-1) ?? "");
  const values = [...headerValues, ...credentialsInUrl(route)];
  const extras = values.filter((it) => it.length >= SHORTEST_EXTRA).map((it) => new Secret(it));
  return [route.key, ...extras].map((key) => keyOf({ ...route, key }));
}

function routeOf(header: unknown, routes: readonly Route[]): Route | undefined {
  const given = String(header ?? "").replace(/^Bearer /i, "");
  return routes.find(({ placeholder }) => isSameSecret(given, placeholder));
}

/** The route whose prefix the path has. */
export const authenticate = (path: string, routes: readonly Route[]): Route | undefined =>
  routes.find(({ prefix }) => isSameSecret(path.slice(0, prefix.length + 1), `${prefix}/`));

const sharingHost = (route: Route, routes: readonly Route[]): Route[] =>
  routes.filter(({ key, baseUrl }) => key && baseUrl === route.baseUrl);

/** `stale` is a placeholder of another launch or another host, and `own` is any sign-in that is no placeholder. */
export function signInOf(
  headers: IncomingHttpHeaders,
  route: Route,
  routes: readonly Route[],
): "brokered" | "stale" | "own" {
  if (!route.key) return "own";
  if (KEY_HEADERS.some((name) => routeOf(headers[name], sharingHost(route, routes)))) return "brokered";
  return KEY_HEADERS.some((name) => headers[name]?.includes("envgate-placeholder-")) ? "stale" : "own";
}

/** Each key goes in the header that its placeholder came in, and only to its own upstream. */
export function withKeys(given: IncomingHttpHeaders, route: Route, routes: readonly Route[]): IncomingHttpHeaders {
  const usable = sharingHost(route, routes);
  const { headers } = swapPlaceholders(given, usable.map(keyOf), (name) => KEY_HEADERS.includes(name));
  for (const name of KEY_HEADERS) if (!routeOf(given[name], usable)) delete headers[name];
  return headers;
}

/** The headers that the user has set for a gateway, which the agent does not get. */
export function gatewayHeaders(route: Route): IncomingHttpHeaders {
  const lines = route.headers?.lines.reveal().matchAll(/^\s*([\w-]+)\s*:\s*(.*)$/gm) ?? [];
  return Object.fromEntries([...lines].map(([, name = "", value]) => [name.toLowerCase(), value]));
}
