// The files and folders that the user names to an agent, in its arguments or in its settings.
import { asList, asTable, asText, isTable, type Table } from "../../base/data";
import { expandPath, getVariable, pathsOf } from "../../base/host";
import type { AgentContext, NamedPath } from "../context";
import { listValues } from "./flags";

/** Claude's limit, which is also Gemini's. */
const DEEPEST_IMPORT = 5;

const pathOf = ({ host }: AgentContext, given: string, base = host.cwd): string => expandPath(host, given, base);

export const namedByFlag = (
  context: AgentContext,
  flag: string,
  use: NamedPath["use"],
  values: string[],
): NamedPath[] =>
  values.filter(Boolean).map((value) => ({ path: pathOf(context, value), use, reason: `you named it with ${flag}` }));

/** For flags that take one value, or any number if the flag's name ends in `...`. */
export const namedByFlags = (context: AgentContext, use: NamedPath["use"], ...flags: string[]): NamedPath[] =>
  flags.flatMap((spelling) => {
    const flag = spelling.replace(/\.\.\.$/, "");
    return namedByFlag(context, flag, use, listValues(context, flag, flag !== spelling));
  });

export const splitAtCommas = (context: AgentContext, ...flags: string[]): string[] =>
  flags.flatMap((flag) => listValues(context, flag, true)).flatMap((list) => list.split(",").map((it) => it.trim()));

/** A relative path would start in the project, and is left out. So is one with a variable other than these. */
function absolutePath(context: AgentContext, word: string): string[] {
  const { host } = context;
  const expanded = word.replace(/^\$\{?(HOME|XDG_\w+_HOME|CLAUDE_CONFIG_DIR|CODEX_HOME)\b\}?/, (whole, name) =>
    name === "HOME" ? host.home : (getVariable(host, name) ?? whole),
  );
  return /^~?\//.test(expanded) ? [pathOf(context, expanded)] : [];
}

/** `files` are those on the way to the setting. It is in an argument if there are none. */
export const namedInSettings = (
  context: AgentContext,
  files: readonly string[],
  use: NamedPath["use"],
  values: readonly unknown[],
): NamedPath[] =>
  values
    .flatMap((value) => absolutePath(context, asText(value) ?? ""))
    .map((path) => {
      const file = files.at(-1);
      return {
        path,
        use,
        namedIn: files,
        reason: `your ${file ? pathsOf(context.host).basename(file) : "argument"} names it`,
      };
    });

const SHELL_WORD = /(?:"[^"]*"|'[^']*'|\\.|[^\s"'\\;&|<>()`])+/g;

const wordsOf = (line: string): string[] =>
  (line.match(SHELL_WORD) ?? []).map((word) => word.replace(/"([^"]*)"|'([^']*)'|\\(.)/g, "$1$2$3"));

/** Hooks, status lines and MCP servers have the same keys in every agent's settings. */
function commandWords(value: unknown): unknown[] {
  if (Array.isArray(value)) return value.flatMap(commandWords);
  if (!isTable(value) || value.enabled === false || value.disabled === true) return [];
  if (value.command === undefined) return Object.values(value).flatMap(commandWords);
  const words = [value.command, asList(value.args), value.cwd].flat().flatMap((it) => asText(it) ?? []);
  return words.flatMap((word) => [word, ...wordsOf(word)]);
}

/** What the commands anywhere in these settings run. `lines` are further command lines. */
export function programsIn(context: AgentContext, files: readonly string[], settings: unknown, lines: unknown[] = []) {
  const words = commandWords([settings, lines.map((command): Table => ({ command }))]);
  return namedInSettings(context, files, "run", [...new Set(words)]);
}

/** What a file of instructions takes in with `@path`. `follows` says whether a file's own imports count. */
export function importsIn(context: AgentContext, file: string, follows = (_: string) => true): NamedPath[] {
  const found = new Map<string, NamedPath>();
  const queue = [[file]];
  for (const chain of queue) {
    const from = chain.at(-1) ?? "";
    if (chain.length > DEEPEST_IMPORT || !from.endsWith(".md") || !follows(from)) continue;
    const prose = (context.read(from) ?? "").replace(/```[\s\S]*?```|`[^`\n]*`/g, "");
    for (const [, given = ""] of prose.matchAll(/(?:^|\s)@((?:\\ |\S)+)/g)) {
      const path = pathOf(
        context,
        given.replaceAll("\\ ", " ").replace(/#.*/, ""),
        pathsOf(context.host).dirname(from),
      );
      if (found.has(path)) continue;
      const reason = `your ${pathsOf(context.host).basename(file)} imports it`;
      found.set(path, { path, use: "import", namedIn: chain, reason });
      queue.push([...chain, path]);
    }
  }
  return [...found.values()];
}

export const valuesAt = (table: unknown, pick: (entry: Table) => unknown): unknown[] =>
  Object.values(asTable(table)).map((entry) => pick(asTable(entry)));
