import { spawn } from "node:child_process";
import fs from "node:fs";
import net from "node:net";
import os from "node:os";
import path from "node:path";
import { expect, onTestFinished, vi } from "vitest";
import { findExtra } from "./extras";

/** sshd runs each command through the account's shell. */
export const LOGIN_SHELL = ["an account with a login shell", !/(nologin|false)$/.test(loginShell())];

function loginShell() {
  try {
    return os.userInfo().shell ?? "";
  } catch {
    return "nologin";
  }
}

export async function freePort() {
  const server = net.createServer();
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** Starts a real sshd on loopback with keys, settings and a home of its own, and returns the prefix that reaches it. */
export async function startSshd(world, { server = "", client = "", remoteEnv = "" } = {}) {
  const file = (name) => path.join(world.root, name);
  for (const key of ["host", "user"]) world.exec("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", file(key)]);
  const port = await freePort();
  world.write(file("known_hosts"), `[127.0.0.1]:${port} ${world.read(file("host.pub"))}`);
  // The first value of a setting wins, so the test's own come first.
  const serverSettings = `${server}
    ListenAddress 127.0.0.1:${port}
    HostKey ${file("host")}
    AuthorizedKeysFile ${file("user.pub")}
    PidFile none
    StrictModes no
    UsePAM no
    PermitUserRC no
    PasswordAuthentication no
    KbdInteractiveAuthentication no
    AcceptEnv *
    SetEnv HOME=${world.tmp} ${remoteEnv}\n`;
  const clientSettings = `${client}
    HostName 127.0.0.1
    Port ${port}
    User ${os.userInfo().username}
    IdentityFile ${file("user")}
    IdentitiesOnly yes
    IdentityAgent none
    UserKnownHostsFile ${file("known_hosts")}
    GlobalKnownHostsFile /dev/null\n`;
  // As root, sshd needs this empty folder, which only its service would make.
  if (process.getuid() === 0) fs.mkdirSync("/run/sshd", { recursive: true, mode: 0o755 });
  const sshd = spawn(findExtra("sshd"), ["-D", "-e", "-f", world.write(file("sshd_config"), serverSettings)], {
    env: {},
  });
  onTestFinished(() => void sshd.kill());
  let log = "";
  sshd.stderr.on("data", (chunk) => (log += chunk));
  await vi.waitFor(() => expect(log).toContain("Server listening"), 20_000);
  return `ssh -F '${world.write(file("ssh_config"), clientSettings)}' box`;
}
