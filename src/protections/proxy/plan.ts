import type { Host } from "../../base/host";
import type { Contribution } from "../contribution";
import { agentContext } from "../facts";
import type { PlanInput } from "../protection";
import { connectionFiles } from "./broker/connection";
import { type BrokerAddress, type BrokerPlan, planBroker } from "./broker/plan";
import { bypassWarning } from "./bypass";
import { type HooksPlan, planHooks } from "./hooks/plan";
import { describeMask } from "./mask/describe";
import { type MaskPlan, planMask } from "./mask/plan";
import { hooksWayFor, inspectionFor, maskRecipeFor, maskRefusals } from "./mask/way-in";
import type { ProxySettings } from "./settings";

export interface ProxyPlan extends BrokerPlan {
  readonly hooks: HooksPlan | undefined;
  readonly mask: MaskPlan | undefined;
  readonly bypassWarning: string | undefined;
}

const withoutRoutes = (host: Host): BrokerPlan => ({
  keys: [],
  client: { host, authorities: [], isLoopbackDirect: false },
  takesOtherKeys: false,
});

export function planProxy(input: PlanInput<ProxySettings, BrokerAddress>): Contribution<ProxyPlan | undefined> {
  const { facts, earlier } = input;
  const way = hooksWayFor(facts, earlier.env);
  const wanted = way?.reason ? undefined : inspectionFor(facts, earlier.env);
  const inspection = wanted?.obstacle ? undefined : wanted;
  const recipe = maskRecipeFor(facts, earlier.env, way, wanted);
  const broker = planBroker(input, recipe);
  const hooks = planHooks(way, broker.plan !== undefined, input.running);
  const served = broker.plan ?? ((hooks.plan ?? inspection) && withoutRoutes(facts.host));
  const { rating, warnings } = describeMask(facts, recipe, served !== undefined);
  // The default mask has gaps that the user cannot close, such as a kind of sign-in. A broken file is no such gap.
  const isFault =
    facts.profile.traits.isMaskAskedFor || facts.recognition?.agent.unknownDestination?.(agentContext(facts));
  return {
    ...broker,
    ...hooks,
    plan: served && {
      ...served,
      hooks: hooks.plan,
      bypassWarning: recipe && bypassWarning(facts),
      mask: recipe && planMask(facts, earlier),
    },
    access: { ...hooks.access, read: hooks.plan?.isWayIn ? connectionFiles(facts) : [] },
    agent: { ...broker.agent, ...hooks.agent, inspection },
    sections: [...(hooks.sections ?? []), ...(broker.sections ?? [])],
    refusals: [...(broker.refusals ?? []), ...maskRefusals(facts)],
    ratings: [...(broker.ratings ?? []), rating],
    warnings: [...(broker.warnings ?? []), ...(isFault ? warnings : [])],
    notes: isFault ? [] : warnings,
  };
}
