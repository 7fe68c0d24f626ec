import type { Contribution } from "../contribution";
import type { PlanInput } from "../protection";
import { type BrokerAddress, type BrokerPlan, planBroker } from "./broker/plan";
import { describeMask, type MaskPlan, maskRecipeFor, maskRefusals, planMask } from "./mask/plan";
import type { ProxySettings } from "./settings";

export interface ProxyPlan extends BrokerPlan {
  readonly mask: MaskPlan | undefined;
}

export function planProxy(input: PlanInput<ProxySettings, BrokerAddress>): Contribution<ProxyPlan | undefined> {
  const { facts, earlier } = input;
  const recipe = maskRecipeFor(facts, earlier.env);
  const broker = planBroker(input, recipe);
  const { rating, warnings } = describeMask(facts, recipe, broker.plan !== undefined);
  return {
    ...broker,
    plan: broker.plan && { ...broker.plan, mask: recipe && planMask(facts, earlier) },
    refusals: [...(broker.refusals ?? []), ...maskRefusals(facts)],
    ratings: [...(broker.ratings ?? []), rating],
    warnings: [...(broker.warnings ?? []), ...warnings],
  };
}
