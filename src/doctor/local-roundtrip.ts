// A probe goes through the real launch path, and reports what it found.

import { count } from "../base/text";
import type { Profile } from "../policy/profile";
import { failed, passed, skipped } from "../report/check";
import { randomHex } from "../system/random";
import { checkOfPlan } from "./define";
import { runProbe } from "./probe";

/** It prints names only. Its argument starts every canary's value. */
const PROBE = `
const names = Object.keys(process.env).filter((name) => process.env[name].includes(process.argv[1]));
console.log("\\n" + JSON.stringify({ marker: process.env.ENVGATE_LAUNCH, names }));`;

/** One for each kind of secret that the profile promises to withhold. */
function canariesFor({ inherit }: Profile, stem: string): [string, string][] {
  const own: [string, string][] = [["ENVGATE_CANARY_TOKEN", `${stem}1`]];
  const admin: [string, string][] = [["CANARY_ADMIN_KEY", `${stem}2`]];
  const ordinary: [string, string][] = [
    ["CANARY_API_KEY", `${stem}3`],
    ["CANARY_DATABASE", `postgres://canary:${stem}4@localhost/db`],
  ];
  return [
    ...own,
    ...(inherit === "all" ? [] : admin),
    ...(inherit === "all" || inherit === "non-admin" ? [] : ordinary),
  ];
}

export const localRoundtrip = checkOfPlan("roundtrip.local", async ({ facts }, doctor) => {
  if (doctor.scriptError) return skipped("init_script must be mended first");
  const stem = `canary${randomHex(12)}`;
  let planted = 0;
  const { launchId, reply } = await runProbe(doctor, facts.profile.name, PROBE, [stem], (profile) => {
    const canaries = canariesFor(profile, stem);
    planted = canaries.length;
    return canaries;
  });
  if (reply.marker !== launchId) return failed("the probe did not get this launch's marker", "Please report this.");
  const arrived = (Array.isArray(reply.names) ? reply.names : []).map((name) => ({ message: String(name) }));
  if (arrived.length > 0)
    return failed("planted credentials reached the probe", "Check what the profile passes.", arrived);
  return passed(`a probe ran, and got none of ${count(planted, "planted credential")}`);
});
