import { Command } from "commander";
import { version } from "../../package.json";
import { withHelpLayout } from "./help";
import { withLaunchOptions } from "./options";
import { type RunOptions, run } from "./run";

/** The command line with `run` alone, which is all that a launch needs. */
export function buildRunProgram(action = (command: string[], options: RunOptions) => run(command, options)): Command {
  const program = withHelpLayout(new Command("envgate"))
    .description("Launch AI agent CLIs with only the environment they need.")
    .version(version)
    .enablePositionalOptions()
    .exitOverride()
    .configureOutput({ outputError: () => {} });

  withLaunchOptions(program.command("run"))
    .description("run a command with a filtered environment")
    .usage("[options] [--] COMMAND [ARG...]")
    .argument("[command...]")
    .option("-q, --quiet", "do not name what was withheld (or ENVGATE_QUIET=1)")
    .passThroughOptions()
    .action(action);

  return program;
}
