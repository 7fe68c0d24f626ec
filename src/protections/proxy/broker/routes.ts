// Which requests the broker forwards, and to which URL.
import type { Route } from "./plan";

/** Model routes only: the same key can often manage files, batches and other keys. */
const MODEL_ROUTES: Record<Route["api"], RegExp> = {
  anthropic: /^(POST \/v1\/messages(\/count_tokens)?|GET \/v1\/models(\/\w[\w.-]*)?)$/,
  openai:
    /^(POST \/v1\/(responses(\/compact|\/input_tokens)?|chat\/completions|embeddings|alpha\/search|images\/(generations|edits))|GET \/v1\/models(\/\w[\w.-]*)?)$/,
  gemini:
    /^(POST \/v1(beta|alpha)?\/models\/\w[\w.-]*:((stream)?[gG]enerateContent|countTokens|embedContent|batchEmbedContents)|GET \/v1(beta|alpha)?\/models(\/\w[\w.-]*)?)$/,
};

export const isModelRoute = ({ api }: Route, method: string, path: string): boolean =>
  MODEL_ROUTES[api].test(`${method} ${path}`);

export function upstreamUrl({ baseUrl, basePath }: Route, path: string, query: string): URL {
  const url = new URL(baseUrl);
  url.pathname = url.pathname.replace(/\/+$/, "") + path.slice(basePath.length);
  url.search = [url.search.slice(1), query].filter(Boolean).join("&");
  return url;
}
