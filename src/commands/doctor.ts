import { agentById } from "../agents";
import { UserError } from "../base/errors";
import { namesIn } from "../config/options";
import { repositoryRoot } from "../config/project";
import { unknownCheckIn } from "../doctor/accepted";
import { type DoctorOptions, doctorContext } from "../doctor/context";
import { checkIds, runChecks } from "../doctor/runner";
import { overridesFrom } from "../launch/profile";
import { failsRun } from "../report/formats/problems";
import { toText } from "../report/formats/text";
import { type OutputOptions, refuseOutputAmong, reportOf, writeReport } from "../report/output";
import { readHost } from "../system/host";
import { write } from "../system/terminal";

interface CommandOptions extends Partial<DoctorOptions>, OutputOptions {
  readonly strict?: boolean;
  readonly all?: boolean;
}

async function checkedOptions(given: CommandOptions): Promise<DoctorOptions> {
  const server = [given.serverUrl, given.userTokenFile, given.remoteProject].filter((it) => it !== undefined);
  if (server.length > 0 && server.length < 3) {
    throw new UserError("--server-url, --user-token-file and --project go together.", "Give all three.");
  }
  const options = {
    ...given,
    ignore: namesIn(given.ignore ?? [], "--ignore"),
    skip: namesIn(given.skip ?? [], "--skip"),
  };
  const unknownCheck = unknownCheckIn(options, await checkIds());
  if (unknownCheck) throw unknownCheck;
  refuseOutputAmong(given, given.leaks ?? []);
  if (options.agent !== undefined) agentById(options.agent);
  return options;
}

export async function doctor(command: string[], given: CommandOptions): Promise<void> {
  const host = readHost();
  const options = await checkedOptions(given);
  // A bad flag is bad usage, not a failed check.
  overridesFrom(host, options);
  const context = await doctorContext(host, options, command, await checkIds());
  const report = reportOf(host, {
    checks: await runChecks(context),
    root: repositoryRoot(host) ?? host.cwd,
    configFile: context.configuration.files.at(-1)?.path,
    warningsFail: given.failOn === "warn",
  });

  const isStrict = Boolean(given.strict || given.failOn || given.ambient || given.leaks);
  const hasFailed = report.checks.some((check) => failsRun(report, check));
  const note = isStrict ? "" : "This only reports, and exits 0. To fail a CI job, add --strict.\n";
  const isText = writeReport(report, given, toText(report, true, given.all === true) + note);
  if (!isText && hasFailed) write(2, note);
  process.exitCode = isStrict && hasFailed ? 1 : 0;
}
