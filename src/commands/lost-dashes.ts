// PowerShell takes the first `--` for itself when it calls a script, such as the envgate.ps1 that npm installs.
import type { Command, Option } from "commander";
import { AGENTS } from "../agents";

const isAgent = (word: string): boolean => AGENTS.some(({ commands }) => commands.includes(word));

/** Where the command starts, for each subcommand that needs `--` before it. */
const STARTS_COMMAND = new Map([
  ["doctor", () => true],
  ["explain", isAgent],
]);

/** Puts `--` back before a command that is followed by an option which envgate would otherwise refuse. */
export function restoreDashes(program: Command, args: readonly string[]): readonly string[] {
  const subcommand = program.commands.find((it) => it.name() === args[0]);
  const startsCommand = STARTS_COMMAND.get(args[0] ?? "");
  if (!subcommand || !startsCommand || args.includes("--")) return args;
  const options = subcommand.createHelp().visibleOptions(subcommand);
  const optionFor = (word: string): Option | undefined =>
    options.find(({ long, short }) => word.split("=")[0] === long || (short && word.startsWith(short)));
  const takesNext = (word = ""): boolean =>
    options.some(({ long, short, required }) => required && (word === long || word === short));
  const isValue = (at: number): boolean => takesNext(args[at - 1]);
  const start = args.findIndex((word, at) => at > 0 && !word.startsWith("-") && !isValue(at) && startsCommand(word));
  const isForeign = (word: string, at: number): boolean =>
    at > start && word.startsWith("-") && !isValue(at) && !optionFor(word);
  return start > 0 && args.some(isForeign) ? args.toSpliced(start, 0, "--") : args;
}
