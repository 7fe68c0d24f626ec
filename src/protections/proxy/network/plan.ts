import type { Inspection } from "../../../agents/agent";
import { UserError } from "../../../base/errors";
import { type Host, pathsOf } from "../../../base/host";
import type { PlannedFile } from "../../../base/planned-file";
import { sandboxAdvice } from "../../../base/platform-advice";
import type { Contribution } from "../../contribution";
import { agentContext, type LaunchFacts } from "../../facts";
import type { PlanInput } from "../../protection";
import { clientSettingsFor } from "../broker/connection";
import type { ClientSettings } from "../forward/client";
import { canUseUserProxy, userProxies } from "../user-proxy";
import { type Allowlist, allowlistFor, uselessEntries } from "./allowlist";
import { type Binding, bindingOf, bindingRefusals } from "./bindings";
import { describeNetwork, rateNetwork } from "./describe";
import type { HostPattern } from "./host-pattern";
import { inspectedBases } from "./inspected";
import { javaVariables } from "./java";
import type { NetworkSettings } from "./settings";
import { type Trust, trustOf } from "./trust";
import { isForAgent, proxyVariables, trustVariables, wgetSettings } from "./variables";

export interface NetworkPlan {
  readonly bindings: readonly Binding[];
  readonly inspection: Inspection | undefined;
  readonly maskedMark: string;
  /** The hosts for which the proxy ends TLS. */
  readonly opened: readonly HostPattern[];
  /** Undefined if every host can be reached. */
  readonly allowlist: Allowlist | undefined;
  /** Undefined if no host is opened. */
  readonly trust: Trust | undefined;
  readonly client: ClientSettings;
  /** Undefined if no secret is bound, or Java is not installed. */
  readonly java: { readonly home: string; readonly needsPort: boolean } | undefined;
}

export interface ProxyAddress {
  readonly port: number;
  /** Keeps other processes on this machine from using the proxy. */
  readonly password: string;
  /** As PEM: every root that the command trusts, and those that Node does not have already. Java's store is in base64. */
  readonly certificates?: Readonly<Record<"bundle" | "extra" | "java", string>>;
  /** Takes this user's connections with no password. */
  readonly javaPort?: number | undefined;
}

export type JavaHome = string | undefined;

export const PROXY_USER = "envgate";

const PENDING_ADDRESS: ProxyAddress = { port: 0, password: "pending" };

function userProxyRefusals(host: Host): UserError[] {
  if (canUseUserProxy(host)) return [];
  const message = "your proxy is not an HTTP(S) URL, so envgate's proxy cannot go through it.";
  return [new UserError(message, "Set HTTPS_PROXY and HTTP_PROXY to an HTTP(S) proxy.")];
}

function allowlistRefusals({ host, profile }: LaunchFacts<NetworkSettings>, ports: readonly number[]): UserError[] {
  const { traits, network } = profile;
  if (!traits.isConfined) {
    const message = "the allowlist needs the guard or the sandbox, or the command could go round it.";
    const without = "leave out --allow-host and network.allow";
    const remedy = sandboxAdvice(host, `Add --guard, or ${without}`, `Both need Linux, so ${without}. Use`);
    return [new UserError(message, `${remedy}.`)];
  }
  const inBoth = network.publish.filter((port) => ports.includes(port));
  return [
    ...uselessEntries(network.allow),
    ...inBoth.map((port) => new UserError(`port ${port} is both allowed and published.`, "Keep one of the two.")),
  ];
}

export function planNetwork(
  input: PlanInput<NetworkSettings, ProxyAddress, JavaHome>,
): Contribution<NetworkPlan | undefined> {
  const { facts, earlier, running: { port, password, certificates, javaPort = 0 } = PENDING_ADDRESS } = input;
  const { profile } = facts;
  const { hasAllowlist } = profile.traits;
  const ratings = [rateNetwork(hasAllowlist)];
  const bindings = earlier.boundSecrets.map(bindingOf);
  const { inspection } = earlier.agent;
  const servesCommands = bindings.length > 0 || hasAllowlist;
  if (!servesCommands && !inspection) return { plan: undefined, ratings };

  const context = agentContext(facts);
  const agent = facts.recognition?.agent;
  // A bound secret takes no proxy or authority from the agent's settings, which a project can add to.
  const asAgent = inspection && agent && bindings.length === 0 ? clientSettingsFor(agent, context) : undefined;
  const { host } = asAgent ?? context;
  const bound = bindings.flatMap(({ secret, hosts }) => hosts.map((it) => ({ ...it, reason: secret.name })));
  const inspected = inspectedBases(inspection?.baseUrls ?? []);
  const opened = [...bound, ...inspected.map((it) => ({ ...it, reason: "the agent's model" }))];
  const allowlist = hasAllowlist ? allowlistFor(input, opened) : undefined;
  const trust = opened.length > 0 ? trustOf(facts, earlier.env) : undefined;
  const inLaunch = (name: string): string => pathsOf(host).join(earlier.launchFilesDir, name);
  const paths = { bundle: inLaunch("ca-bundle.pem"), extra: inLaunch("ca-extra.pem"), wgetrc: inLaunch("wgetrc") };
  // Under the allowlist Java needs no proxy to reach one, and elsewhere only Linux can tell whose a connection is.
  const needsPort = !hasAllowlist && host.platform === "linux";
  const java =
    input.found && bindings.length > 0 && (hasAllowlist || needsPort) ? { home: input.found, needsPort } : undefined;
  const javaStore = inLaunch("ca-java.jks");
  const maskedMark = inLaunch("masked");
  const trustFiles: PlannedFile[] = [
    ...(["bundle", "extra"] as const).map((kind) => ({ path: paths[kind], content: () => certificates?.[kind] ?? "" })),
    { path: paths.wgetrc, content: () => wgetSettings(facts, paths.bundle) },
    ...(java ? [{ path: javaStore, encoding: "base64" as const, content: () => certificates?.java ?? "" }] : []),
  ];
  const client = {
    ...asAgent,
    host,
    authorities: [...(trust?.user ?? []), ...(asAgent?.authorities ?? [])],
    isLoopbackDirect: true,
  };
  const ownVariables = agent?.certificateVariables ?? [];
  const forAll = [
    ...proxyVariables(earlier.env, `http://${PROXY_USER}:${password}@127.0.0.1:${port}`, opened, hasAllowlist),
    ...(trust ? trustVariables(earlier.env, paths, inspection ? ownVariables : []) : []),
    ...(java ? javaVariables(earlier.env, javaStore, needsPort ? javaPort : undefined, profile.traits.isConfined) : []),
  ];
  // Where the user has a proxy, the commands reach it through this one.
  const isAgentsAlone = !servesCommands && userProxies(host).length === 0;
  const hasPlainHost = inspected.some(({ isSecure }) => !isSecure);
  const env = isAgentsAlone ? forAll.filter(({ name }) => isForAgent(name, ownVariables, hasPlainHost)) : forAll;
  const added = env.map(({ name }) => name).filter((name) => earlier.env.value(name) === undefined);
  return {
    plan: { bindings, inspection, maskedMark, opened, allowlist, trust, client, java },
    ratings,
    env,
    agent: { agentOnlyVariables: isAgentsAlone ? added : [], maskedMark: inspection && maskedMark },
    files: trust ? trustFiles : [],
    access: allowlist && { ports: [port, ...allowlist.ports].filter(Boolean), publishedPorts: profile.network.publish },
    refusals: [
      ...(allowlist ? allowlistRefusals(facts, allowlist.ports) : []),
      ...bindingRefusals(bindings),
      ...userProxyRefusals(host),
    ],
    ...describeNetwork(bindings, allowlist, profile.network, inspection),
  };
}
