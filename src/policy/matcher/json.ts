/** How to treat one member of an object, or undefined for the usual way. `mask` masks a value in the usual way. */
export type MemberRule = (
  member: { readonly name: string; readonly value: unknown; readonly parent: object },
  mask: (value: unknown) => unknown,
) => [name: string, value: unknown] | undefined;

/** A copy of a JSON value with `maskText` applied to every string, name and number. */
export function maskJson(document: unknown, maskText: (text: string) => string, rule?: MemberRule): unknown {
  function mask(value: unknown): unknown {
    if (typeof value === "string") return maskText(value);
    if (typeof value === "number") return maskText(String(value)) === String(value) ? value : maskText(String(value));
    if (Array.isArray(value)) return value.map(mask);
    if (typeof value !== "object" || value === null) return value;
    const members = Object.entries(value).map(
      ([name, inner]) => rule?.({ name, value: inner, parent: value }, mask) ?? [maskText(name), mask(inner)],
    );
    return Object.fromEntries(members);
  }
  return mask(document);
}
