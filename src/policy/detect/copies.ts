import type { KnownSecret } from "../matcher/matcher";
import { NeedleSet } from "../matcher/needles";

/** A shorter secret could be part of another value by chance, so it counts only when it is the whole value. */
const SHORTEST_EMBEDDED = 12;

/** Gives a function that says which of these secrets a variable's value is a copy of, or holds one of. */
export function copyFinder<Owner>(secrets: readonly KnownSecret<Owner>[]): (value: string) => Owner[] {
  const firstOwners = new Map<string, Owner>();
  for (const { owner, texts } of secrets) {
    for (const text of texts) if (!firstOwners.has(text)) firstOwners.set(text, owner);
  }
  const long = [...firstOwners].filter(([text]) => text.length >= SHORTEST_EMBEDDED);
  const needles = new NeedleSet(long.map(([text, owner]) => ({ owner, bytes: Buffer.from(text) })));
  return (value) => {
    const whole = firstOwners.get(value.trim());
    const owners: Owner[] = whole === undefined ? [] : [whole];
    needles.search(Buffer.from(value), (owner) => owners.push(owner));
    return owners.length > 1 ? [...new Set(owners)] : owners;
  };
}
