// Finds where the values are in JSON, YAML, TOML, HCL and XML.
import { jsonc, yaml } from "../../base/lazy-libraries";
import { type Field, fieldAt } from "./field";

/** Undefined if the text is not valid. */
export function readJson(text: string): Field[] | undefined {
  const fields: Field[] = [];
  const keys: string[] = [];
  let isValid = true;
  jsonc().visit(
    text.replace(/^\uFEFF/, " "),
    {
      onObjectBegin: () => void keys.push(""),
      onObjectEnd: () => void keys.pop(),
      onObjectProperty: (key) => void keys.splice(-1, 1, key),
      onLiteralValue(value: unknown, offset, length) {
        const isNumber = typeof value === "number";
        if (!isNumber && typeof value !== "string") return;
        const quotes = isNumber ? 0 : 1;
        const span = { start: offset + quotes, end: offset + length - quotes };
        fields.push({
          ...span,
          name: keys.at(-1) ?? "",
          parent: keys.at(-2),
          value: String(value),
          escapes: "backslash",
          isNumber,
        });
      },
      onError() {
        isValid = false;
      },
    },
    { allowTrailingComma: true },
  );
  return isValid ? fields : undefined;
}

/** Undefined if the text is not valid. */
export function readYaml(text: string): Field[] | undefined {
  const { parseAllDocuments, isScalar, isMap, isSeq } = yaml();
  const fields: Field[] = [];
  const walk = (node: unknown, name: string, parent?: string): void => {
    if (isSeq(node)) for (const item of node.items) walk(item, name, parent);
    if (isMap(node)) for (const { key, value } of node.items) walk(value, isScalar(key) ? String(key.value) : "", name);
    if (!isScalar(node) || !node.range) return;
    const [from, to] = node.range;
    const written = text.slice(from, to).trimEnd();
    const header = node.type?.startsWith("BLOCK") ? (/^.*\s*/.exec(written)?.[0].length ?? 0) : 0;
    const quotes = node.type?.startsWith("QUOTE") ? 1 : 0;
    const escapes = node.type === "QUOTE_DOUBLE" ? "backslash" : undefined;
    fields.push({
      ...fieldAt(name, written.slice(header), from + header, quotes, escapes),
      parent,
      value: String(node.value ?? "").trimEnd(),
    });
  };
  // With this schema every scalar stays the text that was written.
  for (const document of parseAllDocuments(text, { schema: "failsafe", uniqueKeys: false, prettyErrors: false })) {
    if (document.errors.length > 0) return undefined;
    walk(document.contents, "");
  }
  return fields;
}

const TOML_TOKEN =
  /(?:#|\/\/).*|^[ \t]*\[(?<table>.*)\][ \t]*$|(?<string>"""[\s\S]*?"{3,5}|'''[\s\S]*?'{3,5}|(?<!\\)"[^"\\\n]*(?:\\.[^"\\\n]*)*"|'[^'\n]*'|[\w.-]+)(?<equals>[ \t]*=)?|<<-?(?<mark>\w+)\r?\n(?<document>[\s\S]*?)(?:\r?\n[ \t]*\k<mark>$|(?![\s\S]))/dgm;

/** HCL's settings are close enough to TOML's. */
export function readToml(text: string): Field[] {
  const fields: Field[] = [];
  let [name, parent] = ["", ""];
  for (const match of text.matchAll(TOML_TOKEN)) {
    const { table, string, equals, document } = match.groups ?? {};
    if (table !== undefined) parent = table.slice(table.lastIndexOf(".") + 1);
    if (document !== undefined) fields.push(fieldAt(name, document, match.indices?.groups?.document?.[0] ?? 0));
    if (string === undefined) continue;
    const quotes = /^("""|'''|["']|)/.exec(string)?.[0].length ?? 0;
    const field = fieldAt(name, string, match.index, quotes, string.startsWith('"') ? "backslash" : undefined);
    if (equals) name = field.value;
    else if (quotes > 0) fields.push({ ...field, parent, value: quotes === 3 ? field.value.trim() : field.value });
    else if (/^\d+$/.test(string) && /= ?$/.test(text.slice(match.index - 2, match.index)))
      fields.push({ ...field, isNumber: true });
  }
  return fields;
}

const XML_VALUE =
  /(?<=<(?<element>[\w.:-]+)(?:\s[^<>]*)?>)(?:\s*<!\[CDATA\[(?<data>[\s\S]{0,16384}?)\]\]>\s*|(?<content>[^<]+))(?=<\/)|(?<![\w.:-])(?<attribute>[\w.:-]+)\s*=\s*(?<quoted>"[^"<]*"|'[^'<]*')/dg;

export function readXml(text: string): Field[] {
  return [...text.matchAll(XML_VALUE)].map((match) => {
    const { attribute = "", quoted, element = "", data, content = "" } = match.groups ?? {};
    if (quoted) return fieldAt(attribute, quoted, match.index + match[0].length - quoted.length, 1, "entities");
    if (data !== undefined) return fieldAt(element, data, match.indices?.groups?.data?.[0] ?? 0);
    return fieldAt(element, content.trim(), match.index + content.length - content.trimStart().length, 0, "entities");
  });
}
