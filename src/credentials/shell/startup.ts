// Reads the start-up files of the usual shells, and follows their `source` lines. Nothing is run, so a path that only
// a command can give is not followed, apart from the usual ways to find the file's own folder.
import { dirname, isAbsolute, join } from "node:path";
import { getVariable, type Host, type Variables } from "../../base/host";
import type { ReloadedFile } from "../../policy/reloads";
import { listFolder, MIB, realPathOf, statOf, tryReadText } from "../../system/files";
import { readPowershellProfiles } from "./powershell";
import { expandWord, wordsOf } from "./words";

const ASSIGNMENT = /(?:^|[\s;&|(])([A-Za-z_]\w*)=("[^"]*"|'[^']*'|(?:\\.|[^\s;])*)|^\s*set\s+(?:-\w+\s+)+(\w+)\s+(.*)/g;
const SOURCED = /(?:^|[\s;&])(?:source|\\?\.)\s+((?:"[^"]*"|'[^']*'|\\.|[^\s"';&|)])+)/g;
const LOOP = /(?:^|[\s;])for\s+(\w+)\s+in\s([^;]*)/;
const MOST_FILES = 200;

/** How bash and zsh name the file that they are reading, and the modifiers that follow. */
const OWN_PATH = /\$BASH_SOURCE\b|\$\{(?:BASH_SOURCE(?:\[0\])?|\(%\):-%[Nx]|0(?=:))(:[AP])?(:h|%\/\*)?\}/g;
/** A command that gives a path, with no other command inside it. */
const PATH_COMMAND = /\$\(\s?(dirname|realpath|readlink|cd)((?: -[\w-]*)*) ("[^"()]*"|[^\s"();&]+)([^()]{0,60})\)/;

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
function nonInteractivePart(all: readonly string[]): { lines: string[]; returnsEarly: boolean } {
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

const FUNCTION_START = /^(\s*)(?:function\s+[\w:.-]+|[\w:.-]+\s*\(\))[^}]*$/;
const EXPORT = /(?:^|[\s;&|(])(?:export|set\s+-|(?:declare|typeset)\s+-\w*x)/;

/**
 * The variables that a script leaves for a command to find. What it exports counts. So does a plain value that it sets
 * at its top level. The rest are a library's own: those in its functions, and those that it computes.
 */
function variablesLeftBy(lines: readonly string[]): Variables {
  const exportLines = lines.filter((line) => EXPORT.test(line));
  const exported = new Set(exportLines.flatMap((line) => line.replace(/=("[^"]*"|\S*)/g, "").split(/\W+/)));
  const exportsAll = exportLines.some((line) => /set\s+(-\w*a|-o\s+allexport)/.test(line));
  const variables = new Map<string, string>();
  let functionEnd: string | undefined;
  for (const line of lines) {
    const indentation = FUNCTION_START.exec(line)?.[1];
    if (functionEnd === undefined && indentation !== undefined) functionEnd = `${indentation}}`;
    else if (functionEnd !== undefined && line.startsWith(functionEnd)) functionEnd = undefined;
    for (const [name, value] of assignmentsIn([line])) {
      const isOwn = functionEnd !== undefined || (!exportsAll && /[$`]/.test(value));
      if (exported.has(name) || !isOwn) variables.set(name, value);
    }
  }
  return variables;
}

interface Reading {
  /** An agent's shell is not, and so stops where a file tests for that. */
  readonly isInteractive: boolean;
  /** Whether to read a file that another one sources. */
  mayFollow(path: string): boolean;
}

/** The lines that run, by file. */
function readStartup(host: Host, { isInteractive, mayFollow }: Reading): Map<string, string[]> {
  const files = new Map<string, string[]>();
  const returningEarly = new Set<string>();
  // A loop's variable has several values.
  const assigned = new Map<string, string[]>([["HOME", [host.home]]]);
  const valuesOf = (name: string): string[] => assigned.get(name) ?? [getVariable(host, name) ?? ""].filter(Boolean);
  const expand = (word: string): string[] => expandWord(word, valuesOf);

  /** Gives a variable that stands for these values. */
  function variableFor(values: string[]): string {
    const name = `_path${assigned.size}`;
    assigned.set(name, values);
    return `\${${name}}`;
  }

  function withPathsResolved(line: string, file: string): string {
    const real = (path: string): string => realPathOf(path) ?? path;
    let resolved = line.replace(OWN_PATH, (_, resolves, takesFolder) => {
      const path = resolves ? real(file) : file;
      return variableFor([takesFolder ? dirname(path) : path]);
    });
    for (let depth = 0; depth < 8; depth++)
      resolved = resolved.replace(PATH_COMMAND, (_, command: string, options: string, word: string, rest: string) => {
        const paths = expand(word).filter(isAbsolute);
        if (command === "dirname") return variableFor(paths.map(dirname));
        return variableFor(command === "cd" && !(options + rest).includes("-P") ? paths : paths.map(real));
      });
    return resolved;
  }

  function follow(written: string, file: string): void {
    const line = written.includes("$") ? withPathsResolved(written, file) : written;
    // The file asks where it really lies, so it must be there.
    if (line !== written && written.search(OWN_PATH) >= 0) mayFollow(file);
    for (const [name, value] of assignmentsIn([line])) assigned.set(name, expand(value));
    const [, loopVariable, list = ""] = LOOP.exec(line) ?? [];
    if (loopVariable) assigned.set(loopVariable, wordsOf(list).flatMap(expand));
    for (const [, word = ""] of line.matchAll(SOURCED)) expand(word).filter(isAbsolute).filter(mayFollow).forEach(read);
  }

  function read(path: string): void {
    if (files.has(path) || files.size >= MOST_FILES || !statOf(path)?.isFile()) return;
    const script = (tryReadText(path, MIB) ?? "").replace(/\\\n/g, " ");
    const all = codeLines(script).filter((line) => line.trim());
    const { lines, returnsEarly } = isInteractive ? { lines: all, returnsEarly: false } : nonInteractivePart(all);
    if (returnsEarly) returningEarly.add(path);
    files.set(path, lines);
    for (const line of lines) follow(line, path);
  }

  const inHome = (name: string): string => join(host.home, name);
  for (const name of [".bashrc", ".bash_profile", ".bash_login", ".profile", ".config/fish/config.fish"]) {
    read(inHome(name));
  }
  for (const name of [".zshenv", ".zprofile", ".zshrc"]) read(join(valuesOf("ZDOTDIR")[0] ?? host.home, name));
  if (!returningEarly.has(inHome(".bashrc"))) {
    for (const name of listFolder(inHome(".bashrc.d"))) read(inHome(join(".bashrc.d", name)));
  }
  valuesOf("BASH_ENV").filter(mayFollow).forEach(read);
  return files;
}

/** The files that set variables in an agent's shell. */
export function readShellStartup(host: Host): ReloadedFile[] {
  const scripts = readStartup(host, { isInteractive: false, mayFollow: () => true });
  const files = [...scripts].map(([path, lines]) => ({ path, variables: variablesLeftBy(lines) }));
  const profiles = host.platform === "win32" ? readPowershellProfiles(host) : [];
  return [...profiles, ...files.filter(({ variables }) => variables.size > 0)];
}

/** The real path of each file that the user's own shell reads at its start. Only wanted files are followed. */
export function sourcedFiles(host: Host, isWanted: (realPath: string) => boolean): string[] {
  const followed = new Set<string>();
  function mayFollow(path: string): boolean {
    const real = statOf(path)?.isFile() ? realPathOf(path) : undefined;
    if (!real || !isWanted(real)) return false;
    followed.add(real);
    return true;
  }
  readStartup(host, { isInteractive: true, mayFollow });
  return [...followed];
}
