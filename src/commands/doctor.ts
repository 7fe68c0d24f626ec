import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { agentById } from "../agents";
import { errorCode, UserError } from "../base/errors";
import { namesIn } from "../config/options";
import { repositoryRoot } from "../config/project";
import { unknownCheckIn } from "../doctor/accepted";
import { type DoctorOptions, doctorContext } from "../doctor/context";
import { checkIds, runChecks } from "../doctor/runner";
import { overridesFrom } from "../launch/profile";
import { maskerFor } from "../policy/detect/mask";
import type { Check, DoctorReport } from "../report/check";
import { toGithub } from "../report/formats/github";
import { toJunit } from "../report/formats/junit";
import type { ReportFormat } from "../report/formats/names";
import { failsRun } from "../report/formats/problems";
import { toSarif } from "../report/formats/sarif";
import { toJsonReport, toText } from "../report/formats/text";
import { realPathOf } from "../system/files";
import { readHost } from "../system/host";
import { write } from "../system/terminal";

const RENDERERS: Record<ReportFormat, (report: DoctorReport) => string> = {
  text: toText,
  json: toJsonReport,
  sarif: toSarif,
  junit: toJunit,
  github: toGithub,
};

interface CommandOptions extends Partial<DoctorOptions> {
  readonly strict?: boolean;
  readonly all?: boolean;
  readonly format?: ReportFormat;
  readonly json?: boolean;
  readonly output?: string;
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
  const output = given.output && realPathOf(given.output);
  if (output && given.leaks?.some((path) => realPathOf(path) === output)) {
    throw new UserError("--output names a file that --leaks is to search.", "Choose another name for the report.");
  }
  if (options.agent !== undefined) agentById(options.agent);
  return options;
}

/** Before any format escapes it, which would hide a secret from the mask. */
const masked = (check: Check, mask: (text: string) => string): Check => ({
  ...check,
  summary: mask(check.summary),
  remedy: mask(check.remedy),
  findings: check.findings.map((it) => ({
    ...it,
    message: mask(it.message),
    file: it.file && mask(it.file),
    variable: it.variable && mask(it.variable),
  })),
});

function save(file: string, text: string): void {
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text);
  } catch (error) {
    throw new UserError(`cannot write ${file} (${errorCode(error)}).`, "Choose another place for --output.");
  }
}

export async function doctor(command: string[], given: CommandOptions): Promise<void> {
  const host = readHost();
  const options = await checkedOptions(given);
  // A bad flag is bad usage, not a failed check.
  overridesFrom(host, options);
  const context = await doctorContext(host, options, command, await checkIds());
  const mask = maskerFor(host.env);
  const configFile = context.configuration.files.at(-1)?.path;
  const report: DoctorReport = {
    checks: (await runChecks(context)).map((check) => masked(check, mask)),
    root: mask(repositoryRoot(host) ?? host.cwd),
    configFile: configFile && mask(configFile),
    warningsFail: given.failOn === "warn",
  };

  const isStrict = Boolean(given.strict || given.failOn || given.ambient || given.leaks);
  const hasFailed = report.checks.some((check) => failsRun(report, check));
  const note = isStrict ? "" : "This only reports, and exits 0. To fail a CI job, add --strict.\n";
  const format = given.json ? "json" : (given.format ?? "text");
  if (format === "text" || given.output !== undefined) {
    write(1, toText(report, true, given.all === true) + note);
  } else {
    write(1, RENDERERS[format](report));
    if (hasFailed) write(2, note);
  }
  if (given.output !== undefined) save(given.output, RENDERERS[format](report));
  process.exitCode = isStrict && hasFailed ? 1 : 0;
}
