import { type Finding, skipped, type Verdict } from "../report/check";
import type { CheckDefinition, PlannedLaunch, Subject } from "./subject";

/** A check that needs the plan. */
export function ofLaunch(
  id: string,
  run: (launch: PlannedLaunch, subject: Subject) => ReturnType<CheckDefinition["run"]>,
  applies: (subject: Subject) => boolean = () => true,
): CheckDefinition {
  const withoutPlan: Verdict = skipped("the configuration must be mended first");
  return {
    id,
    run: (subject) => (applies(subject) ? (subject.launch ? run(subject.launch, subject) : withoutPlan) : undefined),
  };
}

/** The file and line that an error's text names, where it names them. */
export function findingFrom(message: string, file?: string): Finding {
  const line = /: line (\d+)/.exec(message)?.[1];
  return { message, file, line: line === undefined ? undefined : Number(line) };
}
