import { planLaunch } from "../policy/plan";
import { withheldNotice } from "../report/notice";
import { say, warn } from "../report/text";
import { eraseOwnEnvironment } from "../system/host";
import { requireProgram } from "../system/program";
import { randomHex } from "../system/random";
import { type Outcome, tryToBecome } from "../system/spawn";
import type { Gathered } from "./gather";
import { Supervisor } from "./supervisor";

export interface LaunchSettings {
  readonly quiet: boolean;
  readonly descriptors: readonly number[];
}

/** Applies the plan. If envgate can become the command, this never returns. */
export async function launch({ facts }: Gathered, { quiet, descriptors }: LaunchSettings): Promise<Outcome> {
  const supervisor = new Supervisor();
  try {
    const plan = planLaunch(facts, { launchId: randomHex(8) });
    if (plan.refusals[0]) throw plan.refusals[0];
    const program = requireProgram(plan.command[0] ?? "", { ...facts.host, env: new Map(Object.entries(plan.env)) });

    const notice = withheldNotice(plan.decisions);
    if (notice && !quiet) say(notice);
    for (const warning of plan.warnings) warn(warning);

    const invocation = { program, argv: plan.command, env: plan.env };
    if (!supervisor.mustStay && descriptors.length === 0) tryToBecome(invocation);
    if (!eraseOwnEnvironment() && notice && facts.host.platform === "linux") {
      warn("cannot blank envgate's own /proc entry here, so the command can read withheld values from it.");
    }
    return await supervisor.run(invocation, descriptors);
  } finally {
    await supervisor.close();
  }
}
