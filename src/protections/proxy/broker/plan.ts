import { AGENTS } from "../../../agents";
import type { Agent, BrokeredKey } from "../../../agents/agent";
import { UserError } from "../../../base/errors";
import { getVariable, type Host } from "../../../base/host";
import { Secret } from "../../../base/secret";
import type { Placeholder } from "../../../policy/env-builder";
import type { Profile } from "../../../policy/profile";
import type { Rating } from "../../../report/explain";
import type { Contribution } from "../../contribution";
import { agentContext } from "../../facts";
import type { PlanInput } from "../../protection";
import { exemptLoopback, userProxyFor } from "../user-proxy";
import { upstreamsOf } from "./upstreams";

export interface Route extends BrokeredKey {
  readonly key: Secret;
  /** The proxy's URL, which may hold a password. */
  readonly proxy: Secret | undefined;
}

export interface BrokerPlan {
  readonly keys: readonly Route[];
  /** Files and folders of certificates that the user trusts. */
  readonly authorities: readonly string[];
}

export interface BrokerAddress {
  readonly origin: string;
  /** Makes this launch's placeholders unguessable. */
  readonly nonce: string;
}

const PENDING_ADDRESS: BrokerAddress = { origin: "http://127.0.0.1:0", nonce: "pending" };

const httpUrl = (text: string): URL | undefined =>
  /^https?:/i.test(text) && URL.canParse(text) ? new URL(text) : undefined;

function authoritiesOf(host: Host): string[] {
  const agentsOwn = AGENTS.flatMap((agent) => agent.certificateVariables ?? []);
  const names = ["NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE", "SSL_CERT_DIR", ...agentsOwn];
  return names.flatMap((name) => getVariable(host, name) || []);
}

const notHttp = (what: string): UserError =>
  new UserError(`${what} is not an HTTP(S) URL, so the broker cannot use it.`, "Mend it, or use --agent-key pass.");

function noKeyWarning({ traits }: Profile, agent: Agent, cause: string): string {
  const signIn = traits.home === "disposable" ? "Sign in there (--home persistent keeps that)" : "Sign in there";
  return `${agent.id} starts without a key: ${cause}. ${signIn}, or give it one with --agent-key pass.`;
}

function rate({ agent_key, traits }: Profile, hasKeys: boolean): Rating {
  const id = "broker";
  if (agent_key !== "broker") return { id, strength: "off", reason: `agent_key is ${agent_key}` };
  if (!hasKeys) return { id, strength: "off", reason: "there is no key to broker" };
  if (traits.isConfined)
    return { id, strength: "enforced", reason: "it holds a placeholder, and cannot reach the key" };
  return { id, strength: "advisory", reason: "it holds a placeholder, but your files or processes may hold the key" };
}

/** Gives each held key a placeholder and a fixed upstream. One that has neither is withheld, and never passed. */
export function planBroker({
  facts,
  earlier: { env },
  running: { origin, nonce } = PENDING_ADDRESS,
}: PlanInput<unknown, BrokerAddress>): Contribution<BrokerPlan | undefined> {
  const { profile } = facts;
  const agent = facts.recognition?.agent;
  if (profile.agent_key !== "broker" || !agent) return { plan: undefined, ratings: [rate(profile, false)] };

  const context = agentContext(facts);
  const upstreams = upstreamsOf(facts, agent, context);
  const obstacle = typeof upstreams === "string" ? upstreams : undefined;
  const unrouted = new Set(env.decisions().flatMap(({ name, action }) => (action === "broker" ? name : [])));
  const keys: Route[] = [];
  const placeholders: Placeholder[] = [];
  const refusals: UserError[] = [];

  for (const upstream of typeof upstreams === "string" ? [] : upstreams) {
    const key = env.heldValue(upstream.variable);
    if (!key || !unrouted.has(upstream.variable)) continue;
    const target = httpUrl(upstream.baseUrl);
    const proxy = target && userProxyFor(context.host, target);
    if (!target || (proxy && !httpUrl(proxy))) {
      refusals.push(notHttp(target ? "the proxy" : `${agent.id}'s base URL`));
      continue;
    }
    const placeholder = `envgate-placeholder-${nonce}${keys.length}`;
    const url = origin + upstream.basePath;
    keys.push({ ...upstream, key, placeholder, url, proxy: proxy ? new Secret(proxy) : undefined });
    const reason = `a placeholder; the broker sends the key to ${target.host}`;
    placeholders.push({ name: upstream.variable, value: placeholder, reason });
    unrouted.delete(upstream.variable);
    for (const name of upstream.headers?.variables ?? []) {
      if (unrouted.delete(name))
        placeholders.push({ name, value: undefined, reason: "the broker adds it to each request" });
    }
  }
  for (const name of unrouted) {
    placeholders.push({ name, value: undefined, reason: obstacle ?? "the broker has no recipe for it" });
  }

  const common = { placeholders, refusals, ratings: [rate(profile, keys.length > 0)] };
  if (keys.length === 0) {
    const names = [...unrouted].join(", ");
    const cause = obstacle ?? (names ? `the broker has no recipe for ${names}` : "none is set for the broker");
    return { ...common, plan: undefined, warnings: [noKeyWarning(profile, agent, cause)] };
  }
  const plan = { keys, authorities: authoritiesOf(context.host) };
  return { ...common, plan, env: exemptLoopback(env), agent: { keys } };
}
