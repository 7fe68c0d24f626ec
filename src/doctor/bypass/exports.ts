// Files that set credentials as variables.
import { tilde, type Variables } from "../../base/host";
import { listOf } from "../../base/text";
import { dotenvFilesIn } from "../../credentials/project";
import { MOST_FOLDERS } from "../../credentials/project-walk";
import { readShellStartup } from "../../credentials/shell/startup";
import { readDotenv } from "../../launch/reloads";
import { secretNamesIn } from "../../policy/detect/classify";
import type { Finding } from "../../report/check";
import { type DoctorContext, isIgnored } from "../context";
import { checkOfPlan } from "../define";
import { canSee, verdictOf, withLevelAdvice } from "./shared";

const MOST_NAMES = 4;

function credentialsIn(doctor: DoctorContext, file: string, variables: Variables): Finding[] {
  if (!canSee(doctor, file)) return [];
  const credentials = secretNamesIn(variables);
  const names = credentials.filter((name) => !isIgnored(doctor, name));
  return names.length === 0 ? [] : [{ message: `${tilde(doctor.host, file)}: ${listOf(names, MOST_NAMES)}`, file }];
}

export const shell = checkOfPlan("bypass.shell", (_, doctor) =>
  withLevelAdvice(
    doctor,
    verdictOf(
      readShellStartup(doctor.host).flatMap(({ path, variables }) => credentialsIn(doctor, path, variables)),
      "no start-up file gives an agent's shell a credential",
      "an agent's shell gets these back from start-up files",
      "Move them to a secret store, and grant them through secrets.",
    ),
  ),
);

export const dotenv = checkOfPlan("bypass.dotenv", ({ facts }, doctor) => {
  const { files, isCutShort } = dotenvFilesIn(facts.root);
  const findings: Finding[] = [];
  for (const { path } of files) findings.push(...credentialsIn(doctor, path, readDotenv(path) ?? new Map()));
  const scope = isCutShort ? `in the project's first ${MOST_FOLDERS} folders` : "in the project";
  const verdict = verdictOf(
    findings,
    `it can read no .env file ${scope} with a credential`,
    "an agent can read these .env files",
    "Move the credentials out of the project.",
  );
  return withLevelAdvice(doctor, verdict);
});
