// The agents' own commands that update or install them, or sign in and out. None starts a session with the model.
import { agentByCommand } from "./recognise";

/** These commands take one operand at most, such as a version. More words may be a prompt. */
function isCall(subcommand: string, args: readonly string[]): boolean {
  const words = subcommand.split(" ");
  const operands = args.slice(words.length, words.length + 2).filter((word) => !word.startsWith("-"));
  return words.every((word, at) => args[at] === word) && operands.length < 2;
}

/** The command's first words, such as "claude update", if it is one of these. */
export function maintenanceCommand([program = "", ...args]: readonly string[]): string | undefined {
  const agent = agentByCommand(program);
  const subcommand = agent?.maintenance?.find((it) => isCall(it, args));
  return subcommand && `${agent?.commands[0]} ${subcommand}`;
}
