// The command line's shape. Each command's body is loaded only when it runs.
import { Command, Option } from "commander";
import { version } from "../../package.json";
import { AGENT_KEY_MODES } from "../policy/profile";

const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

function withLaunchOptions(command: Command): Command {
  return command
    .option("-p, --profile <name>", "the profile (or ENVGATE_PROFILE)")
    .option("--config <file>", "use this file alone (or ENVGATE_CONFIG)")
    .option("--agent <id>", "treat the command as this agent")
    .option("--pass <names>", "keep these names or globs", collect)
    .option("--drop <names>", "withhold these names or globs", collect)
    .option("--set <name=value>", "set a variable", collect)
    .addOption(new Option("--agent-key <mode>", "the agent's own sign-in").choices(AGENT_KEY_MODES));
}

/** `afterDashes` is what followed the first `--`, which commander would mix with a command's other operands. */
export function buildProgram(afterDashes: string[] = []): Command {
  const before = (operands: string[]): string[] => operands.slice(0, operands.length - afterDashes.length);
  const program = new Command("envgate")
    .description("Launch AI agent CLIs with only the environment they need.")
    .version(version)
    .enablePositionalOptions()
    .exitOverride()
    .configureOutput({ outputError: () => {} })
    .addHelpText("after", "\nStart with:\n  envgate explain -- claude\n  envgate run -- claude");

  withLaunchOptions(program.command("run"))
    .description("run a command with a filtered environment")
    .usage("[options] [--] COMMAND [ARG...]")
    .argument("[command...]")
    .option("-q, --quiet", "do not name what was withheld (or ENVGATE_QUIET=1)")
    .passThroughOptions()
    .action(async (command, options) => (await import("./run")).run(command, options));

  withLaunchOptions(program.command("explain"))
    .description("say why each variable is kept or withheld")
    .usage("[options] [NAME...] [-- COMMAND [ARG...]]")
    .argument("[names...]")
    .option("--json", "print JSON")
    .option("--all", "list the plain variables too")
    .action(async (words, options) => (await import("./explain")).explain(before(words), afterDashes, options));

  return program;
}
