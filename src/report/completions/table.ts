// The command definitions as one flat table, which every shell's script looks words up in. For the command at PATH:
//
//   PATH:commands, PATH:flags    "name:description" for each
//   PATH:command NAME            the subcommand's path
//   PATH:--flag                  what the flag takes; there is no row for a switch
//   PATH:0, PATH:1, PATH:rest    what an operand takes
//
// What is taken is "one" or "many", then a kind, then the choices if the kind is "words".
import type { Argument, Command, Option } from "commander";
import { AGENT_IDS } from "../../agents";

export type Row = readonly [key: string, values: readonly string[]];

type Kind = "words" | "files" | "profiles" | "variables" | "grants" | "allowable" | "command" | "text";

const KINDS: readonly (readonly [RegExp, Kind])[] = [
  [/^profile$/, "profiles"],
  [/^grant$/, "grants"],
  [/^what$/, "allowable"],
  [/^(names|variables?)$/, "variables"],
  [/^(file|path|folder|dir)s?$/, "files"],
];

function takes({ variadic, argChoices }: Argument | Option, names: readonly string[]): string[] {
  const amount = variadic ? "many" : "one";
  const choices = argChoices ?? (names.some((name) => name === "agent" || name === "hook") ? AGENT_IDS : undefined);
  if (choices) return [amount, "words", ...choices];
  return [amount, KINDS.find(([pattern]) => names.some((name) => pattern.test(name)))?.[1] ?? "text"];
}

const spellings = (option: Option): string[] => [option.short, option.long].filter((it) => it !== undefined);

function valueRows(path: string, option: Option): Row[] {
  const placeholder = /[<[](.*?)(?:\.\.\.)?[>\]]/.exec(option.flags)?.[1];
  if (placeholder === undefined) return [];
  return spellings(option).map((flag) => [`${path}:${flag}`, takes(option, [option.name(), placeholder])]);
}

function operandRows(path: string, command: Command): Row[] {
  // commander has no getter for this. Such a command reads no options after its first operand.
  if (Reflect.get(command, "_passThroughOptions")) return [[`${path}:rest`, ["many", "command"]]];
  // Any other command's COMMAND belongs after `--`; with no row for it, the flags are offered.
  return command.registeredArguments
    .filter((operand) => operand.name() !== "command")
    .map((operand, index) => [`${path}:${operand.variadic ? "rest" : index}`, takes(operand, [operand.name()])]);
}

function subcommandRows(path: string, parent: Command): Row[] {
  const commands = parent.createHelp().visibleCommands(parent);
  if (commands.length === 0) return [];
  const declared = commands.filter((it) => parent.commands.includes(it));
  const rowsOf = (command: Command): Row[] => {
    const inner = `${path} ${command.name()}`;
    const helpTopics: Row = [`${inner}:0`, ["one", "words", ...declared.map((it) => it.name())]];
    return [
      ...[command.name(), ...command.aliases()].map((name): Row => [`${path}:command ${name}`, [inner]]),
      ...(declared.includes(command) ? completionTable(command, inner) : [helpTopics]),
    ];
  };
  return [[`${path}:commands`, commands.map((it) => `${it.name()}:${it.description()}`)], ...commands.flatMap(rowsOf)];
}

export function completionTable(command: Command, path = command.name()): Row[] {
  const options = command.createHelp().visibleOptions(command);
  return [
    [`${path}:flags`, options.flatMap((option) => spellings(option).map((flag) => `${flag}:${option.description}`))],
    ...options.flatMap((option) => valueRows(path, option)),
    ...operandRows(path, command),
    ...subcommandRows(path, command),
  ];
}

export const HEADER = "# Generated from envgate's command definitions by `envgate completion`. Do not edit.";
