// Whether this launch's agent can be masked, and where the secrets come from. The project is not searched here.

import { AGENTS } from "../../../agents";
import type { HooksWay, Inspection, MaskedLaunch, MaskRecipe } from "../../../agents/agent";
import { UserError } from "../../../base/errors";
import { expandPath, getVariable } from "../../../base/host";
import { Secret } from "../../../base/secret";
import type { InventoryFacts } from "../../../credentials/inventory";
import { variableFiles } from "../../../credentials/variable-files";
import { isHandedOver } from "../../../policy/decision";
import { holdsSecret } from "../../../policy/detect/classify";
import type { EnvView } from "../../../policy/env-builder";
import { hasOwnHome, isSetByUser, secretSources } from "../../../policy/profile";
import type { Rating } from "../../../report/explain";
import { realPathOf } from "../../../system/files";
import { agentContext, hasCommand, type LaunchFacts, wantsMask } from "../../facts";
import type { Draft } from "../../protection";
import { clientSettingsFor, routeObstacle } from "../broker/connection";
import { upstreamsOf } from "../broker/upstreams";
import type { ProxySettings } from "../settings";
import { canUseUserProxy } from "../user-proxy";

export interface MaskPlan extends InventoryFacts {
  /** The folder that is searched for credential files. */
  readonly project: string;
  /** A name can come more than once, as when the profile replaces an inherited value. */
  readonly variables: readonly (readonly [name: string, value: Secret])[];
  /** Files that may hold secrets, besides those of the inventory. */
  readonly files: readonly string[];
  /** Files whose whole text is a secret. */
  readonly secretFiles: readonly string[];
  readonly isConfined: boolean;
}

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
  const agent = wantsMask(facts) ? facts.recognition?.agent : undefined;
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

function secretVariables({ host, exports }: LaunchFacts, env: EnvView): MaskPlan["variables"] {
  return env.decisions().flatMap((decision) => {
    const { name } = decision;
    if (!holdsSecret(decision)) return [];
    const given = isHandedOver(decision) ? env.value(name) : env.heldValue(name)?.reveal();
    const values = new Set([given, exports?.values.get(name), getVariable(host, name)]);
    return [...values].flatMap((value) => (value ? [[name, new Secret(value)] as const] : []));
  });
}

export function planMask(facts: LaunchFacts, { env, boundSecrets }: Draft): MaskPlan {
  const { host, profile, root } = facts;
  const context = agentContext(facts);
  const expand = (path: string): string => expandPath(host, path, root);
  const named = variableFiles(host);
  return {
    host,
    places: facts.places,
    self: facts.self,
    project: realPathOf(facts.repository ?? root) ?? root,
    variables: [
      ...secretVariables(facts, env),
      ...boundSecrets.flatMap(({ name, value }) => (value ? [[name, value] as const] : [])),
      ...named.flatMap(({ variable, secrets }) => secrets.map(({ value }) => [variable, new Secret(value)] as const)),
    ],
    // What init_script exports comes from the files that it watches, and a cached snapshot holds no credential.
    files: [
      ...AGENTS.flatMap((agent) => agent.signInFiles?.(context) ?? []),
      ...profile.watch.map(expand),
      ...named.map(({ path }) => path),
    ],
    secretFiles: secretSources(profile).flatMap(({ file }) => (file === undefined ? [] : expand(file))),
    isConfined: profile.traits.isConfined,
  };
}

/** Starts the reason of a rating for an agent whose requests are not all masked. */
export const IN_PART = "in part";

const PROMISE = "secrets that envgate knows or recognises are masked; it misses some, and a command can transform one";

export function describeMask(
  facts: LaunchFacts<ProxySettings>,
  recipe: MaskRecipe | undefined,
  hasRoutes: boolean,
): { rating: Rating; warnings: string[] } {
  const { profile, recognition } = facts;
  const rated = (strength: Rating["strength"], reason: string, warnings: string[] = []) => ({
    rating: { id: "mask", strength, reason },
    warnings,
  });
  if (!wantsMask(facts)) return rated("off", "requests go to the model as they are");
  if (!hasCommand(facts)) return rated("advisory", PROMISE);
  if (!recognition) {
    // The guard is of use round any command, so the mask that it implies is not missed there.
    const warning = "nothing is masked: the command is no known agent. If it is one: --agent NAME";
    return rated("off", "the command is no known agent", profile.mask && isSetByUser(profile, "mask") ? [warning] : []);
  }
  const { id } = recognition.agent;
  const gaps = recipe?.gaps?.join("; ");
  if (!hasRoutes) {
    const cause = gaps || "the broker has no recipe for the way it signs in";
    return rated("off", cause, [`${id}'s requests are not masked: ${cause}. To accept that: --no-mask`]);
  }
  return gaps
    ? rated("advisory", `${IN_PART}: ${gaps}`, [`${id} is masked only in part: ${gaps}.`])
    : rated("advisory", PROMISE);
}
