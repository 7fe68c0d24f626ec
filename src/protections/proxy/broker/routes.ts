// Which requests the broker forwards, and to which URL.
import type { IncomingHttpHeaders } from "node:http";
import type { Route } from "./plan";

/** Model routes only: the same key can often manage files, batches and other keys. */
const MODEL_ROUTES: Record<Route["api"], RegExp> = {
  anthropic: /^(POST \/v1\/messages(\/count_tokens)?|GET \/v1\/models(\/\w[\w.-]*)?)$/,
  openai:
    /^(POST \/v1\/(responses(\/compact|\/input_tokens)?|chat\/completions|embeddings|alpha\/search|memories\/trace_summarize|images\/(generations|edits))|GET \/v1\/models(\/\w[\w.-]*)?)$/,
  gemini:
    /^(POST \/v1(beta|alpha)?\/models\/\w[\w.-]*:((stream)?[gG]enerateContent|countTokens|embedContent|batchEmbedContents)|GET \/v1(beta|alpha)?\/models(\/\w[\w.-]*)?)$/,
};

export function isModelRoute({ api, basePath }: Route, method: string, path: string): boolean {
  // ChatGPT's backend has OpenAI's routes under another base.
  const usual = api === "openai" ? `/v1${path.slice(basePath.length)}` : path;
  return path.startsWith(basePath) && MODEL_ROUTES[api].test(`${method} ${usual}`);
}

export function upstreamUrl(route: Route, path: string, query: string, headers: IncomingHttpHeaders): URL {
  const { baseUrl, basePath, withHeader } = route;
  const url = new URL(withHeader && withHeader.name in headers ? withHeader.baseUrl : baseUrl);
  url.pathname = url.pathname.replace(/\/+$/, "") + path.slice(basePath.length);
  // An agent that keeps its own provider sends that provider's query itself.
  const sent = new URLSearchParams(query);
  const isSent = [...url.searchParams].every(([name, value]) => sent.get(name) === value);
  url.search = [isSent ? "" : url.search.slice(1), query].filter(Boolean).join("&");
  return url;
}
