import type { Host } from "../policy/host";
import { type LaunchFacts, type LaunchPlan, type Provisions, planLaunch } from "../policy/plan";
import { withheldNotice } from "../report/notice";
import { say, warn } from "../report/text";
import { requireProgram } from "../system/program";
import { randomHex } from "../system/random";
import type { Invocation, Outcome } from "../system/spawn";
import type { Gathered } from "./gather";
import { prepare, saveSnapshot } from "./prepare";
import { type Supervisor, supervise } from "./supervisor";

export interface LaunchSettings {
  readonly quiet: boolean;
  readonly descriptors: readonly number[];
}

export interface Staged {
  readonly plan: LaunchPlan;
  readonly invocation: Invocation;
}

/** A command is looked for on the child's PATH, not envgate's. */
export const childContext = ({ host }: LaunchFacts, { env }: LaunchPlan): Host => ({
  ...host,
  env: new Map(Object.entries(env)),
});

function planOrRefuse(facts: LaunchFacts, provisions: Provisions): LaunchPlan {
  const plan = planLaunch(facts, provisions);
  if (plan.refusals[0]) throw plan.refusals[0];
  return plan;
}

/** Brings about what the draft plan has stand-ins for. Undefined if it has none. */
async function provide(facts: LaunchFacts, supervisor: Supervisor): Promise<Provisions | undefined> {
  if (Object.keys(facts.profile.secrets).length === 0) return undefined;
  const { resolveSecrets } = await import("../config/secrets");
  return { secrets: await resolveSecrets(facts.profile.secrets, facts, supervisor.runHelper) };
}

/** Does everything short of starting the command. */
export async function stage(gathered: Gathered, supervisor: Supervisor): Promise<Staged> {
  const launchId = randomHex(8);
  // Nothing runs for a launch that will be refused.
  let plan = planOrRefuse(gathered.facts, { launchId });
  const facts = await prepare(gathered, supervisor);
  if (facts !== gathered.facts) plan = planOrRefuse(facts, { launchId });
  const program = requireProgram(plan.command[0] ?? "", childContext(facts, plan));
  const provisions = await provide(facts, supervisor);
  if (provisions) plan = planOrRefuse(facts, { ...provisions, launchId });
  if (facts !== gathered.facts) saveSnapshot(gathered, facts, [...(provisions?.secrets?.values() ?? [])]);
  return { plan, invocation: { program, argv: plan.command, env: plan.env } };
}

/** Applies the plan. If envgate can become the command, this never returns. */
export function launch(gathered: Gathered, { quiet, descriptors }: LaunchSettings): Promise<Outcome> {
  return supervise(async (supervisor) => {
    const { plan, invocation } = await stage(gathered, supervisor);
    const notice = withheldNotice(plan.decisions);
    if (notice && !quiet) say(notice);
    for (const warning of plan.warnings) warn(warning);

    if (descriptors.length === 0) await supervisor.tryToLeave(invocation);
    if (!supervisor.isErased && notice && gathered.facts.host.platform === "linux") {
      warn("cannot blank envgate's own /proc entry here, so the command can read withheld values from it.");
    }
    return supervisor.run(invocation, descriptors);
  });
}
