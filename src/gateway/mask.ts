import { secretParts } from "../policy/detect/classify";
import { maskValues } from "../policy/detect/mask";
import { isDistinctive } from "../policy/detect/texture";
import type { Secret } from "../policy/secret";

/** The characters that encode only the secret's own bytes, at each of the three alignments. */
function base64Cores(value: string): string[] {
  const bytes = Buffer.from(value);
  return [0, 1, 2].flatMap((skip) => {
    const whole = bytes.subarray(skip, skip + Math.floor((bytes.length - skip) / 3) * 3);
    return whole.length < 6 ? [] : [whole.toString("base64"), whole.toString("base64url")];
  });
}

/** Masks the secrets in every string of a JSON value, plain or in the encodings that servers echo them in. */
export function maskerOf(secrets: readonly Secret[]): <T>(value: T) => T {
  const parts = secrets.flatMap((secret) => [secret.reveal(), ...secretParts(secret.reveal()).filter(isDistinctive)]);
  const forms = [
    ...new Set(
      parts.flatMap((it) => [it, JSON.stringify(it).slice(1, -1), encodeURIComponent(it), ...base64Cores(it)]),
    ),
  ];

  function mask(value: unknown, key?: string): unknown {
    if (typeof value === "number") return forms.includes(String(value)) ? "[secret]" : value;
    if (typeof value === "string") {
      const masked = maskValues(value, forms);
      // These must stay valid base64.
      return masked !== value && (key === "blob" || key === "data") ? btoa("[secret]") : masked;
    }
    if (Array.isArray(value)) return value.map((item) => mask(item));
    if (typeof value !== "object" || value === null) return value;
    return Object.fromEntries(
      Object.entries(value).map(([name, inner]) => [maskValues(name, forms), mask(inner, name)]),
    );
  }
  return <T>(value: T): T => (forms.length === 0 ? value : (mask(value) as T));
}
