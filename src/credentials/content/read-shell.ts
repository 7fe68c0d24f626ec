// Finds the assignments in sh, fish, csh, PowerShell and Nushell, without running anything.
import { type Field, fieldAt, shifted, unescaped } from "./field";

const word = (stop: string): string =>
  String.raw`(?:[^\s"'\\;&|()<>]+|"[^"\\${stop}]*(?:\\.[^"\\${stop}]*)*"|'[^'${stop}]*'|\\.)`;

/** Only an assignment's quotes may span lines, so that an apostrophe in a here-document spoils one line at most. */
const TOKEN = new RegExp(String.raw`#[^\n]*|[A-Za-z_]\w*=${word("")}*|${word("\\n")}+|[\n;(]`, "gs");

const PIECE = /"([^"\\]*(?:\\.[^"\\]*)*)"|\$'([^']*)'|'([^']*)'|\\\r?\n|\\(.)/gs;

const unquoted = (written: string): string =>
  written.replace(PIECE, (_, double, ansi, single, escaped) =>
    double === undefined
      ? (single ?? escaped ?? unescaped(ansi ?? "", "backslash"))
      : double.replace(/\\(?:(["\\$`])|\n)/g, "$1"),
  );

function fieldOf(name: string, written: string, at: number): Field {
  const isOneString = /^("[^"\\]*(\\.[^"\\]*)*"|'[^']*')$/s.test(written);
  const escapes = written.startsWith('"') ? "backslash" : undefined;
  return { ...fieldAt(name, written, at, isOneString ? 1 : 0, escapes), value: unquoted(written) };
}

/** The variable that the next word is given to, as in `set -gx NAME`, `npm config set NAME` and `$env:NAME =`. */
function nameSetBy(words: readonly string[]): string | undefined {
  const [last = "", before = ""] = [words.at(-1), words.at(-2)];
  if (last === "=") return /^\$(?:env[:.])?(\w+)$/i.exec(before)?.[1];
  return /^(set|setenv|setx|config)$/.test(before) && last !== "set"
    ? /[\w.-]+$/.exec(last.slice(-200))?.[0]
    : undefined;
}

export function readShell(text: string, isComment = false): Field[] {
  const fields: Field[] = [];
  let words: string[] = [];
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    if (/^[\n;(]$/.test(token)) words = [];
    else if (token.startsWith("#")) {
      const comment = isComment ? "" : token.replace(/^#+/, "");
      for (const field of readShell(comment, true)) fields.push(shifted(field, index + token.length - comment.length));
    } else if (!token.startsWith("-")) {
      const [head, assigned] = /^(?:\$env:)?([A-Za-z_]\w*)=/i.exec(token) ?? [""];
      const name = nameSetBy(words);
      // An alias is named after what it does, such as `token`, and holds a command.
      if (name !== undefined && token !== "=") fields.push({ ...fieldOf(name, token, index), isDoubtful: isComment });
      else if (assigned)
        fields.push(fieldOf(words[0] === "alias" ? "" : assigned, token.slice(head.length), index + head.length));
      words.push(token);
    }
  }
  return fields;
}
