// What must not come back to the agent in a reply.
import { SecretMatcher } from "../../../policy/matcher/matcher";
import type { Route } from "./plan";

/** Finds the real keys, and reports each by its placeholder. */
export type KeyMatcher = SecretMatcher<string>;

/** Shorter than this is no real key, and replacing it would garble replies. */
const SHORTEST_KEY = 8;
/** A shorter header or query value is a setting, and no key. */
const SHORTEST_EXTRA = 16;

function secretsOf({ key, headers, baseUrl }: Route): string[] {
  if (!key) return [];
  const headerLines = headers?.lines.reveal().split("\n") ?? [];
  const headerValues = headerLines.map((line) => line.trim().split(/\s/).at(-1) ?? "");
  const extras = [...headerValues, ...new URL(baseUrl).searchParams.values()];
  const secrets = [key.reveal().trim(), ...extras.filter((it) => it.length >= SHORTEST_EXTRA)];
  return secrets.filter((it) => it.length >= SHORTEST_KEY);
}

/** A key that is sent as a header's name arrives in lower case. */
const withLowerCase = (texts: string[]): string[] => [...new Set(texts.flatMap((it) => [it, it.toLowerCase()]))];

export const keyMatcherFor = (routes: readonly Route[]): KeyMatcher =>
  new SecretMatcher(
    routes.map((route) => ({ owner: route.placeholder ?? "", texts: withLowerCase(secretsOf(route)) })),
  );
