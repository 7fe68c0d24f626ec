// Puts a secret's value where its placeholder is, in the headers that sign a request in and nowhere else.
import type { IncomingHttpHeaders } from "node:http";
import type { BoundSecret } from "../../bound-secret";

/** A brokered key or a bound secret. */
export type HeldSecret = Pick<BoundSecret, "placeholder" | "value">;

function swapIn(text: string, { placeholder, value }: HeldSecret): string {
  const real = value?.reveal().trim();
  if (real === undefined) return text;
  const [, scheme, encoded] = /^(Basic +)(\S+)$/i.exec(text) ?? [];
  const pair = Buffer.from(encoded ?? "", "base64").toString();
  if (!pair.includes(placeholder)) return text.replaceAll(placeholder, () => real);
  return scheme + Buffer.from(pair.replaceAll(placeholder, () => real)).toString("base64");
}

export function swapPlaceholders<Held extends HeldSecret>(
  given: IncomingHttpHeaders,
  secrets: readonly Held[],
  isSignInHeader: (name: string, secret: Held) => boolean,
): { headers: IncomingHttpHeaders; used: Held[] } {
  const headers = { ...given };
  const used = new Set<Held>();
  // Placeholders are numbered, so the second can be the start of the eleventh.
  const longestFirst = secrets.toSorted((a, b) => b.placeholder.length - a.placeholder.length);
  for (const name of Object.keys(headers).filter((it) => !it.startsWith(":"))) {
    for (const secret of longestFirst) {
      const before = String(headers[name]);
      const after = swapIn(before, secret);
      if (after === before || !isSignInHeader(name, secret)) continue;
      headers[name] = after;
      used.add(secret);
    }
  }
  return { headers, used: [...used] };
}
