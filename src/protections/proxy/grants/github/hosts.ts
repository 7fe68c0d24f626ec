// The GitHub hosts that the user has named. A project's remote can choose among them, and never adds one.
import { asTable, type Table } from "../../../../base/data";
import { orUndefined } from "../../../../base/errors";
import { expandPath, pathsOf } from "../../../../base/host";
import { yaml } from "../../../../base/lazy-libraries";
import type { LaunchFacts } from "../../../facts";
import { userVariable } from "../grant";
import type { Remote } from "../remotes";

export const GITHUB = "github.com";

export const isHostName = (text: string): boolean => /^[a-z\d][a-z\d.-]*(:\d{1,5})?$/.test(text);

/** GitHub runs these itself, with the API on a host of its own. */
export const isCloud = (host: string): boolean => host === GITHUB || host.endsWith(".ghe.com");

/** In gh's order. */
export const tokenVariables = (host: string): string[] =>
  isCloud(host) ? ["GH_TOKEN", "GITHUB_TOKEN"] : ["GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"];

function ghFolder(facts: LaunchFacts): string {
  const { host } = facts;
  const under = (variable: string, name: string): string | undefined => {
    const folder = userVariable(facts, variable);
    return folder && pathsOf(host).join(folder, name);
  };
  const onWindows = host.platform === "win32" ? under("APPDATA", "GitHub CLI") : undefined;
  const folder = under("GH_CONFIG_DIR", "") ?? under("XDG_CONFIG_HOME", "gh") ?? onWindows ?? "~/.config/gh";
  return expandPath(host, folder, host.cwd);
}

/** Empty if the file is missing or not valid, or if the agent could have written it. */
export function readGhFile(facts: LaunchFacts, name: string): Table {
  const path = pathsOf(facts.host).join(ghFolder(facts), name);
  const text = facts.confinement?.canChange(path) ? undefined : facts.read(path);
  return asTable(text && orUndefined(() => yaml().parse(text, { logLevel: "error" })));
}

/** The spelling that a URL's host has. */
const normalHost = (host: string): string => host.toLowerCase().replace(/\.?(:443)?$/, "");

export function namedHost(facts: LaunchFacts): string | undefined {
  const host = userVariable(facts, "GH_HOST");
  return host && normalHost(host);
}

/** gh's default comes first. */
export function knownHosts(facts: LaunchFacts): string[] {
  const signedIn = Object.keys(readGhFile(facts, "hosts.yml")).map(normalHost);
  const usual = namedHost(facts) ?? (signedIn.length === 1 ? signedIn[0] : undefined) ?? GITHUB;
  return [...new Set([usual, GITHUB, ...signedIn])].filter(isHostName);
}

export function isAtHost({ isSsh, hostname, port }: Remote, host: string): boolean {
  if (!isSsh) return host === (port ? `${hostname}:${port}` : hostname);
  return hostname === host.replace(/:\d+$/, "") || (host === GITHUB && hostname === "ssh.github.com");
}
