// The formats of package managers' settings files.
import { parse, stringify } from "smol-toml";
import { asTable, type Table } from "../../base/data";
import { ini, yaml } from "../../base/lazy-libraries";

export interface Format {
  /** It throws if the text is not valid. */
  parse(text: string): Table;
  stringify(table: Table): string;
}

const linesOf = (table: Table, line: (key: string, value: unknown) => string): string =>
  Object.entries(table)
    .map(([key, value]) => `${line(key, value)}\n`)
    .join("");

export const TOML: Format = { parse, stringify };

export const INI: Format = { parse: (text) => ini().parse(text), stringify: (table) => ini().stringify(table) };

export const YAML: Format = {
  // The library's warnings would quote the file.
  parse: (text) => asTable(yaml().parse(text, { logLevel: "error" })),
  stringify: (table) => yaml().stringify(table),
};

/** Go takes all that follows the first equals sign as it is. */
export const GO_ENV: Format = {
  parse: (text) => Object.fromEntries([...text.matchAll(/^([A-Z]\w*)=(.*)/gm)].map(([, key, value]) => [key, value])),
  stringify: (table) => linesOf(table, (key, value) => `${key}=${value}`),
};

const YARN_LINE = /^("[^"\n]*"|[^\s"#:]+):?[ \t]+("(?:[^"\\\n]|\\.)*"|\S+)/gm;
const yarnWord = (word = ""): unknown => (/^("|(true|false|\d+)$)/.test(word) ? JSON.parse(word) : word);

/** Yarn 1 has a key and a value on each line, either of them quoted as in JSON. */
export const YARNRC: Format = {
  parse: (text) =>
    Object.fromEntries([...text.matchAll(YARN_LINE)].map(([, key, value]) => [yarnWord(key), yarnWord(value)])),
  stringify: (table) => linesOf(table, (key, value) => `${JSON.stringify(key)} ${JSON.stringify(value)}`),
};

/** Unlike npm's INI, Python's has no quotes and no comment after a value, and a deeper line continues a value. */
function parsePipConf(text: string): Table {
  const sections = new Map<string, Table>();
  let section: Table = {};
  let last: { key: string; indent: number } | undefined;
  for (const line of text.split("\n")) {
    const content = line.trim();
    if (/^([#;]|$)/.test(content)) continue;
    const indent = line.search(/\S/);
    const header = /^\[(.+)\]/.exec(content)?.[1];
    if (last && indent > last.indent) {
      section[last.key] += `\n${content}`;
    } else if (header) {
      section = sections.get(header) ?? {};
      sections.set(header, section);
      last = undefined;
    } else {
      const separator = content.search(/[=:]/);
      if (separator < 0) throw new SyntaxError("a line has no value");
      last = { key: content.slice(0, separator).trim().toLowerCase().replaceAll("_", "-"), indent };
      section[last.key] = content.slice(separator + 1).trim();
    }
  }
  return Object.fromEntries(sections);
}

const pipLine = (key: string, value: unknown): string => `${key} = ${String(value).replaceAll("\n", "\n    ")}`;

export const PIP_CONF: Format = {
  parse: parsePipConf,
  stringify: (table) => linesOf(table, (name, section) => `[${name}]\n${linesOf(asTable(section), pipLine)}`),
};
