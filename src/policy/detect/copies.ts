import { type KnownSecret, SecretMatcher } from "../matcher/matcher";

/** A shorter secret could be part of another value by chance, so it counts only when it is the whole value. */
const SHORTEST_EMBEDDED = 12;

/** Gives a function that says which of these secrets a variable's value is a copy of, or holds one of. */
export function copyFinder<Owner>(secrets: readonly KnownSecret<Owner>[]): (value: string) => Owner[] {
  const firstOwners = new Map<string, Owner>();
  for (const { owner, texts } of secrets) {
    for (const text of texts) if (!firstOwners.has(text)) firstOwners.set(text, owner);
  }
  const long = [...firstOwners].filter(([text]) => text.length >= SHORTEST_EMBEDDED);
  const matcher = new SecretMatcher(
    long.map(([text, owner]) => ({ owner, texts: [text] })),
    "exact",
  );
  return (value) => {
    const whole = firstOwners.get(value.trim());
    const embedded = matcher.ownersIn(value);
    return whole === undefined ? [...embedded] : [...new Set([whole, ...embedded])];
  };
}
