import type { Decision } from "../policy/decision";
import { maskValues } from "../policy/detect/mask";
import { isDistinctive } from "../policy/detect/value-shape";
import { settingsOf } from "../policy/profile";
import type { LaunchPlan } from "../protections/contribution";
import type { AuditEvent } from "../protections/events";
import type { LaunchFacts } from "../protections/facts";
import { levelOf } from "./plan";

/** The record of a launch: names, places and hashes, and never a value. */
export function launchEvent(facts: LaunchFacts, plan: LaunchPlan, program: string): AuditEvent {
  const { host, profile, recognition, sha256 } = facts;
  const credentials = plan.decisions.filter((it) => it.class !== "plain");
  const names = (test: (decision: Decision) => boolean): string[] => credentials.filter(test).map(({ name }) => name);
  const values = credentials.map(({ name }) => host.env.get(name) ?? "");

  function withoutValues(path: string): string {
    const present = values.filter((value) => path.includes(value) && isDistinctive(value));
    return maskValues(path, present);
  }

  // A hash of a short value can be guessed, so only the names in `env` count.
  const settings = { ...settingsOf(profile), name: profile.name, env: Object.keys(profile.env) };
  const event: AuditEvent = {
    event: "launch",
    profile: profile.name,
    level: levelOf(facts, plan.ratings),
    agent: recognition?.agent.id ?? null,
    folder: withoutValues(host.cwd),
    program: withoutValues(program),
    passed: names((it) => !it.withheld),
    brokered: names((it) => it.action === "broker"),
    withheld: names((it) => it.withheld && it.action !== "broker"),
    policy: sha256(JSON.stringify(settings)),
  };
  return Object.assign(event, ...[...plan.contributions.values()].map((it) => it.auditFields));
}
