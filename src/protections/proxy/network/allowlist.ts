// The hosts and loopback ports that a command under the allowlist can reach, and why.
import { agentHosts } from "../../../agents/shared/hosts";
import { UserError } from "../../../base/errors";
import { agentContext } from "../../facts";
import type { PlanInput } from "../../protection";
import { addressObstacle, type Reach } from "./addresses";
import {
  type HostPattern,
  hostText,
  isAddress,
  isLoopbackName,
  matches,
  parsePattern,
  parseTarget,
  type Target,
} from "./host-pattern";
import { HOST_SETS } from "./host-sets";
import type { NetworkSettings } from "./settings";

export interface AllowedHost extends HostPattern {
  readonly reason: string;
}

export interface Allowlist {
  readonly hosts: readonly AllowedHost[];
  /** On loopback outside. */
  readonly ports: readonly number[];
}

const allowed = (entries: readonly string[], reason: string): AllowedHost[] =>
  entries.flatMap((entry) => parsePattern(entry) ?? []).map((pattern) => ({ ...pattern, reason }));

const isLoopback = ({ name, isWildcard }: HostPattern): boolean => !isWildcard && isLoopbackName(name);

export function allowlistFor(
  { facts, earlier }: Pick<PlanInput<NetworkSettings>, "facts" | "earlier">,
  bound: readonly AllowedHost[],
): Allowlist {
  const { allow, ports } = facts.profile.network;
  const agent = facts.recognition?.agent;
  const hasKey = (name: string): boolean => Boolean(earlier.env.value(name));
  const all = [
    ...allow.flatMap((entry) => allowed(HOST_SETS.get(entry) ?? [entry], HOST_SETS.has(entry) ? entry : "listed")),
    ...(agent ? allowed(agentHosts(agent, agentContext(facts), hasKey), `${agent.id}'s model or sign-in`) : []),
    ...allowed(earlier.access.hosts, "a grant"),
  ];
  // Clients reach loopback without the proxy, so such a host becomes a forwarded port.
  const loopbackPorts = all.filter(isLoopback).flatMap(({ port }) => port ?? []);
  const brokerPorts = earlier.agent.keys.map(({ url }) => Number(new URL(url).port));
  return {
    hosts: [...bound, ...all.filter((host) => !isLoopback(host))],
    ports: [...new Set([...ports, ...loopbackPorts, ...brokerPorts, ...earlier.access.ports])].filter(Boolean),
  };
}

/** Entries that are well formed and could never work. */
export function uselessEntries(entries: readonly string[]): UserError[] {
  return allowed(entries, "").flatMap((host) => {
    if (isLoopback(host) && host.port === undefined) {
      return new UserError(`${host.name} is allowed port by port.`, "Name the port, as in --allow-port 5432.");
    }
    if (!isAddress(host.name) || !addressObstacle(host.name, "private")) return [];
    return new UserError(`${hostText(host)} is link-local, and is never reached.`, "Take it out of the allowlist.");
  });
}

/** Undefined if the target is not allowed. */
export function reachOf(allowlist: Allowlist | undefined, target: Target): Reach | undefined {
  if (!allowlist) return "any";
  const entries = allowlist.hosts.filter((host) => matches(host, target));
  if (entries.length > 0) return entries.every(({ isWildcard }) => isWildcard) ? "public" : "private";
  // Some clients send loopback to the proxy, whatever NO_PROXY says.
  const isForwarded = /^(localhost|127\.0\.0\.1|\[::1\])$/.test(target.name) && allowlist.ports.includes(target.port);
  return isForwarded ? "private" : undefined;
}

/** The ports that are allowed at a name or an address. */
export function portsOf({ hosts }: Allowlist, name: string): number[] {
  const listed = new Set(hosts.flatMap(({ port }) => port ?? [443, 80]));
  const isPlain = parsePattern(name)?.name === name;
  return [...listed].filter((port) => isPlain && hosts.some((host) => matches(host, { name, port })));
}

/** With the host of `location` too, if it is one of those that a grant's replies may redirect to. */
export function withRedirect(allowlist: Allowlist, location: string, patterns: readonly string[]): Allowlist {
  const target = parseTarget(/^https:\/\/([^/?#]+)/.exec(location)?.[1] ?? "", 443);
  if (!target || reachOf(allowlist, target) || !allowed(patterns, "").some((it) => matches(it, target)))
    return allowlist;
  return { ...allowlist, hosts: [...allowlist.hosts, { ...target, isWildcard: false, reason: "a grant" }] };
}
