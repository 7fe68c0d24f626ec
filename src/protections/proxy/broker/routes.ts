// Which requests the broker forwards, and with which headers.
import { timingSafeEqual } from "node:crypto";
import type { IncomingHttpHeaders, OutgoingHttpHeaders } from "node:http";
import type { Route } from "./plan";

/** Model routes only: the same key can often manage files, batches and other keys. */
const MODEL_ROUTES: Record<Route["api"], RegExp> = {
  anthropic: /^(POST \/v1\/messages(\/count_tokens)?|GET \/v1\/models(\/\w[\w.-]*)?)$/,
  openai:
    /^(POST \/v1\/(responses(\/compact|\/input_tokens)?|chat\/completions|embeddings)|GET \/v1\/models(\/\w[\w.-]*)?)$/,
  gemini:
    /^(POST \/v1(beta|alpha)?\/models\/\w[\w.-]*:((stream)?[gG]enerateContent|countTokens|embedContent|batchEmbedContents)|GET \/v1(beta|alpha)?\/models(\/\w[\w.-]*)?)$/,
};

export const isModelRoute = ({ api }: Route, method: string, path: string): boolean =>
  MODEL_ROUTES[api].test(`${method} ${path}`);

const KEY_HEADERS = ["authorization", "x-api-key", "x-goog-api-key", "api-key"];
const HOP_BY_HOP = /^(host|connection|keep-alive|proxy-.*|te|trailer|transfer-encoding|upgrade|expect)$/;
/** Servers and gateways let such headers replace the method, the path or the host that the key goes on to. */
const REROUTING =
  /^(forwarded|x-(forwarded|original|rewrite|envoy)-.*|x-http-method|.*-(method-override|host|(base|target)-ur[il])|x-portkey-(config|provider))$/;

function routeOf(header: unknown, routes: readonly Route[]): Route | undefined {
  const given = Buffer.from(String(header ?? "").replace(/^Bearer /i, ""));
  return routes.find(
    ({ placeholder }) => given.length === placeholder.length && timingSafeEqual(given, Buffer.from(placeholder)),
  );
}

export const authenticate = (headers: IncomingHttpHeaders, routes: readonly Route[]): Route | undefined =>
  KEY_HEADERS.map((name) => routeOf(headers[name], routes)).find(Boolean);

export const endToEnd = (headers: IncomingHttpHeaders): IncomingHttpHeaders =>
  Object.fromEntries(Object.entries(headers).filter(([name]) => !HOP_BY_HOP.test(name)));

/** Each key goes in the header that its placeholder came in, and only to its own upstream. */
export function upstreamHeaders(
  headers: IncomingHttpHeaders,
  route: Route,
  routes: readonly Route[],
): OutgoingHttpHeaders {
  const kept = Object.entries(endToEnd(headers)).filter(([name]) => !REROUTING.test(name));
  // A compressed reply could not be searched for the key.
  const outgoing: OutgoingHttpHeaders = { ...Object.fromEntries(kept), "accept-encoding": "identity" };
  for (const name of KEY_HEADERS) {
    const owner = routeOf(headers[name], routes);
    if (owner?.baseUrl === route.baseUrl)
      outgoing[name] = String(headers[name]).replace(owner.placeholder, () => owner.key.reveal().trim());
    else delete outgoing[name];
  }
  for (const [, name = "", value] of route.headers?.lines.reveal().matchAll(/^\s*([\w-]+)\s*:\s*(.*)$/gm) ?? []) {
    outgoing[name.toLowerCase()] = value;
  }
  return outgoing;
}

export function upstreamUrl({ baseUrl, basePath }: Route, path: string, query: string): URL {
  const url = new URL(baseUrl);
  url.pathname = url.pathname.replace(/\/+$/, "") + path.slice(basePath.length);
  url.search = [url.search.slice(1), query].filter(Boolean).join("&");
  return url;
}
