// node run.mjs CONFIG [JUNIT_FILE]: runs the doctor, the agent and the leak search. Without JUNIT_FILE it writes SARIF.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, existsSync, mkdtempSync, openSync, readFileSync, rmSync } from "node:fs";
import { constants, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { copyLog, isCopyIntact, printLog } from "./agent-log.mjs";
import { readInstallation, replaceFile } from "./files.mjs";
import { choiceInput, envWithoutInputs, input, refuse, wordsOf } from "./inputs.mjs";
import { annotations, isIncomplete, outcomeOf } from "./outcome.mjs";
import { jobSummary, mergeJunit, mergeSarif, SEARCH } from "./reports.mjs";

const ROOT = join(import.meta.dirname, "../..");
const COMMAND_FILES = ["GITHUB_ENV", "GITHUB_PATH", "GITHUB_OUTPUT", "GITHUB_STATE", "GITHUB_STEP_SUMMARY"];
const OTHER_CHECKS = "config,leak.environment,bypass,agent,scan,tools,audit,sandbox,work,roundtrip";
/** GitLab has no annotations. The recipe allows this status, so that the job shows as passed with a warning. */
const INCOMPLETE_STATUS = 99;

const [configFile = "", junitFile] = process.argv.slice(2);
if (!existsSync(configFile)) refuse("the first argument must be the file that base-config.mjs printed.");
const command = wordsOf(input("COMMAND"));
const level = choiceInput("LEVEL", ["guard", "mask", "filter"]);
const failOn = choiceInput("FAIL_ON", ["fail", "warn"]);
const agent = input("AGENT").trim();
const profile = input("PROFILE").trim();
const searched = (input("LEAKS").trim() || ".").split(/\s*\n\s*/).map((path) => resolve(path));

const env = envWithoutInputs();
const commandFiles = COMMAND_FILES.filter((name) => env[name]);
const newFolder = () => mkdtempSync(join(env.RUNNER_TEMP ?? tmpdir(), "envgate-"));

/** The arguments for Node. @param {string} root @param {string} subcommand @param {string} config @param {string[]} more */
const envgate = (root, subcommand, config, more) => [
  join(root, "bin/envgate.js"),
  subcommand,
  `--config=${config}`,
  level === "filter" ? "--no-mask" : `--${level}`,
  ...(agent ? [`--agent=${agent}`] : []),
  ...(profile ? [`--profile=${profile}`] : []),
  ...commandFiles.map((name) => `--drop=${name}`),
  ...more,
  "--",
  ...command,
];

/** @param {string} root @param {string} config @param {string[]} more */
function doctor(root, config, more) {
  const file = join(newFolder(), "report");
  const flags = [`--fail-on=${failOn}`, `--format=${junitFile ? "junit" : "sarif"}`, `--output=${file}`, ...more];
  const { status, stdout } = spawnSync(process.execPath, envgate(root, "doctor", config, flags), {
    env,
    encoding: "utf8",
    stdio: ["ignore", "pipe", "inherit"],
  });
  const report = existsSync(file) ? readFileSync(file, "utf8") : undefined;
  // A row for each check that the search leaves out would bury its one result.
  const text = stripVTControlCharacters(stdout ?? "").replace(/^skip .* skipped with --skip\n+/gm, "");
  return { hasPassed: status === 0 && report !== undefined, text, report };
}

/** Gives the exit status. @param {string} file */
async function runAgent(file) {
  const fd = openSync(file, "a");
  const child = spawn(process.execPath, envgate(ROOT, "run", configFile, []), {
    env,
    stdio: ["pipe", fd, fd],
    detached: process.platform !== "win32",
  });
  // A job that is cancelled still gets its search, if the runner waits.
  for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM"])) process.on(signal, () => child.kill(signal));
  // An agent need not read its input.
  child.stdin?.on("error", () => {}).end(input("PROMPT"));
  const [code, signal] = /** @type {[number | null, NodeJS.Signals]} */ (await once(child, "exit"));
  try {
    if (child.pid) process.kill(-child.pid, "SIGKILL");
  } catch {
    // It left nothing running.
  }
  return code ?? 128 + constants.signals[signal];
}

/** @param {string} name @param {string} text */
function tellRunner(name, text) {
  const file = env[name];
  if (file) appendFileSync(file, text);
}

/** @param {boolean} isWarned @param {number | undefined} agentStatus */
function statusForGitlab(isWarned, agentStatus) {
  // The agent's own failure must not pass as a warning.
  if (agentStatus === INCOMPLETE_STATUS) return 1;
  return agentStatus === 0 && isWarned ? INCOMPLETE_STATUS : agentStatus;
}

const trustedFiles = new Map([...readInstallation(ROOT), ["config.toml", readFileSync(configFile)]]);
const outputFile = join(newFolder(), "output");
replaceFile(outputFile, "");
// Opened now, since the agent could put another file at that path.
const output = openSync(outputFile, "r");

const before = doctor(ROOT, configFile, []);
console.log(before.text);
if (before.hasPassed) console.log("envgate: the agent is running. Its output is shown once it has been searched.");
const agentStatus = before.hasPassed ? await runAgent(outputFile) : undefined;

const logFile = join(newFolder(), "agent.log");
const log = copyLog(output, logFile);
rmSync(outputFile, { recursive: true, force: true });

// Each step has its own, so these were empty. Without the guard the agent may have found them.
for (const name of commandFiles) replaceFile(env[name] ?? "", "");

const copy = newFolder();
for (const [path, content] of trustedFiles) replaceFile(join(copy, path), content);
const search = doctor(copy, join(copy, "config.toml"), [`--skip=${OTHER_CHECKS}`, "--leaks", logFile, ...searched]);
rmSync(copy, { recursive: true });
if (!isCopyIntact(log, logFile)) {
  search.hasPassed = false;
  search.text = `fail  ${SEARCH}  a process changed the agent's output while it was searched
      → Use the level guard, which ends all that the agent started.\n\n${search.text}`;
}

const reportFile = junitFile ?? join(newFolder(), "envgate.sarif");
const merge = junitFile ? mergeJunit : mergeSarif;
const report = before.report && search.report ? merge(before.report, search.report) : (before.report ?? search.report);
if (report) replaceFile(reportFile, report);

const outcome = outcomeOf(before, agentStatus, search);
const outputs = {
  "report-file": report ? reportFile : "",
  "log-file": search.hasPassed ? logFile : "",
  "agent-status": agentStatus ?? "",
};
for (const [name, value] of Object.entries(outputs)) tellRunner("GITHUB_OUTPUT", `${name}=${value}\n`);
tellRunner(
  "GITHUB_STEP_SUMMARY",
  jobSummary(outcome, [
    ["Doctor", before.text],
    ["Leak search", search.text],
  ]),
);

if (!search.hasPassed) rmSync(logFile, { recursive: true, force: true });
else if (before.hasPassed) printLog(log);
console.log(search.text);
if (env.GITHUB_ACTIONS) for (const line of annotations(before, search)) console.log(line);
console.log(`envgate: ${outcome}`);
const status = junitFile ? statusForGitlab(isIncomplete(before, search), agentStatus) : agentStatus;
process.exitCode = before.hasPassed && search.hasPassed ? status : 1;
