/** One word for a POSIX shell. Inside single quotes nothing is special, which holds in every such shell. */
export const shellWord = (text: string): string =>
  /^[\w@+:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;

/** PowerShell also ends a string at a typographic quote. */
export const powershellWord = (text: string): string => `'${text.replace(/['\u2018-\u201b]/g, "$&$&")}'`;

export const fishWord = (text: string): string => `'${text.replace(/['\\]/g, "\\$&")}'`;

/** One word of a command for the user to copy. On Windows, only double quotes suit both cmd.exe and PowerShell. */
export function typedWord(platform: string, text: string): string {
  if (platform !== "win32") return shellWord(text);
  if (/^[\w+:./\\-]+$/.test(text)) return text;
  const isSpecialInQuotes = /["\u201c-\u201e$`%]|\\$/.test(text);
  return isSpecialInQuotes ? powershellWord(text) : `"${text}"`;
}

/** JSON's strings are TOML's too, except that TOML also wants DEL escaped. */
export const tomlString = (text: string): string => JSON.stringify(text).replaceAll("\u007f", "\\u007F");

export type TomlValue = string | number | boolean | readonly TomlValue[] | { readonly [key: string]: TomlValue };

export const tomlKey = (key: string): string => (/^[\w-]+$/.test(key) ? key : tomlString(key));

/** A value on one line, as `-c key=value` needs it. */
export function tomlInline(value: TomlValue): string {
  if (typeof value === "string") return tomlString(value);
  if (typeof value !== "object") return String(value);
  if (Array.isArray(value)) return `[${value.map(tomlInline).join(", ")}]`;
  return `{ ${Object.entries(value)
    .map(([key, inner]) => `${tomlKey(key)} = ${tomlInline(inner)}`)
    .join(", ")} }`;
}

/** A value or a subsection's name in git's configuration. */
export const gitValue = (text: string): string => `"${text.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;

/** The parts of a key of git's configuration. */
export function splitKey(key: string): { section: string; subsection: string | undefined; name: string } {
  const firstDot = key.indexOf(".");
  const lastDot = key.lastIndexOf(".");
  const subsection = firstDot === lastDot ? undefined : key.slice(firstDot + 1, lastDot);
  return { section: key.slice(0, firstDot), subsection, name: key.slice(lastDot + 1) };
}

/** One setting with its own section header. */
export function gitSettingText({ key, value }: { readonly key: string; readonly value: string }): string {
  const { section, subsection, name } = splitKey(key);
  const header = subsection === undefined ? section : `${section} ${gitValue(subsection)}`;
  return `[${header}]\n\t${name} = ${gitValue(value)}\n`;
}
