// The user's own HTTP proxy: when envgate must go through it, and how the agent is kept from sending loopback to it.
import { getVariable, type Host } from "../../base/host";
import { PROXY_NAMES } from "../../policy/allowlist";
import type { EnvEdit, EnvView } from "../../policy/env-builder";

const inEitherCase = (host: Host, name: string): string | undefined =>
  getVariable(host, name.toLowerCase()) || getVariable(host, name) || undefined;

export function matchesNoProxy(entry: string, { protocol, hostname, port }: URL): boolean {
  if (entry === "*") return true;
  const domain = entry.replace(/^\*?\./, "");
  const withPort = `${hostname}:${port || (protocol === "https:" ? 443 : 80)}`;
  const matches = (name: string): boolean =>
    name === domain || name === `[${domain}]` || (domain !== "" && name.endsWith(`.${domain}`));
  return matches(hostname) || matches(withPort);
}

function proxyIn(host: Host, name: string): string | undefined {
  const proxy = inEitherCase(host, name) ?? inEitherCase(host, "ALL_PROXY");
  if (!proxy) return undefined;
  return proxy.includes("://") ? proxy : `http://${proxy}`;
}

/** The URL of the proxy that the user's variables choose for `target`, if any. */
export function userProxyFor(host: Host, target: URL): string | undefined {
  const exempt = (inEitherCase(host, "NO_PROXY") ?? "").toLowerCase().split(/[\s,]+/);
  if (exempt.some((entry) => matchesNoProxy(entry, target))) return undefined;
  return proxyIn(host, target.protocol === "https:" ? "HTTPS_PROXY" : "HTTP_PROXY");
}

/** Every proxy that `userProxyFor` could give. */
export const userProxies = (host: Host): string[] =>
  ["HTTPS_PROXY", "HTTP_PROXY"].flatMap((name) => proxyIn(host, name) ?? []);

export const canUseUserProxy = (host: Host): boolean =>
  userProxies(host).every((url) => /^https?:/i.test(url) && URL.canParse(url));

/** With a proxy set, agents send even loopback traffic to it. Under the mask, a project's .env must not set one either. */
export function exemptLoopback(env: EnvView, isMasked: boolean): EnvEdit[] {
  const hasProxy = [...PROXY_NAMES].some((name) => env.value(name) ?? env.value(name.toLowerCase()));
  if (!hasProxy && !isMasked) return [];
  const fallback = env.value("no_proxy") ?? env.value("NO_PROXY") ?? "";
  return ["NO_PROXY", "no_proxy"].flatMap((name) => {
    const entries = (env.value(name) ?? fallback).split(",").filter(Boolean);
    if (entries.includes("*")) return [];
    const value = [...new Set([...entries, "127.0.0.1"])].join(",");
    return { name, value, rule: "broker-no-proxy", reason: "the broker is reached without the proxy" };
  });
}
