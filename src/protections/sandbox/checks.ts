import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { tilde } from "../../base/host";
import { count } from "../../base/text";
import { failed, passed, skipped } from "../../report/check";
import { randomHex } from "../../system/random";
import type { CheckedLaunch, ProtectionCheck } from "../check";
import type { SandboxSettings } from "./settings";

/** The guard goes by what a file holds, so each file that must be hidden holds a made-up token that starts with this. */
const CANARY = "canary0";

const PROBE = `
const fs = require("fs");
const read = (file) => { try { return fs.readFileSync(file, "utf8"); } catch { return ""; } };
const capabilities = /CapEff:\\s*(\\w+)/.exec(read("/proc/self/status"))?.[1];
const processes = fs.readdirSync("/proc").filter((name) => /^\\d+$/.test(name)).length;
console.log("\\n" + JSON.stringify({ seen: process.argv.slice(1).filter((file) => read(file).includes("${CANARY}")), capabilities, processes }));`;

/** The sandbox's first process, and the probe. */
const OWN_PROCESSES = 2;

function plant(file: string, text: string): boolean {
  try {
    writeFileSync(file, text, { flag: "wx", mode: 0o600 });
    return true;
  } catch {
    return false;
  }
}

async function findBreaches(
  launch: CheckedLaunch<SandboxSettings, unknown>,
  hidden: string[],
  control: string[],
): Promise<string[]> {
  const reply = await launch.runProbe(PROBE, [...hidden, ...control]);
  const seen: unknown[] = Array.isArray(reply.seen) ? reply.seen : [];
  const breaches = hidden
    .filter((file) => seen.includes(file))
    .map((file) => `it read ${tilde(launch.facts.host, file)}`);
  if (!control.some((file) => seen.includes(file)))
    breaches.push("a canary that should be readable in the project was not");
  if (!/^0+$/.test(String(reply.capabilities))) breaches.push("it has capabilities");
  if (!(Number(reply.processes) <= OWN_PROCESSES)) breaches.push("it sees other processes");
  return breaches;
}

const boundary: ProtectionCheck<SandboxSettings> = {
  id: "sandbox.boundary",
  async run({ launch, isApproved }) {
    if (!launch?.facts.profile.traits.isConfined) return undefined;
    if (!isApproved) return skipped("it is not tried until the project's file is approved");
    const { host, confinement, places } = launch.facts;
    const [refusal] = launch.launchPlan.refusals;
    if (!confinement) return failed(refusal?.message ?? "the sandbox cannot be had", refusal?.remedy);

    const name = `envgate-canary-${randomHex(4)}`;
    const hiddenPlaces = [join(host.home, `.${name}`), join(host.cwd, `.env.${name}`), join(places.state, name)];
    const hidden = hiddenPlaces.filter((file) => plant(file, `ENVGATE_CANARY_TOKEN=${CANARY}${randomHex(16)}\n`));
    // If the probe cannot read this one either, its failure to read the others proves nothing.
    const control = [join(host.cwd, `.${name}`)].filter((file) => plant(file, `${CANARY} is no secret\n`));
    try {
      const findings = (await findBreaches(launch, hidden, control)).map((message) => ({ message }));
      if (findings.length > 0)
        return failed("the sandbox does not hold", "Check sandbox.read and sandbox.write.", findings);
      return passed(`a probe read none of ${count(hidden.length, "planted file")}, and saw no other process`);
    } finally {
      for (const file of [...hidden, ...control]) rmSync(file, { force: true });
    }
  },
};

export const SANDBOX_CHECKS = [boundary];
