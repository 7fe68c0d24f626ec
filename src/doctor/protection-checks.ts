// Runs the checks that the protections keep in their own folders.
import { Launch } from "../launch/context";
import { factsForHelpers } from "../launch/helper-facts";
import { PROTECTIONS } from "../protections";
import type { CheckedLaunch } from "../protections/check";
import { supervise } from "../system/supervisor";
import { runProbe } from "./probe";
import type { CheckDefinition, Subject } from "./subject";

function checkedLaunch(subject: Subject, protectionId: string): CheckedLaunch<unknown, unknown> | undefined {
  if (!subject.launch) return undefined;
  const { facts, plan } = subject.launch;
  return {
    facts,
    plan: plan.contributions.get(protectionId)?.plan,
    launchPlan: plan,
    withContext: (work) => supervise((supervisor) => work(new Launch(factsForHelpers(facts, plan), supervisor))),
    runProbe: async (script, args) => (await runProbe(subject, facts.profile.name, script, args)).reply,
  };
}

export async function protectionChecks(): Promise<CheckDefinition[]> {
  const definitions: CheckDefinition[] = [];
  for (const protection of PROTECTIONS) {
    for (const check of (await protection.checks?.()) ?? []) {
      const run: CheckDefinition["run"] = (subject) =>
        check.run({
          host: subject.host,
          isApproved: subject.isApproved,
          launch: checkedLaunch(subject, protection.id),
        });
      definitions.push({ id: check.id, run });
    }
  }
  return definitions;
}
