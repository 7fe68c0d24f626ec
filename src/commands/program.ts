// The whole command line. Each command's body is loaded only when it runs.
import { Argument, type Command, Option } from "commander";
import { completionTable } from "../report/completions/table";
import { REPORT_FORMATS } from "../report/formats/names";
import { LEVELS } from "../setup/levels";
import { collect, withLaunchOptions, withProfileOptions } from "./options";
import { buildRunProgram } from "./run-program";

const withReportOptions = (command: Command): Command =>
  command
    .addOption(new Option("--format <format>", "the report's format").choices(REPORT_FORMATS))
    .addOption(new Option("--json", "short for --format json").conflicts("format"))
    .option("--output <file>", "write that format there, and the text report here")
    .option("--ignore <variable>", "accept a variable without granting it", collect);

function withDoctorOptions(command: Command): Command {
  // commander would otherwise take this and --no-project for the two sides of one option.
  const project = new Option("--project <id>", "its project, as agent:CLIENT:PROJECT");
  project.attributeName = () => "remoteProject";
  command
    .option("--all", "list every check, the passes too")
    .option("--strict", "exit 1 if a check fails")
    .addOption(new Option("--fail-on <level>", "as --strict; with warn, warnings count too").choices(["warn", "fail"]));
  return withReportOptions(command)
    .option("--skip <check>", "skip a check, or a group such as bypass", collect)
    .option("--ambient", "judge the present environment as if it were the agent's")
    .option("--leaks <paths...>", "search files and folders, as envgate leaks does")
    .option("--remote <prefix>", "roundtrip through 'ssh HOST', 'docker exec -i NAME' and the like")
    .option("--server-url <url>", "roundtrip through a WebCodex server")
    .option("--user-token-file <file>", "the file with its user token")
    .addOption(project);
}

function addProfileCommands(profile: Command): void {
  withProfileOptions(profile.command("list"))
    .description("list the profiles and bindings, and say which is effective here")
    .option("--json", "print JSON")
    .action(async (options) => (await import("./profile/list")).list(options));
  withProfileOptions(profile.command("show"))
    .description("show a profile's settings and where each comes from")
    .argument("[profile]")
    .option("--json", "print JSON")
    .action(async (name, options) => (await import("./profile/show")).show(name, options));
  profile
    .command("init")
    .description("write an envgate.toml that fits this project")
    .action(async () => (await import("./profile/init")).init());
  withProfileOptions(profile.command("pass"))
    .description("grant variables to the effective profile, for good")
    .argument("<names...>")
    .action(async (names, options) => (await import("./profile/pass")).pass(names, options));
  profile
    .command("trust")
    .description("review and approve the project's envgate.toml")
    .option("-y, --yes", "do not ask")
    .action(async (options) => (await import("./profile/trust")).trust(options));
  profile
    .command("untrust")
    .description("forget every approval of the project's envgate.toml")
    .action(async () => (await import("./profile/trust")).untrust());
  withProfileOptions(profile.command("refresh"))
    .description("run the profile's init_script again")
    .action(async (options) => (await import("./profile/refresh")).refresh(options));
  profile
    .command("reset")
    .description("delete a profile's persistent home, browser sign-ins and downloads")
    .argument("<profile>")
    .action(async (name) => (await import("./profile/reset")).reset(name));
}

function addAuditCommands(audit: Command): void {
  audit
    .command("show")
    .description("list the records, newest last")
    .option("--json", "print JSON")
    .option("--details", "every record of each launch")
    .option("--launch <launch>", "only this launch")
    .option("--agent <id>", "only this agent's launches")
    .option("--variable <variable>", "only launches that passed, brokered or withheld it")
    .option("--since <time>", "from a date, or an age such as 2h or 7d")
    .option("--until <time>", "up to a date or an age")
    .option("--last <count>", "only this many of the newest")
    .action(async (options) => (await import("./audit/show")).show(options));
  audit
    .command("verify")
    .description("check the whole chain")
    .option("--json", "print JSON")
    .action(async (options) => (await import("./audit/verify")).verify(options));
  audit
    .command("archive")
    .description("set the log aside and start a new one")
    .action(async () => (await import("./audit/archive")).archive());
}

export function buildProgram(args: readonly string[] = []): Command {
  // commander mixes what follows `--` with a command's other operands.
  const afterDashes = args.includes("--") ? args.slice(args.indexOf("--") + 1) : [];
  const before = (operands: string[]): string[] => operands.slice(0, operands.length - afterDashes.length);
  const program = buildRunProgram();

  program
    .command("setup")
    .description("make plain agent commands go through envgate")
    .addOption(new Option("--level <level>", "instead of the strongest that works here").choices(LEVELS))
    .option("--shim <command>", "this is the agent, not a program of that name", collect)
    .option("-y, --yes", "do not ask")
    .addOption(new Option("--undo", "take back everything that setup changed").conflicts(["level", "shim"]))
    .action(async (options) => (await import("./setup")).setup(options, completionTable(program)));

  program
    .command("allow")
    .description("give this project's agents a variable, path, host, port or grant")
    .argument("[what...]")
    .addOption(new Option("--write", "let them change the paths too").conflicts("remove"))
    .option("--everywhere", "in every project")
    .option("--remove", "take it back")
    .action(async (words, options) => (await import("./allow")).allow(words, options));

  program
    .command("keep")
    .description("review, keep or discard a guarded agent's pending changes")
    .argument("[paths...]")
    .option("--all", "every pending change of this project")
    .addOption(new Option("--diff", "only show the differences").conflicts("discard"))
    .option("--discard", "drop the changes instead")
    .action(async (paths, options) => (await import("./keep")).keep(paths, options));

  const leaks = program
    .command("leaks")
    .description("find the secrets that your agents saw, or that are in files")
    .argument("[paths...]")
    .addOption(new Option("--staged", "search what the next commit would add").conflicts("scrub"))
    .option("--scrub", "take the secrets out of the transcripts, after asking")
    .option("-y, --yes", "do not ask")
    .addOption(new Option("--fail-on <level>", "with warn, warnings exit 1 too").choices(["warn", "fail"]))
    .action(async (paths, options) => (await import("./leaks")).leaks(paths, options));
  withProfileOptions(withReportOptions(leaks));

  withLaunchOptions(program.command("explain"))
    .description("say why a variable, path or host is given or withheld")
    .usage("[options] [NAME...] [-- COMMAND [ARG...]]")
    .argument("[names...]")
    .option("--json", "print JSON")
    .option("--all", "list plain variables, redirects and paths too")
    .action(async (words, options) => (await import("./explain")).explain(before(words), afterDashes, options));

  withDoctorOptions(withLaunchOptions(program.command("doctor")))
    .description("check the set-up, and fail a CI job on a leak")
    .usage("[options] [-- COMMAND [ARG...]]")
    .argument("[command...]")
    .action(async (command, options) => (await import("./doctor")).doctor(command, options));

  addProfileCommands(program.command("profile").description("manage profiles and approvals"));

  withLaunchOptions(program.command("scan"))
    .description("scan one shell command: exit 0 allow, 1 block, 2 warn")
    .usage("[options] (-- 'ONE SHELL STRING' | --hook AGENT)")
    .argument("[command...]")
    .option("--json", "print JSON")
    .option("--hook <agent>", "read and answer as this agent's hook")
    .action(async (words, options) => (await import("./scan")).scan(words, options));

  addAuditCommands(program.command("audit").description("read and check the audit log"));

  program
    .command("completion")
    .description("print a shell's completion script")
    .addArgument(new Argument("<shell>").choices(["bash", "zsh", "fish", "powershell"]))
    .action(async (shell) => (await import("./completion")).completion(shell, program));

  program
    .command("__cleanup", { hidden: true })
    .argument("[tags...]")
    .option("--manifest <file>")
    .action(async (tags, options) => (await import("./cleanup")).cleanup(tags, options));

  program
    .command("__names", { hidden: true })
    .argument("<kind>")
    .action(async (kind) => (await import("./completion")).names(kind));

  return program;
}
