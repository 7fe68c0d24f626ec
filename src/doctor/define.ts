import { type Finding, skipped, type Verdict } from "../report/check";
import type { CheckDefinition, DoctorContext, PlannedLaunch } from "./context";

/** A check that needs the plan. */
export function checkOfPlan(
  id: string,
  run: (launch: PlannedLaunch, doctor: DoctorContext) => ReturnType<CheckDefinition["run"]>,
  applies: (doctor: DoctorContext) => boolean = () => true,
): CheckDefinition {
  const withoutPlan: Verdict = skipped("the configuration must be mended first");
  return {
    id,
    run(doctor) {
      if (!applies(doctor)) return undefined;
      return doctor.launch ? run(doctor.launch, doctor) : withoutPlan;
    },
  };
}

/** The file and line that an error's text names, where it names them. */
export function findingFrom(message: string, file?: string): Finding {
  const line = /: line (\d+)/.exec(message)?.[1];
  return { message, file, line: line === undefined ? undefined : Number(line) };
}
