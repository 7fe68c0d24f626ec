// A key that was exported for something else can silently take the place of a subscription that is already paid for.
import { type Decision, reachesChild } from "../policy/decision";
import { hasOwnHome } from "../policy/profile";
import { agentContext, type LaunchFacts } from "../protections/facts";

/** A key that the user named, with `--pass` or under `secrets`, is meant to be used. */
const isInherited = (decision: Decision): boolean =>
  ![decision, ...decision.beat].some(({ rule }) => ["pass-exact", "env", "secrets"].includes(rule));

export function subscriptionWarnings(facts: LaunchFacts, decisions: readonly Decision[]): string[] {
  const agent = facts.recognition?.agent;
  if (!agent?.subscription || hasOwnHome(facts.profile)) return [];
  const context = agentContext(facts);
  const { file, overriddenBy, losesTo = () => facts.read(file) !== undefined } = agent.subscription(context);
  return decisions
    .filter((it) => overriddenBy.includes(it.name) && (reachesChild(it) || it.action === "broker") && isInherited(it))
    .filter(({ name }) => context.host.env.get(name) && losesTo(name))
    .map(
      ({ name }) =>
        `${name} will be billed, not your ${agent.variantOf ?? agent.id} subscription. To use the subscription: --drop ${name}. To confirm the key: --pass ${name}`,
    );
}
