// The hosts that each agent needs for its model and its sign-in. An allowlist has them without listing them.
import { matchesGlob } from "../../base/glob";
import type { Agent, AgentContext } from "../agent";
import { hostOf, hostsForKeys } from "./providers";

const BASE_URL_NAME = /_(BASE_URL|API_BASE|ENDPOINT)$/;

/** The places that the user's own settings send the agent to. A project's settings add none. */
function baseUrls(agent: Agent, context: AgentContext): unknown[] {
  const upstreams = agent.upstreams?.(context) ?? [];
  const isOwn = (name: string): boolean => agent.settings.some((glob) => matchesGlob(glob, name));
  const variables = [...context.host.env].filter(([name]) => BASE_URL_NAME.test(name) && isOwn(name));
  return [
    ...(typeof upstreams === "string" ? [] : upstreams.map(({ baseUrl }) => baseUrl)),
    ...variables.map(([, url]) => url),
  ];
}

/** Written as in `network.allow`. `hasKey` says whether the agent gets a variable. */
export function agentHosts(agent: Agent, context: AgentContext, hasKey: (name: string) => boolean): string[] {
  return [
    ...(agent.hosts ?? []),
    ...hostsForKeys(agent.signIn(context).filter(hasKey)),
    ...(agent.configuredHosts?.(context) ?? []),
    ...baseUrls(agent, context).flatMap(hostOf),
  ];
}
