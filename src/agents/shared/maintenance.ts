// The agents' own commands that start no session with the model: updates, sign-ins, and the version and help texts.
import { agentByCommand } from "../recognise";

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

/** The command, such as "claude --version", if it only asks an agent for its version or its help. */
export function versionOrHelpCommand([program = "", ...args]: readonly string[]): string | undefined {
  const isQuestion = args.length === 1 && ["--version", "-v", "-V", "--help", "-h"].includes(args[0] ?? "");
  if (!isQuestion) return undefined;
  const agent = agentByCommand(program);
  return agent && `${agent.commands[0]} ${args[0]}`;
}
