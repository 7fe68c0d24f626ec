// The agents' own commands that start no session with the model: those that manage the agent, and its version and help.
import { agentByCommand } from "../recognise";

/** The words that name the subcommand, if the arguments call it. */
function calledWords(pattern: string, args: readonly string[]): readonly string[] | undefined {
  const words = pattern.split(" ").filter((word) => word !== "...");
  if (!words.every((word, at) => word.split("|").includes(args[at] ?? ""))) return undefined;
  // Most take one operand at most, such as a version. More words may be a prompt.
  const operands = args.slice(words.length, words.length + 2).filter((word) => !word.startsWith("-"));
  return pattern.endsWith("...") || operands.length < 2 ? args.slice(0, words.length) : undefined;
}

/** The command's first words, such as "claude update", if it manages the agent. */
export function maintenanceCommand([program = "", ...args]: readonly string[]): string | undefined {
  const agent = agentByCommand(program);
  const words = agent?.maintenance?.map((pattern) => calledWords(pattern, args)).find(Boolean);
  return words && [agent?.commands[0], ...words].join(" ");
}

/** The command, such as "claude --version", if it only asks an agent for its version or its help. */
export function versionOrHelpCommand([program = "", ...args]: readonly string[]): string | undefined {
  const isQuestion = args.length === 1 && ["--version", "-v", "-V", "--help", "-h"].includes(args[0] ?? "");
  if (!isQuestion) return undefined;
  const agent = agentByCommand(program);
  return agent && `${agent.commands[0]} ${args[0]}`;
}
