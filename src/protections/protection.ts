// The interface of a protection. docs/architecture.md says when each member is called.
import type { Allowance } from "../allow/store";
import type { Host } from "../base/host";
import type { SettingOption } from "../config/options";
import type { EnvView } from "../policy/env-builder";
import type { Layer, Profile } from "../policy/profile";
import type { SettingTable } from "../policy/setting";
import type { RuleNotes } from "../report/explain";
import type { Runner } from "../system/supervisor";
import type { BoundSecret } from "./bound-secret";
import type { ProtectionCheck } from "./check";
import type { Access, AgentNeeds, Contribution } from "./contribution";
import type { Confinement, LaunchFacts } from "./facts";
import type { LaunchContext } from "./launch-context";

/** The plan so far: the policy's environment, with what the earlier protections contributed. */
export interface Draft {
  readonly env: EnvView;
  readonly agent: AgentNeeds;
  readonly access: Access;
  readonly boundSecrets: readonly BoundSecret[];
  readonly briefLines: readonly string[];
  /** Private to this launch, and removed with it. A placeholder until the launch has made it. */
  readonly launchFolder: string;
  /** The part of that folder which the command may read. */
  readonly launchFilesDir: string;
}

export interface PlanInput<Own, Running = undefined, Found = undefined> {
  readonly facts: LaunchFacts<Own>;
  readonly earlier: Draft;
  /** What `start` returned. Absent in the first draft, and so for `explain`. */
  readonly running?: Running;
  /** What `gather` found. */
  readonly found?: Found;
}

export interface Change<Plan, Running, Found> {
  readonly plan: Plan;
  readonly found: Found | undefined;
  readonly running: Running | undefined;
  /** Those that were added, changed or taken back. */
  readonly allowances: readonly Allowance[];
  /** Says that one of them needs a new launch, while the others take effect. */
  fail(allowance: Allowance, error: unknown): void;
}

/** Pure. It is a method's type, so that a protection with any settings fits in the list of all. */
export type Planner<Own = unknown, Plan = unknown, Running = unknown, Found = unknown> = {
  plan(input: PlanInput<Own, Running, Found>): Contribution<Plan>;
}["plan"];

/** Plans, effects and checks are imported inside these methods, so that a protection that is off loads no code. */
export interface Protection<Own = unknown, Plan = unknown, Running = unknown, Found = unknown> {
  readonly id: string;
  /** Its keys in a profile. */
  readonly settings: SettingTable;
  readonly options?: readonly SettingOption<Own>[];
  /** How `explain` presents the variables that its rules decide. */
  readonly rules?: RuleNotes;

  /** The settings that variables give. They beat the files, and flags beat them. */
  settingsFromEnvironment?(host: Host): Layer;
  /** Adds the traits and settings that follow from its own. Later protections are asked first. */
  completeProfile?(profile: Profile<Own>): Profile<Own>;
  /** The settings for the doctor's probe, which must not prompt, store or start anything else. */
  probeSettings?(profile: Profile<Own>): Partial<Own>;

  /** If not, a launch calls `planOff`, and none of the members after it. */
  isOn(facts: LaunchFacts<Own>): boolean;
  /** Pure. What `explain` and the audit log say of it when it is off. */
  planOff(input: PlanInput<Own, Running, Found>): Contribution<Plan>;

  loadPlanner(): Promise<Planner<Own, Plan, Running, Found>>;
  /** Looks at the machine and changes nothing. It throws a `UserError` if the protection cannot be had. */
  gather?(facts: LaunchFacts<Own>): Promise<{ found: Found; confinement?: Confinement }>;
  /** Makes what the first draft has placeholders for, or gives undefined if there is nothing to make. */
  start?(plan: Plan, launch: LaunchContext<Own>): Promise<Running | undefined>;
  /** Hands the final plan to what `start` made, just before the command starts. */
  activate?(plan: Plan, running: Running, launch: LaunchContext<Own>): void | Promise<void>;
  /** As `start`, when `envgate allow` has changed the profile of a running launch. `running` is what it gave before. */
  restart?(plan: Plan, running: Running | undefined, launch: LaunchContext<Own>): Promise<Running | undefined>;
  /** Then takes the new plan, whose files have been written. It throws a `UserError` if that needs a new launch. */
  update?(change: Change<Plan, Running, Found>, launch: LaunchContext<Own>): void | Promise<void>;
  /** Starts processes behind the boundary that `gather` found. `plan` is absent for `init_script`. */
  confine?(found: Found, plan: Plan | undefined, launch: LaunchContext<Own>): Promise<Runner>;

  /** The doctor runs these whether it is on or off. */
  checks?(): Promise<readonly ProtectionCheck<Own, Plan>[]>;
}
