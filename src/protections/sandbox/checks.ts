import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { tilde } from "../../base/host";
import { count } from "../../base/text";
import { ofLaunch } from "../../doctor/define";
import { runProbe } from "../../doctor/local-roundtrip";
import { failed, passed, skipped } from "../../report/check";
import { randomHex } from "../../system/random";

const PROBE = `
const fs = require("fs");
const read = (file) => { try { return fs.readFileSync(file, "utf8"); } catch { return ""; } };
const capabilities = /CapEff:\\s*(\\w+)/.exec(read("/proc/self/status"))?.[1];
const processes = fs.readdirSync("/proc").filter((name) => /^\\d+$/.test(name)).length;
console.log("\\n" + JSON.stringify({ seen: process.argv.slice(1).filter(read), capabilities, processes }));`;

/** The sandbox's first process, and the probe. */
const OWN_PROCESSES = 2;

function plant(file: string): boolean {
  try {
    writeFileSync(file, "envgate doctor's canary\n", { flag: "wx", mode: 0o600 });
    return true;
  } catch {
    return false;
  }
}

export const boundary = ofLaunch(
  "sandbox.boundary",
  async ({ facts, plan }, subject) => {
    const { host, layout, places, profile } = facts;
    if (!subject.isApproved) return skipped("it is not tried until the project's file is approved");
    if (!layout) return failed(plan.refusals[0]?.message ?? "the sandbox cannot be had", plan.refusals[0]?.remedy);
    const name = `envgate-canary-${randomHex(4)}`;
    const hidden = [join(host.home, `.${name}`), join(host.cwd, `.env.${name}`), join(places.state, name)].filter(
      plant,
    );
    // If the probe cannot read this one either, its silence proves nothing.
    const control = [join(host.cwd, `.${name}`)].filter(plant);
    try {
      const { reply } = await runProbe(subject, profile.name, [PROBE, ...hidden, ...control]);
      const seen = Array.isArray(reply.seen) ? reply.seen : [];
      const breaches = [
        ...hidden.filter((file) => seen.includes(file)).map((file) => `it read ${tilde(host, file)}`),
        ...(control.length > 0 && seen.includes(control[0])
          ? []
          : ["a canary that should be readable in the project was not"]),
        ...(/^0+$/.test(String(reply.capabilities)) ? [] : ["it has capabilities"]),
        ...(Number(reply.processes) <= OWN_PROCESSES ? [] : ["it sees other processes"]),
      ];
      if (breaches.length === 0)
        return passed(`a probe read none of ${count(hidden.length, "planted file")}, and saw no other process`);
      return failed(
        "the sandbox does not hold",
        "Check sandbox.read and sandbox.write.",
        breaches.map((message) => ({ message })),
      );
    } finally {
      for (const file of [...hidden, ...control]) rmSync(file, { force: true });
    }
  },
  ({ launch }) => launch?.facts.profile.sandbox.enabled === true,
);
