const ESCAPE = /%([0-9a-f]{2})/gi;
const MOST_DECODINGS = 4;

export const UNCLEAR_PATH = "the path can be read in more than one way";

/**
 * A path in the one spelling that the route rules are written for: decoded, in lower case, with single slashes and
 * none at either end. Undefined if it has a dot segment or too many layers of escapes, since servers differ on those.
 */
export function plainPath({ pathname }: Pick<URL, "pathname">): string | undefined {
  let path = pathname;
  for (let round = 0; round < MOST_DECODINGS; round++) {
    path = path.replace(ESCAPE, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));
  }
  const segments = path.split(/[/\\]/).map((segment) => segment.replace(/[;?#\0].*/s, "").trim());
  if (path.search(ESCAPE) >= 0 || segments.some((segment) => segment === "." || segment === "..")) return undefined;
  return segments.filter(Boolean).join("/").toLowerCase();
}

export const isRead = (method: string): boolean => method === "GET" || method === "HEAD";
