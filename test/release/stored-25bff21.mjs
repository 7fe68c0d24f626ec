// What the recording of the formats that 25bff21 added and their tests share.
export const STATE = ".local/state/envgate";

/** The user's files before setup. The last line has no line break, which setup must add and take back. */
export const BEFORE_SETUP = {
  ".bashrc": "# Mine\nalias ll='ls -l'",
  ".config/envgate/config.toml": '# Mine\n[profiles.default]\nmask = false # Not yet\npass = ["MY_TOKEN"]\n',
};

export const REMOTES = ["git@github.com:me/app.git", "https://github.com/me/fork.git"];

export const CONVERSATION = ".codex/sessions/2026/01/02/rollout-a-11111111-1111-1111-1111-111111111111.jsonl";

/** Runs a shell script as that agent, and gives its output. */
export function asAgent(workspace, agent, script, flags = ["--guard"]) {
  workspace.script(agent, 'for last; do :; done; exec sh -c "$last"');
  return workspace.output(["run", ...flags, "--", agent, script]);
}

/** Adds the remotes, and launches a command with the grant that uses them. The command contacts no host. */
export async function grantWithRemotes(workspace, addresses) {
  await workspace.exec("git", ["init", "--quiet"]);
  for (const address of addresses) {
    await workspace.exec("git", ["remote", "add", address.replace(/\W/g, ""), address]);
  }
  return workspace.envgate(["run", "--grant", "github", "--", "true"], { env: { GH_TOKEN: "made-up-value" } });
}

export const commitAll = (workspace) =>
  workspace.exec("sh", ["-c", "git init -q; git add .; git -c user.name=A -c user.email=a@b commit -qm one"]);
