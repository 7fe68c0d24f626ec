// A file's keys and values, whatever its format.
import { parse as parseToml } from "smol-toml";
import { isTable } from "../../base/data";
import { dotenv, ini } from "../../base/lazy-libraries";
import { byPosition, type Field, type Span } from "./field";
import type { Format } from "./format";
import { readAssignments, readNetrc, readPgpass } from "./read-lines";
import { readJson, readToml, readXml, readYaml } from "./read-nested";
import { readShell } from "./read-shell";

/** The YAML parser takes about a second for this much. A larger file is read line by line. */
const LARGEST_YAML = 2 ** 20;

export interface Reading {
  /** In order, and none overlaps another. */
  readonly fields: readonly Field[];
  /** What the format's parser reads, where it gives no offsets. */
  readonly parsed: readonly Field[];
  /** Whether a parser accepted the text. */
  readonly isValid: boolean;
}

/** A parser throws on invalid text, and on text that nests too deeply for the stack. */
function attempt<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

function leaves(value: unknown, name = ""): Field[] {
  if (Array.isArray(value)) return value.flatMap((item) => leaves(item, name));
  if (isTable(value)) return Object.entries(value).flatMap(([key, item]) => leaves(item, key.split(":").at(-1)));
  return typeof value === "string" ? [{ name, value: value.trim(), start: 0, end: 0 }] : [];
}

/** The items that overlap none of `taken`. Both are in order. */
export function outside<Item extends Span>(items: readonly Item[], taken: readonly Span[]): Item[] {
  let next = 0;
  return items.filter((item) => {
    while ((taken[next]?.end ?? Number.POSITIVE_INFINITY) < item.start) next++;
    return (taken[next]?.start ?? Number.POSITIVE_INFINITY) > item.end;
  });
}

/** Names a value after the one before it, as in `["--token", "…"]` and `{ name: "TOKEN", value: "…" }`. */
function labelled(field: Field, before: Field | undefined): Field {
  if (!before) return field;
  if (before.name === field.name && /^--[\w-]+$/.test(before.value) && !field.value.startsWith("-"))
    return { ...field, name: before.value.slice(2) };
  if (!/^(name|key)$/i.test(before.name) || !/^(value|string)$/i.test(field.name)) return field;
  // NuGet files an API key under its server's URL.
  return { ...field, name: before.value.includes("://") ? "apikey" : before.value };
}

function nested(text: string, found: readonly Field[] | undefined): Field[] {
  const lines = readAssignments(text, "text");
  if (!found) return lines;
  const fields = found.map((field, index) => labelled(field, found[index - 1]));
  const commented = lines.filter(({ start }) =>
    /^\s*(#|\/\/)/.test(text.slice(text.lastIndexOf("\n", start - 1) + 1, start)),
  );
  return [...fields, ...outside(commented, fields)].sort(byPosition);
}

const PARSERS: Partial<Record<Format, (text: string) => unknown>> = {
  // This parser's time grows with the square of a run of white space.
  dotenv: (text) => dotenv().parse(text.replace(/\s{200,}/g, "\n")),
  npmrc: (text) => ini().parse(text),
  toml: parseToml,
};

function locate(text: string, format: Format): Field[] {
  if (format === "toml" || format === "hcl") return nested(text, readToml(text));
  if (format === "xml") return nested(text, readXml(text));
  if (format === "shell") return readShell(text);
  if (format === "netrc") return readNetrc(text);
  if (format === "pgpass") return readPgpass(text);
  return format === "source" ? [] : readAssignments(text, format);
}

export function readFields(text: string, format: Format): Reading {
  if (format === "json" || format === "yaml") {
    const found = attempt(() =>
      format === "json" ? readJson(text) : text.length > LARGEST_YAML ? undefined : readYaml(text),
    );
    return { fields: nested(text, found), parsed: [], isValid: found !== undefined };
  }
  const parser = PARSERS[format];
  const parsed = parser && attempt(() => leaves(parser(text.replace(/^\uFEFF/, ""))));
  return { fields: locate(text, format), parsed: parsed ?? [], isValid: parsed !== undefined };
}
