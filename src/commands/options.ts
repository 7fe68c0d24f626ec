// The options that several commands share.
import { type Command, Option } from "commander";
import type { SettingOption } from "../config/options";
import { AGENT_KEY_MODES } from "../policy/core-settings";
import { PROTECTIONS } from "../protections";

export const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

const collectItems = (value: string, earlier: string[] = []): string[] => [
  ...earlier,
  // PowerShell hands `A,B` on as `A B` when it goes through a script.
  ...value.trim().split(/\s*,\s*|\s+/),
];

export function withProfileOptions(command: Command): Command {
  return command
    .option("-p, --profile <name>", "the profile (or ENVGATE_PROFILE)")
    .option("--config <file>", "use this file alone (or ENVGATE_CONFIG)")
    .addOption(new Option("--agent-config <file>", "use a WebCodex agent.toml alone").conflicts("config"))
    .option("--no-project", "ignore the project's envgate.toml");
}

function toOption({ name, argument, description, choices, isList }: SettingOption): Option {
  const option = new Option(argument ? `--${name} <${argument}>` : `--${name}`, description);
  if (isList) return option.argParser(collectItems);
  return choices ? option.choices(choices) : option;
}

export function withLaunchOptions(command: Command): Command {
  withProfileOptions(command)
    .option("--agent <id>", "treat the command as this agent")
    .option("--pass <names>", "keep these names or globs", collect)
    .option("--drop <names>", "withhold these names or globs", collect)
    .option("--set <name=value>", "set a variable", collect)
    .addOption(new Option("--agent-key <mode>", "the agent's own sign-in").choices(AGENT_KEY_MODES));
  for (const option of PROTECTIONS.flatMap(({ options }) => options ?? [])) {
    command.addOption(toOption(option));
    if (option.negated) command.option(`--no-${option.name}`, option.negated);
  }
  return command;
}
