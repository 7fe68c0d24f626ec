import assert from "node:assert/strict";
import fs from "node:fs";
import os from "node:os";
import { describe, it } from "node:test";
import { makeWorld } from "../world.mjs";

function auditedWorld(test) {
  const world = makeWorld(test);
  world.config('[profiles.default]\naudit = "required"\n');
  const log = `${world.state}\\audit`;
  const records = () => world.read(`${log}/audit.jsonl`).trim().split("\n").map(JSON.parse);
  return { ...world, lock: `${log}\\lock`, records, launch: () => world.report(["--", "claude"]) };
}

describe("the audit log", () => {
  it("records ten launches at once, verifies and can be archived", async (t) => {
    const world = auditedWorld(t);
    const launches = await Promise.all(Array.from({ length: 10 }, world.launch));
    const recorded = world.records().flatMap(({ event, launch }) => (event === "launch" ? launch : []));
    assert.deepEqual(recorded.sort(), launches.map(({ env }) => env.ENVGATE_LAUNCH).sort());
    await world.succeed(["audit", "verify"]);
    await world.succeed(["audit", "archive"]);
    assert.equal(world.records().at(-1).event, "archive");
  });

  it("takes over the lock of a process that has ended", async (t) => {
    const world = auditedWorld(t);
    await world.launch();
    const machine = Buffer.from(os.hostname()).toString("hex").slice(0, 32);
    world.write(world.lock, `${machine}_0_999996_0`);
    await world.launch();
    assert.ok(!fs.existsSync(world.lock));
    await world.succeed(["audit", "verify"]);
  });
});
