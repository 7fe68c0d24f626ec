// Picking through parsed settings, whose shape nothing guarantees.

export type Table = Record<string, unknown>;

export const isTable = (value: unknown): value is Table =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export function valueAt(value: unknown, ...keys: string[]): unknown {
  return keys.reduce((inner, key) => (isTable(inner) && Object.hasOwn(inner, key) ? inner[key] : undefined), value);
}

export const asTable = (value: unknown): Table => (isTable(value) ? value : {});

export const asList = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

export const asText = (value: unknown): string | undefined => (typeof value === "string" && value ? value : undefined);

/** Several agents allow comments and trailing commas in their JSON. */
export function tryJson(text: string | undefined): Table | undefined {
  if (!text?.trim()) return {};
  try {
    return asTable(JSON.parse(text));
  } catch {
    // Stripping comments is slow on a large file, so it is only the second try.
  }
  const strict = text
    .replace(/("(?:[^"\\]|\\.)*")|\/\/.*|\/\*[\s\S]*?\*\//g, "$1")
    .replace(/("(?:[^"\\]|\\.)*")|,(?=\s*[}\]])/g, "$1");
  try {
    return asTable(JSON.parse(strict));
  } catch {
    return undefined;
  }
}

export const parseJson = (text: string | undefined): Table => tryJson(text) ?? {};

/** Tables merge, undefined changes nothing, and anything else replaces. */
export function merged(base: unknown, patch: Table): Table {
  const result = { ...asTable(base) };
  for (const [key, value] of Object.entries(patch)) {
    if (value !== undefined) result[key] = isTable(value) ? merged(result[key], value) : value;
  }
  return result;
}
