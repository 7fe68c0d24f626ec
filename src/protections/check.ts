// A protection's doctor checks, and what the doctor gives them.
import type { Host } from "../base/host";
import type { Verdict } from "../report/check";
import type { LaunchPlan } from "./contribution";
import type { LaunchFacts } from "./facts";
import type { LaunchContext } from "./launch-context";

export interface CheckedLaunch<Own, Plan> {
  readonly facts: LaunchFacts<Own>;
  /** The protection's own plan. */
  readonly plan: Plan;
  readonly launchPlan: LaunchPlan;
  /** Gives `work` what a protection's `start` gets, and cleans up afterwards. */
  withContext<Result>(work: (launch: LaunchContext<Own>) => Promise<Result>): Promise<Result>;
  /** Runs a Node script as the command of a real launch, and gives the JSON on its last line. */
  runProbe(script: string, args: readonly string[]): Promise<Record<string, unknown>>;
}

export interface CheckInput<Own, Plan> {
  readonly host: Host;
  /** False if the project's file is not approved. Nothing that it names may then be run. */
  readonly isApproved: boolean;
  /** Undefined if the configuration is too broken to give a plan. */
  readonly launch: CheckedLaunch<Own, Plan> | undefined;
}

export interface ProtectionCheck<Own = unknown, Plan = unknown> {
  readonly id: string;
  /** A check that does not apply gives undefined, and has no row. */
  run(input: CheckInput<Own, Plan>): Verdict | undefined | Promise<Verdict | undefined>;
}
