import { join } from "node:path";
import { getVariable } from "../../base/host";
import { listOf } from "../../base/text";
import { findUrlSecrets } from "../../policy/detect/embedded";
import { hasOwnHome } from "../../policy/profile";
import type { HomeSettings } from "../../protections/home/settings";
import { isAtHost, knownHosts, readGhFile, tokenVariables } from "../../protections/proxy/grants/github/hosts";
import { parseRemote, type Remote } from "../../protections/proxy/grants/remotes";
import { passed, type RunChanges, warned, withRun } from "../../report/check";
import { askGit, readGitConfig } from "../../system/git";
import type { PlannedLaunch } from "../context";
import { adviceOnPlan, hasGrant, isFoundInHome, isLost, isReadable, isUsableKey, reachesSshAgent } from "./shared";

/** One way in which git signs in outside the launch. */
interface Way {
  /** Why it fails inside, if it does. */
  readonly obstacle: string | undefined;
  /** The withheld variables that would mend it. */
  readonly variables?: readonly string[];
}

/** The address that `git push` would use. */
async function pushAddress({ facts: { host } }: PlannedLaunch): Promise<string | undefined> {
  const ask = async (...args: string[]): Promise<string> => (await askGit(host, host.cwd, args))?.trim() ?? "";
  const names = (await ask("remote")).split("\n").filter(Boolean);
  if (names.length === 0) return undefined;
  const branch = await ask("symbolic-ref", "--quiet", "HEAD");
  const chosen = branch && (await ask("for-each-ref", "--format=%(push:remotename)", branch));
  const name = [chosen, "origin"].find((it) => names.includes(it)) ?? names[0] ?? "";
  return ask("remote", "get-url", "--push", "--", name);
}

/** Stands for the user's projects, if they have signed in to GitHub. */
function usualAddress({ facts }: PlannedLaunch): string | undefined {
  const host = knownHosts(facts).find((it) => hasGithubToken(facts, it));
  return host && `https://${host}/owner/name`;
}

const hasGithubToken = (facts: PlannedLaunch["facts"], github: string): boolean =>
  github in readGhFile(facts, "hosts.yml") || tokenVariables(github).some((name) => getVariable(facts.host, name));

function sshWay(launch: PlannedLaunch): Way {
  const { host, profile, list, read } = launch.facts;
  const folder = join(host.home, ".ssh");
  const hasKey = (list(folder) ?? []).some((name) => isUsableKey(launch, join(folder, name)));
  if (hasKey || reachesSshAgent(launch)) return { obstacle: undefined };
  if (profile.traits.isConfined) return { obstacle: "your ssh keys and your ssh-agent are hidden" };
  const findsAgent = /^\s*(IdentityAgent|UseKeychain)\b/im.test(read(join(folder, "config")) ?? "");
  return { obstacle: isLost(launch, "SSH_AUTH_SOCK") && !findsAgent ? "SSH_AUTH_SOCK is withheld" : undefined };
}

const withheldWay = (variables: readonly string[]): Way => ({
  obstacle: `it needs ${listOf(variables)}, which is withheld`,
  variables,
});

function helperWay(launch: PlannedLaunch, helper: string, { hostname }: Remote): Way {
  const { facts, plan } = launch;
  const { host, profile } = facts;
  const isGh = /\bgh(\.exe)?['"]? auth git-credential/.test(helper);
  const references = [...helper.matchAll(/\$\{?([A-Za-z_]\w*)/g)].map(([, name = ""]) => name);
  const variables = (isGh ? tokenVariables(hostname) : references).filter((name) => getVariable(host, name));
  const lost = variables.filter((name) => isLost(launch, name));
  if (hasOwnHome(profile)) {
    const allowed = (profile as Partial<HomeSettings>).git_helpers ?? [];
    const isCarried = allowed.some((name) => helper === name || helper.endsWith(`git-credential-${name}`));
    // `store` looks for its file in the separate home.
    const works = isCarried && helper !== "store" && !profile.traits.isConfined;
    return { obstacle: works ? undefined : "your credential helper does not work in a separate home" };
  }
  if (isGh ? tokenVariables(hostname).some((name) => plan.env[name]) : variables.length > 0 && lost.length === 0)
    return { obstacle: undefined };
  const hasLogin = isGh && !profile.traits.isConfined && hostname in readGhFile(facts, "hosts.yml");
  if (lost.length > 0 && !hasLogin) return withheldWay(lost);
  const isShown = helper === "store" && isReadable(launch, join(host.home, ".git-credentials"));
  return { obstacle: profile.traits.isConfined && !isShown ? "your credential helper's store is hidden" : undefined };
}

async function httpsWays(launch: PlannedLaunch, address: string, remote: Remote): Promise<Way[]> {
  const { host, read } = launch.facts;
  // Only the host and path go into git's arguments: the address may hold a token.
  const { origin, pathname } = new URL(address);
  const ask = async (key: string): Promise<string | undefined> =>
    (await askGit(host, host.cwd, ["config", "--get-urlmatch", key, origin + pathname]))?.trim();
  const [helper, header] = [await ask("credential.helper"), await ask("http.extraheader")];
  const settings = (await readGitConfig(host, host.cwd)) ?? [];
  const secrets = [...findUrlSecrets(address), ...(header && /^authorization:/i.test(header) ? [header] : [])];
  const tokenSettings = settings.filter(({ key, value }) => secrets.some((it) => `${key} ${value}`.includes(it)));
  const netrc = join(host.home, ".netrc");
  const inFile = (isThere: boolean): Way => ({ obstacle: isThere ? undefined : "the file with its token is hidden" });
  return [
    ...(helper ? [helperWay(launch, helper, remote)] : []),
    ...tokenSettings.map(({ scope, file }) => inFile((scope === "global" ? isFoundInHome : isReadable)(launch, file))),
    ...(read(netrc)?.split(/\s+/).includes(remote.hostname) ? [inFile(isFoundInHome(launch, netrc))] : []),
    ...(isLost(launch, "GIT_ASKPASS") ? [{ obstacle: "GIT_ASKPASS is withheld" }] : []),
    ...(launch.plan.env.GIT_ASKPASS ? [{ obstacle: undefined }] : []),
  ];
}

function remedyFor({ facts }: PlannedLaunch, remote: Remote, way: Way, github?: string): [string, RunChanges] {
  if (github && hasGithubToken(facts, github))
    return ["To push without handing over the token:", { grant: ["github"] }];
  if (remote.isSsh) return ["To lend it your ssh-agent:", { grant: ["ssh"] }];
  if (github) return ["Run gh auth login once, and then:", { grant: ["github"] }];
  if (way.variables) return ["To hand over the token:", { pass: way.variables }];
  return ["Push from your own terminal, or change the remote to ssh and use:", { grant: ["ssh"] }];
}

export const gitRemote = adviceOnPlan("work.git-remote", async (launch, { options }) => {
  const ownAddress = launch.facts.repository && (await pushAddress(launch));
  const address = ownAddress || (options.isForEveryProject && usualAddress(launch));
  const remote = address ? parseRemote(address) : undefined;
  if (!address || !remote) return undefined;
  const github = knownHosts(launch.facts).find((host) => isAtHost(remote, host));
  if (github && hasGrant(launch, "github")) return passed(`git signs in to ${remote.hostname} through the grant`);

  const ways = remote.isSsh ? [sshWay(launch)] : await httpsWays(launch, address, remote);
  const [first] = ways;
  // It has no sign-in outside either.
  if (!first) return undefined;
  if (ways.some(({ obstacle }) => !obstacle)) return passed(`git keeps its way to sign in to ${remote.hostname}`);
  const [remedy, changes] = remedyFor(launch, remote, first, github);
  return withRun(warned(`git cannot sign in to ${remote.hostname}: ${first.obstacle}`, remedy), changes);
});
