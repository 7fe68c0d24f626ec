// What a protection adds to a launch's plan. Protections do not import each other, and meet only through this.
import type { AgentSetup, Integrations } from "../agents/agent";
import type { Brief } from "../agents/brief";
import type { UserError } from "../base/errors";
import type { PlannedFile } from "../base/planned-file";
import type { Decision } from "../policy/decision";
import type { ChildEnv, EnvEdit, Placeholder } from "../policy/env-builder";
import type { Rating, ReportSection } from "../report/explain";
import type { Place, PlaceAnswer } from "../report/explain-place";
import type { BoundSecret } from "./bound-secret";

/** What a protection needs of a sandbox, if there is one. */
export interface Access {
  /** Paths that the command must be able to read. */
  readonly read: readonly string[];
  readonly write: readonly string[];
  /** The words of commands that envgate runs outside. The agent must not be able to change a file among them. */
  readonly runsOutside: readonly string[];
  /** The hosts that it must be able to reach under an allowlist, written as in `network.allow`. */
  readonly hosts: readonly string[];
  /** The loopback ports outside that it must be able to reach. */
  readonly ports: readonly number[];
  /** Its own ports that loopback outside must be able to reach. */
  readonly publishedPorts: readonly number[];
}

/** What the agent must be set up for. The agent's own code turns this into its flags, files and variables. */
export type AgentNeeds = Pick<
  Integrations,
  "home" | "keys" | "hook" | "maskHooks" | "inspection" | "agentOnlyVariables" | "maskedMark" | "servers"
> & {
  readonly brief?: Brief;
};

export interface PlannedLink {
  readonly path: string;
  readonly target: string;
}

/** The parts of a contribution that the plan joins into one list each. */
export interface PlanLists {
  readonly folders: readonly string[];
  readonly files: readonly PlannedFile[];
  readonly links: readonly PlannedLink[];
  readonly warnings: readonly string[];
  /** What would be the same on every launch, and is no fault. `run` says each of these once. */
  readonly notes: readonly string[];
  /** Why `run` would launch nothing. */
  readonly refusals: readonly UserError[];
  /** How strong the protection is in this launch. */
  readonly ratings: readonly Rating[];
  /** For `explain`'s text. */
  readonly sections: readonly ReportSection[];
}

export interface Contribution<Plan> extends Partial<PlanLists> {
  /** What the protection's own effects and checks need. Nothing else reads it. */
  readonly plan: Plan;
  /** Only the policy applies these two. */
  readonly env?: readonly EnvEdit[];
  readonly placeholders?: readonly Placeholder[];
  readonly agent?: Partial<AgentNeeds>;
  readonly access?: Partial<Access>;
  readonly boundSecrets?: readonly BoundSecret[];
  /** Sentences for the model, if `brief` is on. They hold no value, and nothing that changes from launch to launch. */
  readonly briefLines?: readonly string[];
  /** For `explain PATH` or `explain HOST`. Undefined for a kind of place that it does not limit. */
  readonly answer?: (place: Place) => PlaceAnswer | undefined;
  /** Further fields of `explain --json`. */
  readonly json?: Readonly<Record<string, unknown>>;
  /** Further fields of the launch's audit record. Names and hashes only. */
  readonly auditFields?: Readonly<Record<string, unknown>>;
}

/** The whole plan: `explain` prints it, `run` applies it and `doctor` checks it. */
export interface LaunchPlan extends PlanLists {
  readonly command: readonly string[];
  readonly env: ChildEnv;
  readonly decisions: readonly Decision[];
  readonly agent: AgentNeeds;
  readonly access: Access;
  readonly rewrite: AgentSetup["rewrite"];
  readonly commandEnvFile: AgentSetup["commandEnvFile"];
  /** Each protection's contribution, by its id. */
  readonly contributions: ReadonlyMap<string, Contribution<unknown>>;
}
