// Runs the doctor, the agent and the leak search, and tells the runner the result.
import { appendFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../base/errors";
import type { Host } from "../base/host";
import { PROJECT_FILE, repositoryRoot } from "../config/project";
import { currentProjects } from "../leaks/targets";
import type { Check, DoctorReport } from "../report/check";
import { toText } from "../report/formats/text";
import { RENDERERS, reportOf } from "../report/output";
import { print } from "../report/text";
import { statOf } from "../system/files";
import { readHost } from "../system/host";
import { AgentLog } from "./agent-log";
import { hideRunnersLogin } from "./checkout";
import { runDoctor } from "./doctor";
import { reasonForNoSecrets } from "./event";
import { replaceFile, temporaryFile } from "./files";
import { type Inputs, readInputs, withoutInputs } from "./inputs";
import { runAgent } from "./launch";
import {
  annotations,
  citingExistingFiles,
  exitStatus,
  hasSearchPassed,
  jobSummary,
  type Outcome,
  outcomeText,
} from "./outcome";
import { lacksVariables, prepareSearch, runSearch } from "./search";

/** What is written to these steers the job's later steps. */
const COMMAND_FILES = ["GITHUB_ENV", "GITHUB_PATH", "GITHUB_OUTPUT", "GITHUB_STATE", "GITHUB_STEP_SUMMARY"];

interface Job extends Inputs {
  readonly host: Host;
  readonly config: string;
  /** GitLab takes JUnit, and GitHub SARIF. */
  readonly junitFile: string | undefined;
}

const commandFilesOf = ({ env }: Host): string[] => COMMAND_FILES.filter((name) => env.get(name));

const launchArguments = ({ host, config, level, agent, profile, command }: Job): string[] => [
  `--config=${config}`,
  level === "filter" ? "--no-mask" : `--${level}`,
  ...(agent ? [`--agent=${agent}`] : []),
  ...(profile ? [`--profile=${profile}`] : []),
  ...commandFilesOf(host).map((name) => `--drop=${name}`),
  "--",
  ...command,
];

function reportFor({ host, config, failOn }: Job, checks: readonly Check[]): DoctorReport {
  const root = repositoryRoot(host) ?? host.cwd;
  const configFile = [join(root, PROJECT_FILE)].find(statOf);
  const cited = checks.map((check) => citingExistingFiles(check, config, root));
  return reportOf(host, { checks: cited, root, configFile, warningsFail: failOn === "warn" });
}

function tellRunner({ env }: Host, name: string, text: string): void {
  const file = env.get(name);
  if (file) appendFileSync(file, text);
}

function publish(job: Job, outcome: Outcome, log: AgentLog, logFile: string): void {
  const { host, junitFile } = job;
  const { report, agentStatus } = outcome;
  const isClean = hasSearchPassed(report);
  const reportFile = junitFile ?? temporaryFile(host, "envgate.sarif");
  replaceFile(reportFile, RENDERERS[junitFile ? "junit" : "sarif"](report));
  if (!isClean) rmSync(logFile, { recursive: true, force: true });

  const doctorText = toText({ ...report, checks: report.checks.slice(0, -1) }, false, false);
  const searchText = toText({ ...report, checks: report.checks.slice(-1) });
  const outputs = { "report-file": reportFile, "log-file": isClean ? logFile : "", "agent-status": agentStatus ?? "" };
  for (const [name, value] of Object.entries(outputs)) tellRunner(host, "GITHUB_OUTPUT", `${name}=${value}\n`);
  tellRunner(host, "GITHUB_STEP_SUMMARY", jobSummary(outcome, { Doctor: doctorText, "Leak search": searchText }));

  if (isClean && agentStatus !== undefined) log.print();
  print([
    searchText,
    ...(host.env.get("GITHUB_ACTIONS") ? annotations(report) : []),
    `envgate: ${outcomeText(outcome)}`,
  ]);
}

async function runSteps(job: Job): Promise<number> {
  const { host, config, profile } = job;
  const logins = hideRunnersLogin(currentProjects(host));
  const prepared = await prepareSearch(host, { config, profile }, job.searched, logins);
  const log = new AgentLog(host);
  const args = launchArguments(job);
  const examined = await runDoctor(host, [`--fail-on=${job.failOn}`, ...args]);

  const noSecrets = reasonForNoSecrets(host);
  const lacksKey = examined.checks.some(({ id, status }) => id === "agent.sign-in" && status !== "pass");
  // An agent without its secrets could only fail, and the contributor cannot mend that.
  const isPointless = noSecrets !== undefined && (lacksKey || lacksVariables(prepared));
  const doctor = isPointless ? { hasPassed: true, checks: [] } : examined;
  if (!isPointless) print([toText(reportFor(job, doctor.checks), false, false)]);
  const isStarted = doctor.hasPassed && !isPointless;
  if (isStarted) print(["envgate: the agent is running. Its output is shown once it has been searched."]);
  const agent = isStarted ? await runAgent(host, args, job.prompt, log.file) : undefined;

  // The runner gives each step empty command files, so whatever they hold now is the agent's.
  for (const name of commandFilesOf(host)) replaceFile(host.env.get(name) ?? "", "");
  const { check, logFile, isIncomplete } = await runSearch(prepared, log, agent?.secrets);
  const report = reportFor(job, [...doctor.checks, check]);
  const outcome = { report, hasDoctorPassed: doctor.hasPassed, agentStatus: agent?.status, noSecrets, isIncomplete };
  publish(job, outcome, log, logFile);
  return exitStatus(outcome, job.junitFile !== undefined);
}

export async function runJob([config = "", junitFile]: readonly string[]): Promise<void> {
  if (!statOf(config))
    throw new UserError("the first argument is no file.", "Give the file that base-config.mjs printed.");
  const withInputs = readHost();
  const job = { ...readInputs(withInputs), host: withoutInputs(withInputs), config, junitFile };
  // A signal's default action would end the process without putting the runner's login back.
  for (const signal of ["SIGINT", "SIGTERM"] as const) process.on(signal, () => process.exit(1));
  process.exitCode = await runSteps(job);
}
