// The job's inputs. They come as variables, so that no shell ever reads them.
import { UserError } from "../base/errors";
import type { Host } from "../base/host";
import { absolutePaths } from "../leaks/leak-search";

const PREFIX = "ENVGATE_CI_";

export const inputOf = (host: Host, name: string): string => host.env.get(PREFIX + name) ?? "";

export const withoutInputs = (host: Host): Host => ({
  ...host,
  env: new Map([...host.env].filter(([name]) => !name.startsWith(PREFIX))),
});

/** The first choice is the default. */
function choiceOf<Choice extends string>(host: Host, name: string, choices: readonly Choice[]): Choice {
  const value = inputOf(host, name).trim() || choices[0];
  const choice = choices.find((it) => it === value);
  if (choice) return choice;
  const input = name.toLowerCase().replace("_", "-");
  throw new UserError(`the input ${input} must be one of ${choices.join(", ")}.`, "Leave it out for the first.");
}

const QUOTED = /'([^']*)'|"([^"]*)"/g;
const WORD = /(?:'[^']*'|"[^"]*"|\S)+/g;

/** Quotes group words, and nothing is expanded. */
function wordsOf(command: string): string[] {
  const unquoted = command.replace(QUOTED, "");
  if (/['"]/.test(unquoted))
    throw new UserError("the input command has a quote that is not closed.", "Give free text as prompt.");
  if (/[|&;<>`$]|\\\s/.test(unquoted))
    throw new UserError("no shell reads the input command.", "Quote any | & ; < > ` $ \\, or use a script.");
  const words = (command.match(WORD) ?? []).map((word) => word.replace(QUOTED, "$1$2"));
  if (words.length === 0) throw new UserError("the input command is empty.", "Name the agent, as in: claude -p");
  return words;
}

export interface Inputs {
  readonly command: readonly string[];
  readonly prompt: string;
  readonly level: "guard" | "mask" | "filter";
  readonly failOn: "fail" | "warn";
  readonly agent: string | undefined;
  readonly profile: string | undefined;
  /** Absolute paths. */
  readonly searched: readonly string[];
}

export const readInputs = (host: Host): Inputs => ({
  command: wordsOf(inputOf(host, "COMMAND")),
  prompt: inputOf(host, "PROMPT"),
  level: choiceOf(host, "LEVEL", ["guard", "mask", "filter"]),
  failOn: choiceOf(host, "FAIL_ON", ["fail", "warn"]),
  agent: inputOf(host, "AGENT").trim() || undefined,
  profile: inputOf(host, "PROFILE").trim() || undefined,
  searched: absolutePaths(host, (inputOf(host, "LEAKS").trim() || ".").split(/\s*\n\s*/)),
});
