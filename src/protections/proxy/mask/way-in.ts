import type { HooksWay, Inspection, MaskedLaunch, MaskRecipe } from "../../../agents/agent";
import { UserError } from "../../../base/errors";
import type { EnvView } from "../../../policy/env-builder";
import { hasOwnHome } from "../../../policy/profile";
import { agentContext, type LaunchFacts, wantsMask } from "../../facts";
import { clientSettingsFor, routeObstacle } from "../broker/connection";
import { upstreamsOf } from "../broker/upstreams";
import { canUseUserProxy } from "../user-proxy";

/** That turns the default mask off. One that was asked for stops the launch when it cannot write its files. */
const lacksCache = ({ isCacheReadOnly, profile }: LaunchFacts): boolean =>
  isCacheReadOnly === true && !profile.traits.isMaskAskedFor;

const impossible = (cause: string): MaskRecipe => ({ passThrough: [], keepsKeys: true, gaps: [cause] });

const maskedLaunch = ({ profile, recognition }: LaunchFacts, env: EnvView): MaskedLaunch => ({
  upstreams: [],
  hasOwnHome: hasOwnHome(profile),
  takesFlags: recognition?.launcher !== undefined,
  isKeyHeld: profile.agent_key === "broker",
  isGuarded: profile.traits.isGuarded,
  hasKey: (name) => Boolean(env.value(name) ?? env.heldValue(name)),
});

export function hooksWayFor(facts: LaunchFacts, env: EnvView): HooksWay | undefined {
  const agent = wantsMask(facts) && !lacksCache(facts) ? facts.recognition?.agent : undefined;
  const context = agentContext(facts);
  return agent?.maskHooks && !agent.unknownDestination?.(context)
    ? agent.maskHooks(context, maskedLaunch(facts, env))
    : undefined;
}

export function inspectionFor(facts: LaunchFacts, env: EnvView): Inspection | undefined {
  const agent = wantsMask(facts) && !lacksCache(facts) ? facts.recognition?.agent : undefined;
  const context = agentContext(facts);
  if (!agent?.inspection || agent.unknownDestination?.(context)) return undefined;
  const inspection = agent.inspection(context, maskedLaunch(facts, env));
  // For a mask that was asked for, the proxy refuses the launch instead.
  if (!inspection || facts.profile.traits.isMaskAskedFor || canUseUserProxy(clientSettingsFor(agent, context).host))
    return inspection;
  return { ...inspection, obstacle: "your proxy is not an HTTP(S) URL" };
}

/** Undefined if the mask is off, or the command is no agent. */
export function maskRecipeFor(
  facts: LaunchFacts,
  env: EnvView,
  hooks?: HooksWay,
  inspection?: Inspection,
): MaskRecipe | undefined {
  const { profile, recognition } = facts;
  if (!wantsMask(facts) || !recognition) return undefined;
  if (lacksCache(facts)) return impossible("envgate cannot write in its cache, which XDG_CACHE_HOME can move");
  const { isMaskAskedFor } = profile.traits;
  if (hooks?.reason)
    return hooks.obstacle ? impossible(`${hooks.reason}, and ${hooks.obstacle}`) : { passThrough: [], keepsKeys: true };
  if (inspection?.obstacle) return impossible(`${inspection.reason}, and ${inspection.obstacle}`);
  if (inspection && !inspection.isPartial)
    return { passThrough: [], keepsKeys: true, gaps: inspection.gaps, unusedKeys: inspection.unusedKeys };
  const { agent } = recognition;
  const context = agentContext(facts);
  const upstreams = upstreamsOf(facts, agent, context);
  if (typeof upstreams === "string") return impossible(upstreams);
  const recipe = agent.maskRecipe?.(context, { ...maskedLaunch(facts, env), upstreams }) ?? {
    passThrough: upstreams.slice(0, 1),
  };
  if (typeof recipe === "string") return impossible(recipe);
  const client = clientSettingsFor(agent, context);
  // For a mask that was asked for, the broker refuses the launch instead.
  const obstacle = !isMaskAskedFor && recipe.passThrough.map((it) => routeObstacle(client, it)).find(Boolean);
  if (obstacle) return impossible(obstacle);
  return !isMaskAskedFor || profile.sources.get("agent_key") === "--agent-key"
    ? { ...recipe, keepsKeys: true }
    : recipe;
}

/** A mask that was asked for does not let an agent start if its requests could go anywhere. */
export function maskRefusals(facts: LaunchFacts): UserError[] {
  const agent = facts.recognition?.agent;
  const cause = facts.profile.traits.isMaskAskedFor && agent?.unknownDestination?.(agentContext(facts));
  const remedy = "Mend that file, or launch without the mask: --no-mask";
  return cause ? [new UserError(`${agent?.id} cannot be masked, because ${cause}.`, remedy)] : [];
}
