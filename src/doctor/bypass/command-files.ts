// The files through which one step of a CI job sets variables, PATH or outputs for the later ones.
import { isAbsolute } from "node:path";
import { getVariable, type Host } from "../../base/host";
import { passed, warned } from "../../report/check";
import { isIgnored } from "../context";
import { checkOfPlan } from "../define";

const ACTIONS_FILES = ["ENV", "PATH", "OUTPUT", "STATE"];

const COMMAND_FILES = [
  ...["GITHUB", "GITEA", "FORGEJO"].flatMap((system) => ACTIONS_FILES.map((file) => `${system}_${file}`)),
  "BUILDKITE_ENV_FILE",
  "BUILDKITE_ENV_JSON_FILE",
  "BITBUCKET_PIPELINES_VARIABLES_PATH",
  "DRONE_OUTPUT",
];

const LAST_STEP = `the agent's step the last of its job, and add this to the configuration:
[doctor]
skip = ["bypass.runner"]`;

function commandFilesOf(host: Host): { variable: string; path: string }[] {
  // Elsewhere BASH_ENV is the user's own start-up file.
  const variables = [...COMMAND_FILES, ...(getVariable(host, "CIRCLECI") ? ["BASH_ENV"] : [])];
  return variables
    .map((variable) => ({ variable, path: getVariable(host, variable) ?? "" }))
    .filter(({ path }) => isAbsolute(path) && path !== "/dev/null");
}

export const commandFiles = checkOfPlan(
  "bypass.runner",
  ({ facts: { host, confinement } }, doctor) => {
    // Dropping the variable is not enough: the file is easy to find without it.
    const findings = commandFilesOf(host)
      .filter(({ variable, path }) => !isIgnored(doctor, variable) && (confinement?.canChange(path) ?? true))
      .map(({ variable }) => ({ message: `it can append to $${variable}`, variable }));
    if (findings.length === 0) return passed("it can change none of the runner's command files that were not accepted");
    const warn = (remedy: string) => warned("an agent can steer the job's later steps", remedy, findings);
    if (confinement) return warn("Keep these files out of the project and out of sandbox.write.");
    if (host.platform !== "linux") return warn(`Make ${LAST_STEP}`);
    // No command line is given: in CI the launch is usually the Action's or the recipe's, which the user does not write.
    return warn(`Use the guard: \`level: guard\` in envgate's Action, or --guard. Or make ${LAST_STEP}`);
  },
  ({ host }) => commandFilesOf(host).length > 0,
);
