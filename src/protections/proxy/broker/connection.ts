// The broker reaches a host as the agent would have: through its proxy, with its authorities and its certificate.
import type { Agent, AgentContext, Upstream } from "../../../agents/agent";
import { agentContext, type LaunchFacts } from "../../facts";
import { authoritiesOf } from "../forward/authorities";
import type { ClientSettings } from "../forward/client";
import { userProxyFor } from "../user-proxy";

export function clientSettingsFor(agent: Agent, context: AgentContext): ClientSettings {
  const { variables = {}, clientCertificate } = agent.connection?.(context) ?? {};
  const host = { ...context.host, env: new Map([...context.host.env, ...Object.entries(variables)]) };
  const authorities = [...new Set([...authoritiesOf(context.host), ...authoritiesOf(host)])];
  // The agent by itself would have sent even loopback to the user's proxy.
  return { host, authorities, clientCertificate, isLoopbackDirect: false };
}

/** What an agent that reaches its host by itself must be able to read. */
export function connectionFiles(facts: LaunchFacts): string[] {
  const { variables, clientCertificate } = facts.recognition?.agent.connection?.(agentContext(facts)) ?? {};
  const signIn = clientCertificate && facts.profile.agent_key === "pass" ? clientCertificate : undefined;
  return [variables?.NODE_EXTRA_CA_CERTS, signIn?.cert, signIn?.key].flatMap((path) => path || []);
}

const isHttpUrl = (text: string): boolean => /^https?:/i.test(text) && URL.canParse(text);

/** Why the broker cannot go there. */
export function routeObstacle({ host }: ClientSettings, { baseUrl }: Upstream): string | undefined {
  const cause = (what: string): string => `${what} is not an HTTP(S) URL, so the broker cannot use it`;
  if (!isHttpUrl(baseUrl)) return cause("the agent's base URL");
  const proxy = userProxyFor(host, new URL(baseUrl));
  return proxy && !isHttpUrl(proxy) ? cause("the proxy") : undefined;
}
