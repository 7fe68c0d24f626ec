import type { AgentContext, BrokeredKey, Upstream } from "./agent";
import { PROXY_NAMES } from "./allowlist";
import { UserError } from "./errors";
import type { LaunchFacts, Provisions, Said } from "./facts";
import { getVariable } from "./host";
import type { Ledger } from "./ledger";
import { BUILT_IN } from "./profile";
import { Secret } from "./secret";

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
  const exported = [...(exports?.values.keys() ?? []), ...(exports?.sealed.keys() ?? [])].find((name) =>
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
function exemptLoopback(ledger: Ledger): void {
  if (![...PROXY_NAMES].some((name) => ledger.value(name) ?? ledger.value(name.toLowerCase()))) return;
  const why = { rule: "broker-no-proxy", reason: "the broker is reached without the proxy", source: BUILT_IN };
  const fallback = ledger.value("no_proxy") ?? ledger.value("NO_PROXY");
  for (const name of ["NO_PROXY", "no_proxy"]) {
    const entries = (ledger.value(name) ?? fallback ?? "").split(",").filter(Boolean);
    if (!entries.includes("*")) ledger.impose(name, [...new Set([...entries, "127.0.0.1"])].join(","), why);
  }
}

/** Gives each held key a placeholder and a fixed upstream. One that has neither is withheld: never passed instead. */
export function planBroker(
  ledger: Ledger,
  facts: LaunchFacts,
  context: AgentContext,
  { origin, nonce }: NonNullable<Provisions["broker"]> = STAND_IN,
  said: Said,
): BrokerPlan | undefined {
  const agent = facts.recognition?.agent;
  if (facts.profile.agent_key !== "broker" || !agent) return undefined;
  const recipe = recipeFor(facts, context);
  const keys: Route[] = [];
  const unsettled = new Set(
    ledger
      .decisions()
      .filter((it) => it.action === "broker")
      .map((it) => it.name),
  );

  for (const upstream of typeof recipe === "string" ? [] : recipe) {
    const key = ledger.held(upstream.variable);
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
    ledger.settleHeld(upstream.variable, placeholder, `a placeholder; the broker sends the key to ${target.host}`);
    unsettled.delete(upstream.variable);
    for (const name of upstream.headers?.variables ?? []) {
      if (unsettled.delete(name)) ledger.settleHeld(name, undefined, "the broker adds it to each request");
    }
  }

  const noRecipe = typeof recipe === "string" ? recipe : `the broker has no recipe for ${[...unsettled].join(", ")}`;
  for (const name of unsettled)
    ledger.settleHeld(name, undefined, typeof recipe === "string" ? recipe : "the broker has no recipe for it");
  if (keys.length === 0) {
    const why = typeof recipe === "string" || unsettled.size > 0 ? noRecipe : "none is set for the broker";
    const there =
      facts.profile.home === "disposable" ? "Sign in there (--home persistent keeps that)" : "Sign in there";
    said.warnings.push(`${agent.id} starts without a key: ${why}. ${there}, or give it one with --agent-key pass.`);
    return undefined;
  }
  exemptLoopback(ledger);
  const authorities = ["NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE", "SSL_CERT_DIR", "CODEX_CA_CERTIFICATE"];
  return { keys, authorities: authorities.flatMap((name) => getVariable(context.host, name) || []) };
}
