// Runs the checks that the protections keep in their own folders.
import { Launch } from "../launch/context";
import { factsForHelpers } from "../launch/helper-facts";
import { PROTECTIONS } from "../protections";
import type { CheckedLaunch } from "../protections/check";
import { supervise } from "../system/supervisor";
import type { CheckDefinition, DoctorContext } from "./context";
import { runProbe } from "./probe";

function checkedLaunch(doctor: DoctorContext, protectionId: string): CheckedLaunch<unknown, unknown> | undefined {
  if (!doctor.launch) return undefined;
  const { facts, plan } = doctor.launch;
  return {
    facts,
    plan: plan.contributions.get(protectionId)?.plan,
    launchPlan: plan,
    withContext: (work) => supervise((supervisor) => work(new Launch(factsForHelpers(facts, plan), supervisor))),
    runProbe: async (script, args) => (await runProbe(doctor, facts.profile.name, script, args)).reply,
  };
}

export async function protectionChecks(): Promise<CheckDefinition[]> {
  const definitions: CheckDefinition[] = [];
  for (const protection of PROTECTIONS) {
    for (const { id, run } of (await protection.checks?.()) ?? []) {
      definitions.push({ id, run: (doctor) => run({ ...doctor, launch: checkedLaunch(doctor, protection.id) }) });
    }
  }
  return definitions;
}
