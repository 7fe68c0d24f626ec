// Picking through parsed settings, whose shape nothing guarantees.

import type { ParseError } from "jsonc-parser";
import { orUndefined } from "./errors";
import { jsonc } from "./lazy-libraries";

export type Table = Record<string, unknown>;

export const isTable = (value: unknown): value is Table =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export function valueAt(value: unknown, ...keys: string[]): unknown {
  return keys.reduce((inner, key) => (isTable(inner) && Object.hasOwn(inner, key) ? inner[key] : undefined), value);
}

export const asTable = (value: unknown): Table => (isTable(value) ? value : {});

export const asList = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

export const asText = (value: unknown): string | undefined => (typeof value === "string" && value ? value : undefined);

function tryJsonc(text: string): Table | undefined {
  const errors: ParseError[] = [];
  // It throws if the text nests too deeply for the stack.
  const table = orUndefined(() => asTable(jsonc().parse(text, errors, { allowTrailingComma: true })));
  return errors.length === 0 ? table : undefined;
}

/** Undefined if it is not valid. It takes no comments, as a protocol's message has none. */
export const strictJson = (text: string): unknown => orUndefined(() => JSON.parse(text));

/** Undefined if it is not valid. Several agents allow comments and trailing commas in their JSON. */
export function tryJson(text: string | undefined): Table | undefined {
  if (!text?.trim()) return {};
  // Claude's state file can be megabytes of strict JSON, which the built-in parser reads many times faster.
  const strict = strictJson(text);
  return strict === undefined ? tryJsonc(text) : asTable(strict);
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
