import type { Host } from "../base/host";
import { AuditRecorder, launchEvent } from "../protections/audit/recorder";
import type { LaunchFacts, Resources } from "../protections/facts";
import type { Jail } from "../protections/sandbox/runner";
import { withheldNotice } from "../report/notice";
import { say, warn } from "../system/messages";
import { requireProgram } from "../system/program";
import { randomHex } from "../system/random";
import type { Invocation, Outcome } from "../system/spawn";
import { type Supervisor, supervise } from "../system/supervisor";
import type { Gathered } from "./gather";
import { prepare, saveSnapshot } from "./init-script";
import { type LaunchPlan, planLaunch } from "./plan";

export interface LaunchSettings {
  readonly quiet: boolean;
  readonly descriptors: readonly number[];
}

export interface Staged {
  readonly plan: LaunchPlan;
  readonly recorder: AuditRecorder;
  readonly invocation: Invocation;
  /** With the sandbox, the only way to start the invocation. */
  readonly jail?: Jail;
}

/** A command is looked for on the child's PATH, not envgate's. */
export const childContext = ({ host }: LaunchFacts, { env }: LaunchPlan): Host => ({
  ...host,
  env: new Map(Object.entries(env)),
});

function planOrRefuse(facts: LaunchFacts, resources: Resources): LaunchPlan {
  const plan = planLaunch(facts, resources);
  if (plan.refusals[0]) throw plan.refusals[0];
  return plan;
}

const needsProvisions = ({ profile }: LaunchFacts, draft: LaunchPlan): boolean =>
  Boolean(
    draft.home ||
      draft.broker ||
      draft.scan.hook ||
      draft.tools.servers.length > 0 ||
      Object.keys(profile.secrets).length > 0,
  );

/** Does everything short of starting the command. */
export async function stage(gathered: Gathered, supervisor: Supervisor): Promise<Staged> {
  const launchId = randomHex(8);
  const recorder = new AuditRecorder(gathered.facts, launchId);
  // Nothing runs for a launch that will be refused.
  let plan = planOrRefuse(gathered.facts, { launchId });
  const facts = await prepare(gathered, supervisor);
  if (facts !== gathered.facts) plan = planOrRefuse(facts, { launchId });
  const program = requireProgram(plan.command[0] ?? "", childContext(facts, plan));
  let secrets: Resources["secrets"];
  let folder: Resources["folder"];
  if (needsProvisions(facts, plan)) {
    const { provide } = await import("./provide");
    ({ plan, secrets, folder } = await provide({ facts, supervisor, recorder }, plan, (it) =>
      planOrRefuse(facts, { ...it, launchId }),
    ));
  }
  if (facts !== gathered.facts) saveSnapshot(gathered, facts, [...(secrets?.values() ?? [])]);
  recorder.attempt(launchEvent(facts, plan, program));
  const invocation = { program, argv: plan.command, env: plan.env };
  if (!facts.profile.sandbox.enabled) return { plan, recorder, invocation };
  if (!plan.mounts || folder === undefined) throw new Error("a sandboxed plan has mounts and a folder");
  const jail = (await import("../protections/sandbox/runner")).confine(facts, plan.mounts, folder, supervisor);
  return { plan, recorder, invocation, jail };
}

/** Applies the plan. If envgate can become the command, this never returns. */
export function launch(gathered: Gathered, { quiet, descriptors }: LaunchSettings): Promise<Outcome> {
  return supervise(async (supervisor) => {
    const { plan, recorder, invocation, jail } = await stage(gathered, supervisor);
    const notice = withheldNotice(plan.decisions);
    if (notice && !quiet) say(notice);
    for (const warning of plan.warnings) warn(warning);

    if (descriptors.length === 0 && !jail) await supervisor.tryToLeave(invocation);
    if (!supervisor.isErased && notice && !jail && gathered.facts.host.platform === "linux") {
      warn("cannot blank envgate's own /proc entry here, so the command can read withheld values from it.");
    }
    const relay = plan.rewrite && (await import("./relay")).relayInput(plan.rewrite);
    const outcome = await (jail ?? supervisor).run(invocation, { descriptors, relay });
    recorder.note({ event: "exit", ...outcome });
    return outcome;
  });
}
