import type { BrokeredKey, MaskRecipe, Upstream } from "../../../agents/agent";
import { MASKED_PLACEHOLDER_END } from "../../../agents/shared/placeholder";
import { UserError } from "../../../base/errors";
import type { Secret } from "../../../base/secret";
import type { EnvEdit, Placeholder } from "../../../policy/env-builder";
import type { Profile } from "../../../policy/profile";
import type { Rating } from "../../../report/explain";
import type { Contribution } from "../../contribution";
import { agentContext } from "../../facts";
import type { PlanInput } from "../../protection";
import type { ClientSettings } from "../forward/client";
import { exemptLoopback } from "../user-proxy";
import { clientSettingsFor, routeObstacle } from "./connection";
import { noKeyWarnings } from "./no-key";
import { keysOnOffer, withheldByMask } from "./sign-in";
import { upstreamsOf } from "./upstreams";

export interface Route extends BrokeredKey {
  /** Undefined if the agent keeps its sign-in, which is passed through. */
  readonly key: Secret | undefined;
  /** The unguessable start of its paths, which keeps other processes from using it. */
  readonly prefix: string;
}

export interface BrokerPlan {
  readonly keys: readonly Route[];
  readonly client: ClientSettings;
  /** Whether a request with a key of its own is forwarded on a brokered route. */
  readonly takesOtherKeys: boolean;
}

export interface BrokerAddress {
  readonly origin: string;
  /** Makes this launch's placeholders unguessable. */
  readonly nonce: string;
  /** The same for its paths. Codex gets its URL as an argument, which must not give the placeholder away. */
  readonly pathNonce: string;
}

const PENDING_ADDRESS: BrokerAddress = { origin: "http://127.0.0.1:0", nonce: "pending", pathNonce: "pending" };

function rate({ agent_key, traits }: Profile, hasKeys: boolean): Rating {
  const id = "broker";
  if (!hasKeys && agent_key !== "broker") {
    const isImplied = traits.isMasked && agent_key === "pass";
    return { id, strength: "off", reason: isImplied ? "the agent keeps its sign-in" : `agent_key is ${agent_key}` };
  }
  if (!hasKeys) return { id, strength: "off", reason: "there is no key to broker" };
  if (traits.isConfined)
    return { id, strength: "enforced", reason: "it holds a placeholder, and cannot reach the key" };
  return { id, strength: "advisory", reason: "it holds a placeholder, but your files or processes may hold the key" };
}

/**
 * Gives each key a placeholder and a fixed upstream. A held key that has neither is withheld, and never passed.
 * With `mask`, a sign-in that the agent keeps gets a route too.
 */
export function planBroker(
  { facts, earlier, running: { origin, nonce, pathNonce } = PENDING_ADDRESS }: PlanInput<unknown, BrokerAddress>,
  mask: MaskRecipe | undefined,
): Contribution<BrokerPlan | undefined> {
  const { profile } = facts;
  const { env } = earlier;
  const agent = facts.recognition?.agent;
  const isHolding = profile.agent_key === "broker";
  if (!agent || !(isHolding || mask)) return { plan: undefined, ratings: [rate(profile, false)] };

  const context = agentContext(facts);
  const client = clientSettingsFor(agent, context);
  const upstreams = upstreamsOf(facts, agent, context);
  const obstacle = typeof upstreams === "string" ? upstreams : undefined;
  const unrouted = keysOnOffer(env, mask);
  const isMasked = mask !== undefined;
  const routes: Route[] = [];
  const edits: EnvEdit[] = [];
  const placeholders: Placeholder[] = [];
  const refusals: UserError[] = [];

  function withhold(name: string, value: string | undefined, reason: string): void {
    if (!unrouted.delete(name)) return;
    if (!isHolding) edits.push(withheldByMask(profile, name, reason));
    placeholders.push({ name, value, reason });
  }

  function addRoute(upstream: Upstream, key: Secret | undefined): Route | undefined {
    const obstacle = routeObstacle(client, upstream);
    if (obstacle) {
      refusals.push(new UserError(`${obstacle}.`, `Mend it, or use ${isMasked ? "--no-mask" : "--agent-key pass"}.`));
      return undefined;
    }
    const token = `${nonce}${routes.length}`;
    const placeholder = key && `envgate-placeholder-${token}${isMasked ? MASKED_PLACEHOLDER_END : ""}`;
    const prefix = `/${pathNonce}${routes.length}`;
    const url = origin + prefix + upstream.basePath;
    // An agent that keeps its sign-in sends a gateway's headers itself.
    const headers = key && upstream.headers;
    const route = { ...upstream, headers, key, placeholder, prefix, url, isMasked };
    routes.push(route);
    return route;
  }

  for (const name of mask?.unusedKeys ?? []) {
    // A key that the user named is meant for the agent's commands.
    if (!isHolding && env.decision(name)?.rule !== "agent-sign-in") unrouted.delete(name);
    withhold(name, undefined, `${agent.id} uses its saved sign-in, and not this`);
  }
  for (const upstream of typeof upstreams === "string" ? [] : upstreams) {
    const key = unrouted.get(upstream.variable);
    const route = key && addRoute(upstream, key);
    if (!route) continue;
    const { host } = new URL(route.baseUrl);
    withhold(upstream.variable, route.placeholder, `a placeholder; the broker sends the key to ${host}`);
    for (const name of upstream.headers?.variables ?? [])
      withhold(name, undefined, "the broker adds it to each request");
  }
  const hasKeys = routes.length > 0;
  for (const upstream of mask?.passThrough ?? []) {
    if (!routes.some(({ provider }) => provider === upstream.provider)) addRoute(upstream, undefined);
  }

  const left = isHolding ? [...unrouted.keys()] : [];
  for (const name of left) withhold(name, undefined, obstacle ?? "the broker has no recipe for it");
  const cause = obstacle ?? (left.length > 0 ? `the broker has no recipe for ${left.join(", ")}` : undefined);
  const warnings = isHolding && !hasKeys ? noKeyWarnings(facts, earlier, agent, cause) : [];
  const common = { placeholders, refusals, warnings, ratings: [rate(profile, hasKeys)] };
  if (routes.length === 0) return { ...common, plan: undefined, env: edits };
  // Under an allowlist, another key would be a way to send data to somebody else's account.
  const plan = { keys: routes, client, takesOtherKeys: !profile.traits.hasAllowlist };
  const differences = new Set(routes.flatMap((route) => agent.brokerDifferences?.(route) ?? []));
  const sections = [{ heading: "Behind the broker", rows: () => [...differences].map((it) => [agent.id, it]) }];
  return { ...common, plan, sections, env: [...edits, ...exemptLoopback(env, isMasked)], agent: { keys: routes } };
}
