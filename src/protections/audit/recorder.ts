import { join } from "node:path";
import { errorCode, UserError } from "../../base/errors";
import type { LaunchPlan } from "../../launch/plan";
import type { Decision } from "../../policy/decision";
import { maskValues } from "../../policy/detect/mask";
import { isDistinctive } from "../../policy/detect/value-shape";
import { warn } from "../../system/messages";
import type { AuditEvent, Recorder } from "../events";
import type { LaunchFacts } from "../facts";
import { appendEvent } from "./append";

/** One launch's way into the audit log, as strict as its profile asks. */
export class AuditRecorder implements Recorder {
  #hasWarned = false;

  constructor(
    readonly facts: Pick<LaunchFacts, "profile" | "places">,
    readonly launch: string,
  ) {}

  attempt(event: AuditEvent): void {
    const isRequired = this.facts.profile.audit === "required";
    // A gated mutation acts with the user's credentials, so it needs its record whenever there is a log.
    this.#append(event, isRequired || event.event === "call", isRequired);
  }

  note(event: AuditEvent): void {
    this.#append(event, false, false);
  }

  #append(event: AuditEvent, isRequired: boolean, isDurable: boolean): void {
    if (this.facts.profile.audit === "off") return;
    try {
      appendEvent(join(this.facts.places.state, "audit"), { launch: this.launch, ...event }, isDurable);
    } catch (error) {
      const { message, remedy } =
        error instanceof UserError ? error : new UserError(`cannot write the audit log (${errorCode(error)}).`, "");
      if (isRequired) throw new UserError(`AUDIT_UNAVAILABLE: ${message}`, remedy);
      if (!this.#hasWarned) warn(`this is not logged: ${message} ${remedy}`);
      this.#hasWarned = true;
    }
  }
}

export function launchEvent(
  { host, profile, recognition, sha256 }: LaunchFacts,
  plan: LaunchPlan,
  program: string,
): AuditEvent {
  const credentials = plan.decisions.filter((it) => it.class !== "plain");
  const names = (test: (decision: Decision) => boolean): string[] => credentials.filter(test).map(({ name }) => name);
  const values = credentials.map(({ name }) => host.env.get(name) ?? "");
  const unrevealing = (path: string): string =>
    maskValues(
      path,
      values.filter((value) => path.includes(value) && isDistinctive(value)),
    );
  // A hash of a short value can be guessed, so only the names in `env` count.
  const settings = { ...profile, sources: undefined, env: Object.keys(profile.env) };
  return {
    event: "launch",
    profile: profile.name,
    agent: recognition?.agent.id ?? null,
    folder: unrevealing(host.cwd),
    program: unrevealing(program),
    passed: names((it) => !it.withheld),
    brokered: names((it) => it.action === "broker"),
    withheld: names((it) => it.withheld && it.action !== "broker"),
    policy: sha256(JSON.stringify(settings)),
    scan: plan.scan.hook ? sha256(JSON.stringify(profile.scan)) : null,
  };
}
