// Puts a secret's value where its placeholder is, in the headers that sign a request in and nowhere else.
import type { IncomingHttpHeaders } from "node:http";
import type { BoundSecret } from "../../bound-secret";

const SIGN_IN_HEADER = /(^|-)(authorization|api-?key|token|(subscription|auth|access)-key)$/;
/** An object store keeps these with the object, and shows them to whoever reads it. */
const STORED_HEADER = /-meta-/;

function swapIn(text: string, { placeholder, value }: BoundSecret): string {
  const real = value?.reveal().trim();
  if (real === undefined) return text;
  const [, scheme, encoded] = /^(Basic +)(\S+)$/i.exec(text) ?? [];
  const pair = Buffer.from(encoded ?? "", "base64").toString();
  if (!pair.includes(placeholder)) return text.replaceAll(placeholder, () => real);
  return scheme + Buffer.from(pair.replaceAll(placeholder, () => real)).toString("base64");
}

export function swapPlaceholders(
  given: IncomingHttpHeaders,
  secrets: readonly BoundSecret[],
): { headers: IncomingHttpHeaders; used: BoundSecret[] } {
  const headers = { ...given };
  const used = new Set<BoundSecret>();
  for (const name of Object.keys(headers).filter((it) => SIGN_IN_HEADER.test(it) && !STORED_HEADER.test(it))) {
    for (const secret of secrets) {
      const before = String(headers[name]);
      headers[name] = swapIn(before, secret);
      if (headers[name] !== before) used.add(secret);
    }
  }
  return { headers, used: [...used] };
}
