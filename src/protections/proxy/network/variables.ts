// The variables that send each client through the proxy, and make it trust the launch's authority.

import { AGENT_CERTIFICATE_VARIABLES } from "../../../agents";
import { shellWord } from "../../../base/quote";
import { redact } from "../../../policy/detect/redact";
import type { EnvEdit, EnvView } from "../../../policy/env-builder";
import type { LaunchFacts } from "../../facts";
import { matchesNoProxy } from "../user-proxy";
import type { HostPattern } from "./host-pattern";

/** Each names one file that replaces the client's own roots. */
export const BUNDLE_VARIABLES = [
  ...["SSL_CERT_FILE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO", "REQUESTS_CA_BUNDLE", "PIP_CERT", "CARGO_HTTP_CAINFO"],
  "npm_config_cafile",
];

/** These would beat the variables above, so they are changed too if they are set. */
export const RIVAL_BUNDLE_VARIABLES = ["NPM_CONFIG_CAFILE", "NIX_SSL_CERT_FILE", ...AGENT_CERTIFICATE_VARIABLES];

const PROXY_VARIABLES = ["HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy", "YARN_HTTPS_PROXY"];
const RIVAL_PROXY_VARIABLES = ["ALL_PROXY", "all_proxy", "npm_config_proxy", "npm_config_https_proxy"];
const LOOPBACK = ["localhost", "127.0.0.1", "::1", "0.0.0.0"];

const thoseSet = (env: EnvView, names: readonly string[]): string[] => names.filter((name) => env.value(name));

/** Clients differ on an entry's port and on its subdomains, so this errs towards yes. */
function couldExempt(entry: string, { name, isWildcard }: HostPattern): boolean {
  const domain = entry.toLowerCase().replace(/(?<!:):\d+$/, "");
  return matchesNoProxy(domain, new URL(`https://${name}`)) || (isWildcard && domain.endsWith(`.${name}`));
}

/** Under the allowlist nothing else can be reached directly. The proxy then honours the user's entries itself. */
function directHosts(env: EnvView, bound: readonly HostPattern[], hasAllowlist: boolean): string {
  const usersOwn = hasAllowlist ? [] : (env.value("no_proxy") ?? env.value("NO_PROXY") ?? "").split(/[\s,]+/);
  const entries = [...new Set([...LOOPBACK, ...usersOwn])].filter(Boolean);
  return entries.filter((entry) => !bound.some((host) => couldExempt(entry, host))).join(",");
}

/** git would have the user's helper store each launch's password. With no host, the setting matches any port. */
function gitParameters(env: EnvView, url: string): string {
  const noHelper = shellWord(`credential.http://${new URL(url).username}@.helper=`);
  return [env.value("GIT_CONFIG_PARAMETERS"), noHelper].filter(Boolean).join(" ");
}

export function proxyVariables(
  env: EnvView,
  url: string,
  bound: readonly HostPattern[],
  hasAllowlist: boolean,
): EnvEdit[] {
  const edit = (name: string, value: string, reason: string): EnvEdit => ({ name, value, rule: "network", reason });
  const direct = directHosts(env, bound, hasAllowlist);
  const names = [...PROXY_VARIABLES, ...thoseSet(env, RIVAL_PROXY_VARIABLES)];
  return [
    ...names.map((name) => edit(name, url, "envgate's proxy")),
    ...["NO_PROXY", "no_proxy"].map((name) => edit(name, direct, "loopback is reached without the proxy")),
    edit("CARGO_NET_GIT_FETCH_WITH_CLI", "true", "cargo's own git cannot sign in behind the proxy"),
    edit("NODE_USE_ENV_PROXY", "1", "Node's fetch uses the proxy"),
    edit("GIT_CONFIG_PARAMETERS", gitParameters(env, url), "git does not store the proxy's password"),
  ];
}

export function trustVariables(
  env: EnvView,
  files: Record<"bundle" | "extra" | "wgetrc", string>,
  agentsOwn: readonly string[],
): EnvEdit[] {
  const reason = "your authorities, and this launch's";
  const edit = (name: string, value: string): EnvEdit => ({ name, value, rule: "network", reason });
  const names = [...new Set([...BUNDLE_VARIABLES, ...thoseSet(env, RIVAL_BUNDLE_VARIABLES), ...agentsOwn])];
  return [
    ...names.map((name) => edit(name, files.bundle)),
    edit("NODE_EXTRA_CA_CERTS", files.extra),
    edit("SYSTEM_WGETRC", files.wgetrc),
  ];
}

/** wget reads no variable for its authorities. The user's own file is still read, after this one. */
export function wgetSettings({ read }: LaunchFacts, bundle: string): string {
  return `${redact(read("/etc/wgetrc") ?? "")}\nca_certificate = ${bundle}\n`;
}

/** Whether a variable is needed when the proxy serves the agent alone. git's is, for a command that keeps the others. */
export function isForAgent(name: string, certificateVariables: readonly string[], hasPlainHost: boolean): boolean {
  if (/^http_proxy$/i.test(name)) return hasPlainHost;
  return (
    /^(https_proxy|no_proxy|NODE_EXTRA_CA_CERTS|GIT_CONFIG_PARAMETERS)$/i.test(name) ||
    certificateVariables.includes(name)
  );
}
