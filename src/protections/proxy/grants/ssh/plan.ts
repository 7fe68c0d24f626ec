// The ssh grant: the ssh-agent's socket, the public keys and the known hosts.
import { UserError } from "../../../../base/errors";
import { expandPath, pathsOf } from "../../../../base/host";
import { shellWord } from "../../../../base/quote";
import { hasOwnHome } from "../../../../policy/profile";
import type { GitEntry, GitSetting } from "../../../../system/git";
import type { LaunchFacts } from "../../../facts";
import { type GrantInput, type GrantPlan, grantEdit, lastOf, userVariable } from "../grant";
import type { Started } from "../started";
import { CONNECT_SCRIPT } from "./connect";

const PUBLIC_FILE = /^(config(\.d)?|conf\.d|known_hosts2?|allowed_signers)$|\.pub$/;
const PUBLIC_KEY = /^(ssh|ecdsa|sk)-\S+ AAAA[\w+/=]+/;

const SIGNING_KEYS = ["gpg.format", "commit.gpgsign", "tag.gpgsign", "user.signingkey", "gpg.ssh.defaultkeycommand"];

export const noAgent = (cause: string): UserError =>
  new UserError(`the ssh grant found no ssh-agent: ${cause}.`, 'Start one with eval "$(ssh-agent)", then run ssh-add.');

/** The guard shows these already. */
function publicFiles({ host, profile, list }: LaunchFacts): string[] {
  if (!profile.traits.isConfined || !hasOwnHome(profile)) return [];
  const { join } = pathsOf(host);
  const folder = join(host.home, ".ssh");
  return (list(folder) ?? []).filter((name) => PUBLIC_FILE.test(name)).map((name) => join(folder, name));
}

/** `user.signingkey` may name the private key. Given the public key itself, git asks the agent. */
function publicSigningKey({ host, root, read }: LaunchFacts, setting: string): string | undefined {
  const path = expandPath(host, setting.replace(/(\.pub)?$/, ".pub"), root);
  return PUBLIC_KEY.exec(read(path) ?? "")?.[0];
}

function signingSettings(facts: LaunchFacts, settings: readonly GitSetting[]): GitEntry[] {
  const { host, profile, root } = facts;
  const { isConfined } = profile.traits;
  if (lastOf(settings, "gpg.format")?.value !== "ssh" || !(isConfined || hasOwnHome(profile))) return [];
  const key = publicSigningKey(facts, lastOf(settings, "user.signingkey")?.value ?? "");
  const signers = lastOf(settings, "gpg.ssh.allowedsignersfile");
  return [
    ...(hasOwnHome(profile) ? SIGNING_KEYS.flatMap((name) => lastOf(settings, name) ?? []) : []),
    ...(signers ? [{ key: signers.key, value: expandPath(host, signers.value, root) }] : []),
    ...(key ? [{ key: "user.signingkey", value: `key::${key}` }] : []),
    // A password manager's own signer cannot reach its application from inside.
    ...(isConfined ? [{ key: "gpg.ssh.program", value: "ssh-keygen" }] : []),
  ];
}

/** Sockets that ssh's configuration names are hidden inside. */
function sshOptions({ profile, self }: LaunchFacts, script: string): string {
  if (!profile.traits.isConfined) return "";
  const connect = [self.node, script].map((word) => shellWord(word).replaceAll("%", "%%")).join(" ");
  const proxy = profile.traits.hasAllowlist ? [`ProxyCommand=${connect} %h %p`] : [];
  return ["IdentityAgent=SSH_AUTH_SOCK", "ControlPath=none", ...proxy].map((it) => ` -o ${shellWord(it)}`).join("");
}

export function planSsh(input: GrantInput, started: Started | undefined): GrantPlan {
  const { facts, earlier } = input;
  const { host, profile } = facts;
  const { gitSettings = [], sshHosts = [], agentRelay } = started ?? {};
  const socket = userVariable(facts, "SSH_AUTH_SOCK");
  const script = pathsOf(host).join(earlier.launchFilesDir, "ssh-connect.cjs");
  const options = sshOptions(facts, script);
  const inVariable = earlier.env.value("GIT_SSH_COMMAND");
  const command = (lastOf(gitSettings, "core.sshcommand")?.value ?? "ssh") + options;
  const keys = profile.traits.isConfined ? "and no private key" : "and private key files stay readable";
  return {
    name: "ssh",
    summary: `lends every key that your ssh-agent has loaded, for any host, ${keys}`,
    briefLine: "git can use ssh remotes and sign with ssh keys, through the user's ssh-agent.",
    access: { read: publicFiles(facts), hosts: sshHosts },
    env: [
      grantEdit(input, "ssh", "SSH_AUTH_SOCK", agentRelay ?? socket),
      ...(inVariable && options ? [grantEdit(input, "ssh", "GIT_SSH_COMMAND", inVariable + options)] : []),
    ],
    files: profile.traits.hasAllowlist ? [{ path: script, content: () => CONNECT_SCRIPT }] : [],
    gitSettings: [
      ...(command === "ssh" ? [] : [{ key: "core.sshCommand", value: command }]),
      ...signingSettings(facts, gitSettings),
    ],
    // Windows has its agent at a fixed place.
    refusals: socket || host.platform === "win32" ? [] : [noAgent("SSH_AUTH_SOCK is not set")],
  };
}
