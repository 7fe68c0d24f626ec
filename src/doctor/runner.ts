import { errorCode, UserError } from "../base/errors";
import { SEARCH_ID } from "../leaks/base-search";
import { type Check, failed, skipped, type Verdict } from "../report/check";
import { supervise } from "../system/supervisor";
import { acceptedRow, sourceOfSkip } from "./accepted";
import { agentMaskCheck } from "./agent-mask";
import { agentVersionCheck } from "./agent-version";
import { BYPASS_CHECKS } from "./bypass";
import { literals, permissions } from "./configuration/exposure";
import { paths, programs } from "./configuration/presence";
import { approval, files, profiles, script } from "./configuration/validity";
import { type CheckDefinition, type DoctorContext, skipOf } from "./context";
import { ENVIRONMENT_CHECKS } from "./environment";
import { checkPaths, settingsOfDoctor } from "./leaks";
import { localRoundtrip } from "./local-roundtrip";
import { protectionChecks } from "./protection-checks";
import { checkRemote, checkWebcodex } from "./remote/checks";
import { runLine } from "./run-line";
import { gitRemote } from "./work/git-remote";
import { gitSigning } from "./work/git-signing";
import { mcp } from "./work/mcp";
import { registry } from "./work/registry";

const CONFIGURATION_CHECKS = [files, profiles, paths, programs, script, approval, literals, permissions];

/** Whether daily work can go on under this plan. These checks read files and ask git, and contact nothing. */
export const WORK_CHECKS = [mcp, gitSigning, gitRemote, registry];

const allChecks = async (): Promise<CheckDefinition[]> => [
  ...CONFIGURATION_CHECKS,
  ...ENVIRONMENT_CHECKS,
  {
    id: SEARCH_ID,
    run: (doctor) => doctor.options.leaks && checkPaths(settingsOfDoctor(doctor), doctor.options.leaks),
  },
  ...BYPASS_CHECKS,
  agentVersionCheck,
  agentMaskCheck,
  ...(await protectionChecks()),
  ...WORK_CHECKS,
  localRoundtrip,
  {
    id: "roundtrip.remote",
    run(doctor) {
      const { remote } = doctor.options;
      return remote === undefined ? undefined : supervise((it) => checkRemote(doctor, remote, it.runHelper));
    },
  },
  {
    id: "roundtrip.webcodex",
    run: ({ host, options: { serverUrl, userTokenFile = "", remoteProject = "" } }) =>
      serverUrl === undefined ? undefined : checkWebcodex(host, { serverUrl, userTokenFile, project: remoteProject }),
  },
];

export const checkIds = async (): Promise<string[]> => (await allChecks()).map(({ id }) => id);

/** A check that breaks has failed, and the others still run. */
export async function attempt(check: CheckDefinition, doctor: DoctorContext): Promise<Verdict | undefined> {
  const skip = skipOf(doctor, check.id);
  if (skip) return skipped(`skipped ${sourceOfSkip(skip)}`);
  try {
    return await check.run(doctor);
  } catch (error) {
    if (error instanceof UserError) return failed(error.message, error.remedy);
    return failed(`the check itself broke (${errorCode(error)})`, "Please report this.");
  }
}

function rowOf(id: string, { runWith, lacks: _, isAdvice, ...verdict }: Verdict, doctor: DoctorContext): Check {
  const remedy = runWith ? `${verdict.remedy}\n${runLine(doctor, runWith)}` : verdict.remedy;
  // Every format reports a warning as a failure under `--fail-on warn`.
  const isSetAside = isAdvice && verdict.status === "warn" && doctor.options.failOn === "warn";
  return { id, ...verdict, remedy, ...(isSetAside && { status: "skip", summary: `advice: ${verdict.summary}` }) };
}

export async function runChecks(doctor: DoctorContext): Promise<Check[]> {
  const rows: Check[] = [];
  for (const check of await allChecks()) {
    const verdict = await attempt(check, doctor);
    if (verdict) rows.push(rowOf(check.id, verdict, doctor));
  }
  const accepted = acceptedRow(doctor.host, doctor.accepted);
  return accepted ? [...rows, accepted] : rows;
}
