// Reads the start-up files of the usual shells as far as an agent's shell would, which is not interactive.
// Nothing is run, so a path that only a command can give is not followed.
import { isAbsolute, join } from "node:path";
import { getVariable, type Host, type Variables } from "../base/host";
import type { ReloadedFile } from "../policy/reloads";
import { listFolder, MIB, statOf, tryReadText } from "../system/files";
import { readPowershellProfiles } from "./powershell-profiles";
import { expandWord, wordsOf } from "./shell-words";

const ASSIGNMENT = /(?:^|[\s;&|(])([A-Za-z_]\w*)=("[^"]*"|'[^']*'|[^\s;]*)|^\s*set\s+(?:-\w+\s+)+(\w+)\s+(.*)/g;
const SOURCED = /(?:^|[\s;&])(?:source|\\?\.)\s+((?:"[^"]*"|'[^']*'|[^\s"';&|)])+)/g;
const LOOP = /(?:^|[\s;])for\s+(\w+)\s+in\s([^;]*)/;
const MOST_FILES = 200;

export const codeLines = (script: string): string[] =>
  script.split(/\r?\n/).filter((line) => !/^\s*(#|alias\s|local\s)/.test(line));

export function assignmentsIn(lines: readonly string[]): Variables {
  const matches = lines.flatMap((line) => [...line.matchAll(ASSIGNMENT)]);
  const unquoted = (text = ""): string => text.replace(/^(["'])(.*)\1$/, "$2");
  return new Map(
    matches.map(([, name, value, fishName, fishValue]) => [name ?? fishName ?? "", unquoted(value ?? fishValue)]),
  );
}

// These match a statement without its quotes, braces and white space.
const bracketed = (test: string): string => String.raw`(\[\[?(${test})\]\]?|test(${test}))`;
const INTERACTIVE = `(${bracketed(String.raw`\$-==?\*i\*|\$-=~i|(-n)?\$PS1|-ointeractive`)}|status(--)?is-interactive)`;
const NEGATIVE_TEST = bracketed(String.raw`\$-!=\*i\*|!\$-=~i|(-z|!)\$PS1|!-ointeractive`);
const NOT_INTERACTIVE = `(${NEGATIVE_TEST}|(!|not)${INTERACTIVE})`;
const EARLY_RETURN = new RegExp(
  `^(${[
    `${NOT_INTERACTIVE}&&`,
    String.raw`${INTERACTIVE}(\|\||;or)`,
    `if${NOT_INTERACTIVE};?(then)?`,
    String.raw`case\$-in\(?\*i\*\):?;;\(?\*\)`,
  ].join("|")})(return|exit)`,
);
const INTERACTIVE_BLOCK = new RegExp(`^if${INTERACTIVE};?(then)?$`);
const LONGEST_GUARD = 6;

const squeezed = (lines: readonly string[]): string =>
  lines.map((line) => line.replace(/\s#.*|:?-(?=\})|["'{}\s]/g, "")).join("");

/** An indented test may be inside a function or a condition, so only one at the margin counts. */
function nonInteractivePart(script: string): { lines: string[]; returnsEarly: boolean } {
  const all = codeLines(script.replace(/\\\r?\n/g, " ")).filter((line) => line.trim());
  const lines: string[] = [];
  let isSkipping = false;
  for (const [index, line] of all.entries()) {
    const isTest = /^(if|case|test|status|[[!])/.test(line);
    if (isTest && EARLY_RETURN.test(squeezed(all.slice(index, index + LONGEST_GUARD)))) {
      return { lines, returnsEarly: true };
    }
    if (isTest && INTERACTIVE_BLOCK.test(squeezed([line]))) isSkipping = true;
    else if (/^(fi|else|elif|end)\b/.test(line)) isSkipping = false;
    if (!isSkipping) lines.push(line);
  }
  return { lines, returnsEarly: false };
}

/** The start-up files that set variables, and those that they source. */
export function readShellStartup(host: Host): ReloadedFile[] {
  const files = host.platform === "win32" ? readPowershellProfiles(host) : [];
  const returnsEarly = new Map<string, boolean>();
  // A loop's variable has several values.
  const assigned = new Map<string, string[]>([["HOME", [host.home]]]);
  const valuesOf = (name: string): string[] => assigned.get(name) ?? [getVariable(host, name) ?? ""].filter(Boolean);
  const expand = (word: string): string[] => expandWord(word, valuesOf);

  function follow(line: string): void {
    for (const [name, value] of assignmentsIn([line])) assigned.set(name, expand(value));
    const [, loopVariable, list = ""] = LOOP.exec(line) ?? [];
    if (loopVariable) assigned.set(loopVariable, wordsOf(list).flatMap(expand));
    for (const [, word = ""] of line.matchAll(SOURCED)) expand(word).filter(isAbsolute).forEach(read);
  }

  function read(path: string): void {
    if (returnsEarly.has(path) || returnsEarly.size >= MOST_FILES || !statOf(path)?.isFile()) return;
    const part = nonInteractivePart(tryReadText(path, MIB) ?? "");
    returnsEarly.set(path, part.returnsEarly);
    const variables = assignmentsIn(part.lines);
    if (variables.size > 0) files.push({ path, variables });
    part.lines.forEach(follow);
  }

  const inHome = (name: string): string => join(host.home, name);
  for (const name of [".bashrc", ".bash_profile", ".bash_login", ".profile", ".config/fish/config.fish"]) {
    read(inHome(name));
  }
  for (const name of [".zshenv", ".zprofile", ".zshrc"]) read(join(valuesOf("ZDOTDIR")[0] ?? host.home, name));
  if (!returnsEarly.get(inHome(".bashrc"))) {
    for (const name of listFolder(inHome(".bashrc.d"))) read(inHome(join(".bashrc.d", name)));
  }
  valuesOf("BASH_ENV").forEach(read);
  return files;
}
