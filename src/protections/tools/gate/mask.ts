import type { Secret } from "../../../base/secret";
import { secretParts } from "../../../policy/detect/classify";
import { maskValues } from "../../../policy/detect/mask";
import { isDistinctive } from "../../../policy/detect/value-shape";

/** The characters that encode only the secret's own bytes, at each of the three alignments. */
function base64Cores(value: string): string[] {
  const bytes = Buffer.from(value);
  return [0, 1, 2].flatMap((skip) => {
    const whole = bytes.subarray(skip, skip + Math.floor((bytes.length - skip) / 3) * 3);
    return whole.length < 6 ? [] : [whole.toString("base64"), whole.toString("base64url")];
  });
}

/** A longer secret could make a pattern that the engine refuses, with an error that quotes it. */
const LONGEST_PATTERN = 1024;
const SHORT_ESCAPES: Record<string, string[]> = {
  " ": ["\\+"],
  "&": ["&amp;"],
  "<": ["&lt;"],
  ">": ["&gt;"],
  '"': ["&quot;"],
  "'": ["&apos;"],
};

function hex(code: number, width: number): string {
  return code
    .toString(16)
    .padStart(width, "0")
    .replace(/[a-f]/g, (digit) => `[${digit}${digit.toUpperCase()}]`);
}

/** Encoders of URLs, JSON and HTML differ in which punctuation they escape, so each character may or may not be. */
function anySpelling(value: string): RegExp {
  const spellings = (character: string): string => {
    const code = character.codePointAt(0) ?? 0;
    const options = [
      [...Buffer.from(character)].map((byte) => `%${hex(byte, 2)}`).join(""),
      character.replace(/./gs, (unit) => `\\\\u${hex(unit.charCodeAt(0), 4)}`),
      `&#(?:0*${code}|x0*${hex(code, 1)});`,
      ...(SHORT_ESCAPES[character] ?? []),
      `${character === "/" ? "\\\\?" : ""}\\u{${code.toString(16)}}`,
    ];
    return `(?:${options.join("|")})`;
  };
  return new RegExp(value.replace(/[^A-Za-z0-9]/gu, spellings), "gu");
}

/** The words that give a message its shape. A short secret that is part of one must not break the message. */
const PROTOCOL_WORDS = new Set(
  `content structuredContent isError _meta type text image audio resource resource_link data blob mimeType uri name title
  description annotations inputSchema outputSchema properties required items object array string number integer boolean`.split(
    /\s+/,
  ),
);

/** Masks the secrets in every string of a JSON value, plain or in the encodings that servers echo them in. */
export function maskerOf(secrets: readonly Secret[]): <T>(value: T) => T {
  const parts = secrets.flatMap((secret) => [secret.reveal(), ...secretParts(secret.reveal()).filter(isDistinctive)]);
  const forms = [
    ...new Set(
      parts.flatMap((it) => [it, JSON.stringify(it).slice(1, -1), encodeURIComponent(it), ...base64Cores(it)]),
    ),
  ];

  const patterns = [...new Set(parts)]
    .filter((part) => part.length <= LONGEST_PATTERN && /[^A-Za-z0-9]/.test(part))
    .sort((a, b) => b.length - a.length)
    .map(anySpelling);
  const maskText = (text: string): string =>
    patterns.reduce((masked, pattern) => masked.replace(pattern, "[secret]"), maskValues(text, forms));

  function mask(value: unknown, isBase64 = false): unknown {
    if (typeof value === "number") return forms.includes(String(value)) ? "[secret]" : value;
    if (typeof value === "string") {
      const masked = maskText(value);
      return masked !== value && isBase64 ? btoa("[secret]") : masked;
    }
    if (Array.isArray(value)) return value.map((item) => mask(item));
    if (typeof value !== "object" || value === null) return value;
    // An image, a sound or a blob must stay valid base64.
    const encoded = "mimeType" in value && "data" in value ? "data" : "blob";
    return Object.fromEntries(
      Object.entries(value).map(([name, inner]) => [
        PROTOCOL_WORDS.has(name) ? name : maskText(name),
        name === "type" && PROTOCOL_WORDS.has(inner) ? inner : mask(inner, name === encoded),
      ]),
    );
  }
  return <T>(value: T): T => (forms.length === 0 ? value : (mask(value) as T));
}
