import type { AgentContext, BrokeredKey, Upstream } from "../../../agents/agent";
import { UserError } from "../../../base/errors";
import { getVariable } from "../../../base/host";
import { Secret } from "../../../base/secret";
import { PROXY_NAMES } from "../../../policy/allowlist";
import type { EnvBuilder } from "../../../policy/env-builder";
import { BUILT_IN } from "../../../policy/profile";
import type { Diagnostics, LaunchFacts, Resources } from "../../facts";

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

const STAND_IN = { origin: "http://127.0.0.1:0", nonce: "pending" };

const eitherCase = ({ host }: AgentContext, name: string): string | undefined =>
  getVariable(host, name.toLowerCase()) || getVariable(host, name) || undefined;

function proxyFor(context: AgentContext, { protocol, hostname, port }: URL): string | undefined {
  const place = `${hostname}:${port || (protocol === "https:" ? 443 : 80)}`;
  const isExempt = (eitherCase(context, "NO_PROXY") ?? "")
    .toLowerCase()
    .split(/[\s,]+/)
    .some((entry) => {
      const suffix = entry.replace(/^\*?\./, "");
      return (
        entry === "*" ||
        [hostname, `${place}`].some(
          (it) => [suffix, `[${suffix}]`].includes(it) || (suffix && it.endsWith(`.${suffix}`)),
        )
      );
    });
  const proxy =
    eitherCase(context, protocol === "https:" ? "HTTPS_PROXY" : "HTTP_PROXY") ?? eitherCase(context, "ALL_PROXY");
  if (isExempt || !proxy) return undefined;
  return proxy.includes("://") ? proxy : `http://${proxy}`;
}

const httpUrl = (text: string): URL | undefined =>
  /^https?:/i.test(text) && URL.canParse(text) ? new URL(text) : undefined;

function recipeFor(
  { recognition, profile, exports }: LaunchFacts,
  context: AgentContext,
): readonly Upstream[] | string {
  // The vendor is assumed only when nothing names another place.
  const unknown = Object.keys(profile.secrets).find((name) => name.endsWith("_BASE_URL"));
  if (unknown)
    return `${unknown} is under secrets, and the broker's upstream must be known before those; move it to env`;
  const exported = [...(exports?.values.keys() ?? []), ...(exports?.uncachedExports.keys() ?? [])].find((name) =>
    name.endsWith("_BASE_URL"),
  );
  if (exported && profile.sandbox.enabled)
    return `${exported} comes from init_script, which the agent can change; move it to env`;
  const agent = recognition?.agent;
  if (!agent?.upstreams) return `the broker has no recipe for ${agent?.id}`;
  if (agent.needsFlagsForBroker && !recognition?.launcher) return "the broker's flags cannot be handed to this command";
  return agent.upstreams(context);
}

/** With a proxy set, agents send even loopback traffic to it. */
function exemptLoopback(builder: EnvBuilder): void {
  if (![...PROXY_NAMES].some((name) => builder.value(name) ?? builder.value(name.toLowerCase()))) return;
  const why = { rule: "broker-no-proxy", reason: "the broker is reached without the proxy", source: BUILT_IN };
  const fallback = builder.value("no_proxy") ?? builder.value("NO_PROXY");
  for (const name of ["NO_PROXY", "no_proxy"]) {
    const entries = (builder.value(name) ?? fallback ?? "").split(",").filter(Boolean);
    if (!entries.includes("*")) builder.override(name, [...new Set([...entries, "127.0.0.1"])].join(","), why);
  }
}

/** Gives each held key a placeholder and a fixed upstream. One that has neither is withheld: never passed instead. */
export function planBroker(
  builder: EnvBuilder,
  facts: LaunchFacts,
  context: AgentContext,
  { origin, nonce }: NonNullable<Resources["broker"]> = STAND_IN,
  said: Diagnostics,
): BrokerPlan | undefined {
  const agent = facts.recognition?.agent;
  if (facts.profile.agent_key !== "broker" || !agent) return undefined;
  const recipe = recipeFor(facts, context);
  const keys: Route[] = [];
  const unsettled = new Set(
    builder
      .decisions()
      .filter((it) => it.action === "broker")
      .map((it) => it.name),
  );

  for (const upstream of typeof recipe === "string" ? [] : recipe) {
    const key = builder.held(upstream.variable);
    if (!key || !unsettled.has(upstream.variable)) continue;
    const target = httpUrl(upstream.baseUrl);
    const proxy = target && proxyFor(context, target);
    if (!target || (proxy && !httpUrl(proxy))) {
      const what = target ? "the proxy" : `${agent.id}'s base URL`;
      said.refusals.push(
        new UserError(
          `${what} is not an HTTP(S) URL, so the broker cannot use it.`,
          "Mend it, or use --agent-key pass.",
        ),
      );
      continue;
    }
    const placeholder = `envgate-placeholder-${nonce}${keys.length}`;
    keys.push({
      ...upstream,
      key,
      placeholder,
      url: origin + upstream.mount,
      proxy: proxy ? new Secret(proxy) : undefined,
    });
    builder.setPlaceholder(upstream.variable, placeholder, `a placeholder; the broker sends the key to ${target.host}`);
    unsettled.delete(upstream.variable);
    for (const name of upstream.headers?.variables ?? []) {
      if (unsettled.delete(name)) builder.setPlaceholder(name, undefined, "the broker adds it to each request");
    }
  }

  const noRecipe = typeof recipe === "string" ? recipe : `the broker has no recipe for ${[...unsettled].join(", ")}`;
  for (const name of unsettled)
    builder.setPlaceholder(name, undefined, typeof recipe === "string" ? recipe : "the broker has no recipe for it");
  if (keys.length === 0) {
    const why = typeof recipe === "string" || unsettled.size > 0 ? noRecipe : "none is set for the broker";
    const there =
      facts.profile.home === "disposable" ? "Sign in there (--home persistent keeps that)" : "Sign in there";
    said.warnings.push(`${agent.id} starts without a key: ${why}. ${there}, or give it one with --agent-key pass.`);
    return undefined;
  }
  exemptLoopback(builder);
  const authorities = ["NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE", "SSL_CERT_DIR", "CODEX_CA_CERTIFICATE"];
  return { keys, authorities: authorities.flatMap((name) => getVariable(context.host, name) || []) };
}
