import { spawn } from "node:child_process";
import fs from "node:fs";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { itWith, SANDBOX } from "../support/extras";
import { LOGIN_SHELL, startSshd } from "../support/sshd";
import { makeWorld } from "../support/world";

/** A user whose configuration names the private key, both for the remote and for signing. */
async function makeUser() {
  const world = makeWorld();
  const { root, home } = world;
  await startSshd(world);
  const key = world.write(".ssh/work", world.read(`${root}/user`), 0o600);
  world.write(".ssh/work.pub", world.read(`${root}/user.pub`));
  world.write(".ssh/known_hosts", world.read(`${root}/known_hosts`));
  const settings = world.read(`${root}/ssh_config`).replace("IdentityAgent none", "BatchMode yes");
  world.write(".ssh/config", settings.replace(`${root}/user`, key).replace(`${root}/known`, `${home}/.ssh/known`));
  // ssh finds its own configuration through the password file, which does not know this home.
  world.write(
    ".gitconfig",
    `[user]\nname = A\nemail = a@example.com\nsigningkey = ~/.ssh/work\n[gpg]\nformat = ssh\n[commit]\ngpgsign = true
    [core]\nsshCommand = ssh -F ${home}/.ssh/config\n`,
  );
  world.env.SSH_AUTH_SOCK = `${root}/agent`;
  const agent = spawn("ssh-agent", ["-D", "-a", world.env.SSH_AUTH_SOCK], { env: world.env, stdio: "ignore" });
  onTestFinished(() => void agent.kill());
  await vi.waitFor(() => fs.statSync(world.env.SSH_AUTH_SOCK), 10_000);
  const setUp = `ssh-add ${key}; git init -qb main; git init -q --bare ${root}/app; git remote add origin box:${root}/app`;
  expect(world.exec("sh", ["-ec", setUp]).status).toBe(0);
  return { world, key };
}

describe("the ssh grant", () => {
  for (const [flags, keyIs] of [
    ["-p isolated", "readable"],
    ["--guard", "hidden"],
    ["-p sandboxed", "hidden"],
    ["-p sandboxed --allow-host docs.example.com", "hidden"],
  ]) {
    itWith(
      "sshd",
      "ssh-agent",
      LOGIN_SHELL,
      SANDBOX,
    )(`signs and pushes with ${flags}`, async () => {
      const { world, key } = await makeUser();
      const script = `git commit -qm a --allow-empty && git push -q origin main && grep -qs PRIVATE ${key} && echo readable || echo hidden`;
      const launch = world.start(["run", ...flags.split(" "), "--grant", "ssh", "--", "sh", "-c", script]);
      const { stdout, stderr } = await launch.done;
      const pushed = world.exec("git", ["-C", `${world.root}/app`, "cat-file", "commit", "main"]);
      expect(pushed.stdout, stderr).toContain("SSH SIGNATURE");
      expect(stdout).toBe(`${keyIs}\n`);
      expect(stderr).not.toMatch(/not signed|withheld SSH/);
    });
  }

  it("launches nothing if the agent is gone, and explain says what it lends", () => {
    const world = makeWorld();
    const env = { SSH_AUTH_SOCK: `${world.tmp}/gone` };
    const { stdout, stderr } = world.envgate(["run", "--grant", "ssh", "--", "echo", "ran"], { env });
    expect(stdout).toBe("");
    expect(stderr).toContain("nothing answers at SSH_AUTH_SOCK");
    expect(world.envgate(["explain", "--grant", "ssh"], { env }).stdout).toContain("lends every key");
  });
});
