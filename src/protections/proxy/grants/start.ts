// Finds what only a real launch may look for: tokens, the project's remotes and the ssh-agent.

import { basename, join } from "node:path";
import { type GitSetting, readGitConfig } from "../../../system/git";
import { randomHex } from "../../../system/random";
import type { LaunchContext } from "../../launch-context";
import { isAtHost, knownHosts } from "./github/hosts";
import { findAccounts } from "./github/tokens";
import { userVariable } from "./grant";
import type { GrantsPlan } from "./plan";
import { type Remote, trustedRemotes } from "./remotes";
import type { GrantName, GrantSettings } from "./settings";
import { SIGN_SOCKET } from "./sign/plan";
import { listenFor } from "./socket";
import type { Started } from "./started";
import { withRemoval } from "./stored";

/** The ssh grant needs a remote only to put its host on the allowlist. */
function grantUsing({ facts }: LaunchContext<GrantSettings>, remote: Remote): GrantName | undefined {
  const { grants, traits } = facts.profile;
  if (grants.includes("github") && knownHosts(facts).some((host) => isAtHost(remote, host))) return "github";
  return grants.includes("ssh") && traits.hasAllowlist && remote.isSsh ? "ssh" : undefined;
}

const inFiles = ({ filesFolder }: GrantsPlan, launch: LaunchContext<GrantSettings>, name: string): string =>
  join(launch.folder(), basename(filesFolder), name);

async function startSigner(plan: GrantsPlan, launch: LaunchContext<GrantSettings>, settings: readonly GitSetting[]) {
  const signer = new (await import("./sign/signer")).Signer(settings, launch);
  return listenFor("sign", inFiles(plan, launch, SIGN_SOCKET), launch, (client) => signer.accept(client));
}

async function startSsh(
  plan: GrantsPlan,
  launch: LaunchContext<GrantSettings>,
  remotes: readonly Remote[],
  earlier?: Started,
) {
  const { facts } = launch;
  const { isConfined, hasAllowlist } = facts.profile.traits;
  const { relayToAgent, requireAgent, sshHostsOf } = await import("./ssh/start");
  const socket = userVariable(facts, "SSH_AUTH_SOCK");
  if (socket === undefined || facts.host.platform === "win32") return {};
  await requireAgent(socket);
  if (!isConfined) return {};
  const agentRelay =
    earlier?.agentRelay ??
    (await listenFor("ssh", inFiles(plan, launch, "ssh"), launch, (client) => relayToAgent(client, socket)));
  return { agentRelay, sshHosts: hasAllowlist ? await sshHostsOf(facts, remotes) : [] };
}

export async function startGrants(
  plan: GrantsPlan,
  launch: LaunchContext<GrantSettings>,
  earlier?: Started,
): Promise<Started> {
  const { facts } = launch;
  const { host, profile } = facts;
  const { nonce = randomHex(20), agentRelay, signSocket } = earlier ?? {};
  const common = { nonce, agentRelay, signSocket, grants: profile.grants };
  const [hasGithub, hasSsh, hasSign] = (["github", "ssh", "sign"] as const).map((it) => profile.grants.includes(it));
  if (!hasGithub && !hasSsh && !hasSign) return common;
  const [remotes, gitSettings] = await Promise.all([
    hasGithub || hasSsh ? trustedRemotes(facts, (remote) => grantUsing(launch, remote)) : [],
    readGitConfig(host, host.cwd),
  ]);
  const failOf = (grant: GrantName) => (error: unknown) => Promise.reject(withRemoval(profile, grant, error));
  const accounts = hasGithub ? await findAccounts(facts, remotes).catch(failOf("github")) : undefined;
  return {
    ...common,
    remotes,
    gitSettings,
    accounts,
    signSocket: signSocket ?? (hasSign ? await startSigner(plan, launch, gitSettings ?? []) : undefined),
    ...(hasSsh ? await startSsh(plan, launch, remotes, earlier).catch(failOf("ssh")) : {}),
  };
}

/** The placeholders that commands already have stay valid. */
export async function restartGrants(
  plan: GrantsPlan,
  earlier: Started | undefined,
  launch: LaunchContext<GrantSettings>,
): Promise<Started> {
  const isSame = earlier && String(earlier.grants) === String(launch.facts.profile.grants);
  return isSame ? earlier : startGrants(plan, launch, earlier);
}
