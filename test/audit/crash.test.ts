import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, it, onTestFinished } from "vitest";
import { verifyLog } from "../../src/protections/audit/verify";
import { itWith, LINUX } from "../support/extras";
import { DAY, makeLog } from "./support";

function start(...args) {
  const child = spawn(process.execPath, args, { env: {}, stdio: ["ignore", "pipe", "inherit"] });
  onTestFinished(() => void child.kill("SIGKILL"));
  return child;
}

async function holdLock(log) {
  const holder = start(
    log.program('lock(folder + "/lock", "the log"); console.log("held"); setInterval(() => {}, 1000);'),
  );
  await once(holder.stdout, "data");
  return holder;
}

const ageLock = (log, seconds) => fs.lutimesSync(`${log.folder}/lock`, 0, Date.now() / 1000 - seconds);

it("loses no acknowledged record when 200 writers are killed at random", { timeout: 180_000 }, async () => {
  const log = makeLog();
  const writer = log.program(`for (let index = 0; ; index++) {
    const launch = process.argv[2] + "." + index;
    appendEvent(folder, { launch, event: "exit" }, false, { rotateBytes: 200_000, keepMs: ${DAY} });
    fs.writeSync(1, launch + "\\n");
  }`);
  let acknowledged = "";
  let started = 0;
  async function killWriters() {
    while (started < 200) {
      const child = start(writer, String(started++));
      const closed = once(child, "close");
      child.stdout.on("data", (chunk) => (acknowledged += chunk));
      await Promise.race([once(child.stdout, "data"), closed]);
      await sleep(Math.random() * 10);
      child.kill("SIGKILL");
      expect(await closed).toEqual([null, "SIGKILL"]);
      if (started % 25 === 0) expect(verifyLog(log.folder).broken).toBeUndefined();
    }
  }
  await Promise.all(Array.from({ length: 6 }, killWriters));
  log.append();
  const records = log.records();
  const written = new Set(records.map(({ launch }) => launch));
  expect(
    acknowledged
      .trim()
      .split("\n")
      .filter((launch) => !written.has(launch)),
  ).toEqual([]);
  expect(verifyLog(log.folder)).toMatchObject({ records: records.length, broken: undefined });
  expect(records.some(({ event }) => event === "repair")).toBe(true);
});

it("survives a kill at each write of a start, a repair, a rotation, a pruning and an eviction", () => {
  const log = makeLog(0, { rotateBytes: 1, keepMs: 0 });
  const writer = log.program(`let left = Number(process.argv[2]);
    for (const name of ["writeSync", "writeFileSync", "renameSync", "unlinkSync", "symlinkSync", "ftruncateSync"]) {
      const real = fs[name];
      fs[name] = (...args) => {
        if (left-- > 0) return real(...args);
        if (name === "writeSync" && Buffer.isBuffer(args[1])) real(...args.with(3, 40));
        process.kill(process.pid, "SIGKILL");
      };
    }
    const append = () => appendEvent(folder, { launch: "x", event: "exit" }, false, { rotateBytes: 1, keepMs: 0 });
    append();
    fs.appendFileSync(folder + "/audit.jsonl", "torn".repeat(200));
    append();
    append();`);
  let step = 0;
  for (; log.world.exec(process.execPath, [writer, String(step)]).signal === "SIGKILL"; step++) {
    expect(verifyLog(log.folder).broken, `step ${step}`).toBeUndefined();
    // The writer that comes to mend it dies too.
    log.world.exec(process.execPath, [writer, String(2 + (step % 7))]);
    log.append();
    expect(verifyLog(log.folder), `step ${step}`).toMatchObject({ broken: undefined, tornBytes: 0 });
    fs.rmSync(`${log.world.home}/.local`, { recursive: true });
  }
  expect(step).toBeGreaterThan(25);
  expect(log.records().map(({ event }) => event)).toContain("prune");
});

it("lets one of many waiters take over from a killed holder", async () => {
  const log = makeLog(1);
  const writer = log.program('console.log("ready"); appendEvent(folder, { launch: "x", event: "exit" }, false);');
  const holder = await holdLock(log);
  ageLock(log, -60);
  const waiters = Array.from({ length: 8 }, () => start(writer));
  const exits = Promise.all(waiters.map((it) => once(it, "exit")));
  await Promise.all(waiters.map((it) => once(it.stdout, "data")));
  holder.kill("SIGKILL");
  expect((await exits).map(([code]) => code)).toEqual(Array(8).fill(0));
  expect(log.records().filter(({ event }) => event === "repair")).toMatchObject([{ lock: true }]);
  expect(verifyLog(log.folder)).toMatchObject({ records: 10, broken: undefined });
});

it("waits for a holder that is only slow, as on a busy machine", async () => {
  const log = makeLog(1);
  const holder = start(
    log.program(`lock(folder + "/lock", "the log");
      fs.lutimesSync(folder + "/lock", 0, Date.now() / 1000 - 5);
      fs.writeSync(1, "held");
      for (const end = Date.now() + 1500; Date.now() < end; );
      fs.unlinkSync(folder + "/lock");`),
  );
  await once(holder.stdout, "data");
  log.append();
  expect(log.records().map(({ event }) => event)).toEqual(["exit", "exit"]);
});

itWith(LINUX)("leaves a stopped holder its lock, and frees a zombie's", async () => {
  const log = makeLog(1);
  const holder = await holdLock(log);
  holder.kill("SIGSTOP");
  ageLock(log, 3600);
  expect(() => log.append()).toThrow(`locked by process ${holder.pid}`);
  expect(verifyLog(log.folder)).toMatchObject({ records: 1, broken: undefined });
  holder.kill("SIGKILL");
  while (!/\) Z /.test(fs.readFileSync(`/proc/${holder.pid}/stat`, "utf8")));
  log.append();
  expect(verifyLog(log.folder)).toMatchObject({ records: 3, broken: undefined });
});

itWith(LINUX)("tells a reused pid and an earlier boot from a holder that it cannot see", async () => {
  const log = makeLog(1);
  await holdLock(log);
  const owner = fs.readlinkSync(`${log.folder}/lock`).split("_");
  const appendPast = (parts, age) => {
    fs.rmSync(`${log.folder}/lock`, { force: true });
    fs.symlinkSync(parts.join("_"), `${log.folder}/lock`);
    ageLock(log, age);
    log.append();
  };
  expect(() => appendPast(owner.with(1, "7").with(2, "99999999"), 1e9)).toThrow(/another container/);
  expect(() => appendPast(owner.with(0, "other"), 21)).toThrow(/another machine/);
  appendPast(owner.with(0, "other"), 1e9);
  appendPast(owner.with(3, "1"), 0);
  expect(log.records().map(({ event }) => event)).toEqual(["exit", "repair", "exit", "repair", "exit"]);
});
