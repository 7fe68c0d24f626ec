import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, vi } from "vitest";
import { itWith, LINUX, NODE_24, SANDBOX } from "../support/extras";
import { BIN, makeWorld } from "../support/world";

const SIGNALS = ["SIGTERM", "SIGKILL", "SIGINT", "SIGHUP", "SIGKILL"] as const;
/** Longer than any test, so that only a signal ends it. */
const SLEEP = ["/bin/sleep", "900"];
const PATIENCE_MS = 20_000;

/** A number from 0 to 1 that is the same at each run. */
const seeded = (seed) => createHash("sha256").update(seed).digest().readUInt32BE() / 2 ** 32;

/** The live processes of this world: its commands and sandboxes by their environment, its watchdogs by their file. */
function processesOf(world) {
  return fs.readdirSync("/proc").flatMap((pid) => {
    try {
      const [environment, args] = ["environ", "cmdline"].map((it) => fs.readFileSync(`/proc/${pid}/${it}`, "latin1"));
      return `${environment}${args}`.includes(world.root) ? [{ pid: Number(pid), args: args.split("\0") }] : [];
    } catch {
      return [];
    }
  });
}

function launcher(world, node, flags) {
  onTestFinished(() => {
    for (const { pid } of processesOf(world)) process.kill(pid, "SIGKILL");
  });
  return (command) => {
    // In a session of its own, where no terminal would deliver INT.
    const options = { cwd: world.project, env: world.env, stdio: "ignore", detached: true } as const;
    const child = spawn(node, [BIN, "run", "-q", ...flags, "--", ...command], options);
    onTestFinished(() => void child.kill("SIGKILL"));
    return { child, exit: once(child, "exit") };
  };
}

async function startUpMs(launch) {
  const times: number[] = [];
  for (let index = 0; index < 3; index++) {
    const start = performance.now();
    expect(await launch(["/bin/true"]).exit).toEqual([0, null]);
    times.push(performance.now() - start);
  }
  return times.sort((a, b) => a - b)[1];
}

const ROWS = [
  { title: "plain", launches: 60 },
  { title: "plain on Node 24", launches: 40, node: NODE_24 },
  { title: "sandboxed", launches: 100, flags: ["-p", "sandboxed"], needs: [SANDBOX] },
];

for (const { title, launches, node = process.execPath, flags = [], needs = [] } of ROWS) {
  const it = itWith(LINUX, node, ...needs);
  it(`${launches} launches signalled during start-up all end and leave no process, ${title}`, {
    timeout: 300_000,
  }, async () => {
    const world = makeWorld();
    // Each is a mount, which gives bubblewrap's own start-up a fair share of the moments.
    for (let index = 0; index < 30; index++) world.write(`project/part-${index}/.env`, "A=1");
    const launch = launcher(world, node, flags);

    const first = launch(SLEEP);
    await vi.waitFor(() => expect(processesOf(world).map(({ args }) => args[0])).toContain(SLEEP[0]), PATIENCE_MS);
    first.child.kill("SIGTERM");
    await first.exit;

    const usual = await startUpMs(launch);
    for (let index = 0; index < launches; index++) {
      const signal = SIGNALS[index % SIGNALS.length];
      // The square root favours the late moments, when processes are started.
      const moment = Math.sqrt(seeded(`${title} ${index}`)) * usual;
      const { child, exit } = launch(SLEEP);
      await sleep(moment);
      child.kill(signal);
      const outcome = await Promise.race([exit, sleep(PATIENCE_MS, "still running", { ref: false })]);
      // The sandbox reports its command's signal as an exit code.
      const endings = [
        [null, signal],
        [128 + os.constants.signals[signal], null],
      ];
      expect(endings, `${signal} after ${moment} ms gave ${outcome}`).toContainEqual(outcome);
    }
    await vi.waitFor(() => expect(processesOf(world)).toEqual([]), PATIENCE_MS);
  });
}

for (const signal of ["SIGTERM", "SIGKILL"] as const) {
  itWith(LINUX, SANDBOX)(`${signal} while bubblewrap makes its mounts leaves no process`, async () => {
    const world = makeWorld();
    for (let index = 0; index < 200; index++) world.write(`project/part-${index}/.env`, "A=1");
    const { child, exit } = launcher(world, process.execPath, ["-p", "sandboxed"])(SLEEP);
    const bubblewraps = () => processesOf(world).filter(({ args }) => args[0].endsWith("/bwrap"));
    await vi.waitFor(() => expect(bubblewraps().length).toBeGreaterThan(1), { timeout: PATIENCE_MS, interval: 1 });
    child.kill(signal);
    await exit;
    await vi.waitFor(() => expect(processesOf(world)).toEqual([]), PATIENCE_MS);
  });
}

itWith(
  LINUX,
  SANDBOX,
  "/bin/bash",
)("the watchdog reads no ~/.bashrc where /bin/sh is bash", () => {
  const world = makeWorld();
  world.write(".bashrc", `echo >${world.home}/was-read`);
  // The watchdog has no HOME, so bash looks the home up.
  const passwd = world.write("passwd", `user:x:${process.getuid?.()}:0::${world.home}:/bin/sh\n`);
  const binds = [
    ...["--dev-bind", "/", "/"],
    ...["--ro-bind", "/bin/bash", fs.realpathSync("/bin/sh")],
    ...["--ro-bind", passwd, "/etc/passwd"],
  ];
  const launch = [process.execPath, BIN, "run", "-p", "isolated", "--", "sh", "-c", "sleep 1; echo $BASH_VERSION"];
  expect(world.exec("bwrap", ["--unshare-user", ...binds, ...launch]).stdout).toMatch(/^\d/);
  expect(fs.existsSync(`${world.home}/was-read`)).toBe(false);
});
