// smol-toml's messages quote the neighbouring lines and valibot's the value, so errors are built from their fields.
import { parse, TomlError } from "smol-toml";
import * as v from "valibot";
import { UserError } from "../base/errors";
import { didYouMean } from "../base/spelling";
import { decodeText } from "../system/text";

function tomlRemedy(line: string): string {
  if (/[\u2018\u2019\u201c\u201d]/.test(line)) return "That line has curly quotes; use straight ones.";
  if (/[\u00a0\u200b\ufeff]/.test(line)) return "That line has an invisible or non-breaking space; retype it.";
  if (/"[^"]*\\/.test(line)) return "Inside \"…\" a backslash is an escape; write a Windows path in '…'.";
  return "Mend that line. Strings need quotes, and a key may appear only once.";
}

function parseToml(bytes: Buffer, file: string): Record<string, unknown> {
  const text = decodeText(bytes);
  if (text.includes("\0")) {
    const cause = `${file} has NUL bytes, as UTF-16 without a byte order mark does.`;
    throw new UserError(cause, "Save it as UTF-8, or as UTF-16 with a byte order mark.");
  }
  const damaged = text.split("\n").findIndex((line) => line.includes("\uFFFD") && !line.trimStart().startsWith("#"));
  if (damaged >= 0) throw new UserError(`${file}: line ${damaged + 1} is not UTF-8.`, "Save the file as UTF-8.");
  try {
    return parse(text);
  } catch (error) {
    if (!(error instanceof TomlError)) throw new UserError(`${file} is not valid TOML.`, "Check how deeply it nests.");
    const remedy = tomlRemedy(text.split("\n")[error.line - 1] ?? "");
    throw new UserError(`${file}: line ${error.line}, column ${error.column} is not valid TOML.`, remedy);
  }
}

interface SchemaNode {
  readonly type?: string;
  readonly wrapped?: SchemaNode;
  readonly entries?: Record<string, SchemaNode>;
  readonly value?: SchemaNode;
  readonly options?: readonly unknown[];
}

function nodeAt(schema: SchemaNode | undefined, keys: readonly string[]): SchemaNode | undefined {
  const node = schema?.wrapped ?? schema;
  const [key, ...rest] = keys;
  return key === undefined ? node : nodeAt(node?.entries?.[key] ?? node?.value, rest);
}

const keyPath = (keys: readonly string[]): string => keys.map((key) => key.replace(/=.*/s, "=…")).join(".");

function errorFor(issue: v.BaseIssue<unknown>, schema: SchemaNode, file: string): UserError {
  const keys = issue.path?.map((step) => String(step.key)) ?? [];
  const place = `${file}: ${keyPath(keys)}`;
  if (issue.type === "strict_object" && issue.expected === "never") {
    const known = Object.keys(nodeAt(schema, keys.slice(0, -1))?.entries ?? {});
    const key = keys.at(-1) ?? "";
    const isMisplaced = keys.length === 1 && nodeAt(schema, ["profiles", "any", key]) !== undefined;
    const hint = isMisplaced ? " It belongs under [profiles.NAME]." : didYouMean(key, known);
    return new UserError(`${place} is not a known key.${hint}`, `The keys there are ${known.join(", ")}.`);
  }
  if (issue.input === undefined) return new UserError(`${place} is missing.`, "Add that key.");
  const choices = issue.type === "picklist" ? (nodeAt(schema, keys)?.options ?? []).map(String) : [];
  const hint = typeof issue.input === "string" ? didYouMean(issue.input, choices) : "";
  return new UserError(
    `${place} must be ${issue.message}.${hint}`,
    "Mend that key; docs/configuration.md lists them all.",
  );
}

/** valibot takes a list or a date for a table, and skips keys that shadow Object's own. Either would lose a setting. */
function checkTables(value: unknown, schema: SchemaNode, keys: string[], file: string): void {
  const node = nodeAt(schema, keys);
  if (typeof value !== "object" || value === null || !(node?.entries || node?.type === "record")) return;
  if (Array.isArray(value) || value instanceof Date) {
    throw new UserError(`${file}: ${keyPath(keys)} must be a table.`, "Write it as [name], with single brackets.");
  }
  for (const [key, inner] of Object.entries(value)) {
    if (key in Object.prototype || key === "prototype") {
      throw new UserError(`${file}: ${keyPath([...keys, key])} is a reserved name.`, "Choose another.");
    }
    checkTables(inner, schema, [...keys, key], file);
  }
}

export function parseFile<Schema extends v.GenericSchema>(
  schema: Schema,
  bytes: Buffer,
  file: string,
): v.InferOutput<Schema> {
  const data = parseToml(bytes, file);
  checkTables(data, schema, [], file);
  const result = v.safeParse(schema, data, { abortEarly: true });
  if (result.success) return result.output;
  throw errorFor(result.issues[0], schema, file);
}
