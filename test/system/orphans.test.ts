import { spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import pty from "@lydell/node-pty";
import { expect, onTestFinished } from "vitest";
import { HELPER_ID, killOrphans, newHelperId } from "../../src/system/orphans";
import { itWith, LINUX, ROOT_USER } from "../support/extras";
import { BIN, isAlive, makeWorld } from "../support/world";

async function startTagged(tag) {
  const child = spawn("/bin/sleep", ["20"], { env: { [HELPER_ID]: tag } });
  onTestFinished(() => void child.kill());
  await once(child, "spawn");
  return child;
}

itWith(LINUX)("does not look at a process that is older than the tag", async () => {
  const fromTheFuture = `9${newHelperId()}`;
  const { pid } = await startTagged(fromTheFuture);
  killOrphans(fromTheFuture);
  await sleep(200);
  expect(isAlive(pid)).toBe(true);
});

itWith(LINUX)("spares a process in another terminal", async () => {
  const tag = newHelperId();
  const shell = pty.spawn("/bin/sh", [], { env: { [HELPER_ID]: tag } });
  onTestFinished(() => shell.kill());
  await new Promise((resolve) => shell.onData(resolve));
  const daemon = await startTagged(tag);
  killOrphans(tag);
  await once(daemon, "exit");
  await sleep(200);
  expect(isAlive(shell.pid)).toBe(true);
});

itWith(
  LINUX,
  ROOT_USER,
  "unshare",
  "setsid",
)("kills nothing by the ids of another namespace's /proc", () => {
  const world = makeWorld();
  // The inner ids lag behind the outer ones, so the stray's outer id is that of a bystander which starts after it.
  world.script("ask", "setsid sleep 20 >/dev/null & echo >~/asked; sleep 1; exit 1");
  world.config('[profiles.default.secrets]\nA.command = ["ask"]');
  const script = `"$@" & envgate=$!
    until [ -s ~/asked ]; do :; done
    for n in 1 2 3 4 5 6 7 8; do sleep 3 & others="$others $!"; done
    wait $envgate
    for pid in $others; do wait $pid; printf '%s' $?; done`;
  const inner = ["unshare", "--pid", "--fork", "sh", "-c", script, "sh", process.execPath, BIN, "run", "true"];
  const outer = ["sh", "-c", 'for n in 1 2 3 4; do /bin/true; done; "$@"', "sh"];
  expect(world.exec("unshare", ["--pid", "--fork", "--mount-proc", ...outer, ...inner]).stdout).toBe("00000000");
});
