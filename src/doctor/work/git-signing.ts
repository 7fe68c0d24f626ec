import { expandPath, isOn } from "../../base/host";
import { hasOwnHome } from "../../policy/profile";
import { passed, type Verdict, warned, withRun } from "../../report/check";
import { type GitSetting, readGitConfig } from "../../system/git";
import type { PlannedLaunch } from "../context";
import { adviceOnPlan, hasGrant, isLost, isUsableKey, reachesSshAgent } from "./shared";

type Lookup = (key: string) => GitSetting | undefined;

const cannotSign = (cause: string, remedy: string): Verdict => warned(`git cannot sign commits: ${cause}`, remedy);

const needsGrant = (cause: string): Verdict =>
  withRun(cannotSign(cause, "To sign with your own signer:"), { grant: ["sign"] });

function sshObstacle(launch: PlannedLaunch, setting: Lookup): string | undefined {
  const { host, profile, root } = launch.facts;
  if (hasGrant(launch, "ssh")) return undefined;
  if (hasOwnHome(profile) && setting("user.signingkey")?.scope !== "local") return "a separate home has no signing key";
  if (reachesSshAgent(launch)) return undefined;
  if (profile.traits.isConfined) return "your ssh key and your ssh-agent are hidden";
  // A password manager's own signer needs no ssh-agent.
  if (setting("gpg.ssh.program") || !isLost(launch, "SSH_AUTH_SOCK")) return undefined;
  const key = expandPath(host, (setting("user.signingkey")?.value ?? "").replace(/\.pub$/, ""), root);
  return isUsableKey(launch, key) ? undefined : "the key needs your ssh-agent, and SSH_AUTH_SOCK is withheld";
}

function gpgWarning(launch: PlannedLaunch): Verdict | undefined {
  const { profile } = launch.facts;
  if (profile.traits.isConfined || (hasOwnHome(profile) && !launch.plan.env.GNUPGHOME))
    return needsGrant("your gpg key is out of reach");
  if (!isLost(launch, "GNUPGHOME")) return undefined;
  return withRun(cannotSign("GNUPGHOME is withheld", "To pass it:"), { pass: ["GNUPGHOME"] });
}

export const gitSigning = adviceOnPlan("work.git-signing", async (launch, { options }) => {
  const { host, repository } = launch.facts;
  if (repository === undefined && !options.isForEveryProject) return undefined;
  const settings = (await readGitConfig(host, host.cwd)) ?? [];
  const setting: Lookup = (key) => settings.findLast((it) => it.key === key);
  if (!["commit.gpgsign", "tag.gpgsign"].some((key) => isOn(setting(key)?.value))) return undefined;

  const canSign = passed("git keeps its way to your signing key");
  if (hasGrant(launch, "sign")) return canSign;
  if (setting("gpg.format")?.value !== "ssh") return gpgWarning(launch) ?? canSign;
  const obstacle = sshObstacle(launch, setting);
  return obstacle ? needsGrant(obstacle) : canSign;
});
