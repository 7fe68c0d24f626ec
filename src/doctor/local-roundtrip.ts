// A probe goes through the real launch path, and reports what it found.

import { UserError } from "../base/errors";
import { count } from "../base/text";
import { loadConfiguration } from "../config/load";
import { type Gathered, gather } from "../launch/gather";
import { stage } from "../launch/launch";
import { type Profile, profileNames } from "../policy/profile";
import type { LaunchFacts } from "../protections/facts";
import { failed, passed, skipped } from "../report/check";
import { randomHex } from "../system/random";
import { supervise } from "../system/supervisor";
import { ofLaunch } from "./define";
import type { Subject } from "./subject";

const TIMEOUT_SECONDS = 20;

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

/** The profile without what would prompt, or start more than the probe. */
const forProbe = (facts: LaunchFacts): LaunchFacts => ({
  ...facts,
  profile: {
    ...facts.profile,
    secrets: {},
    audit: "off",
    tools: {},
    browser: { enabled: false, path: "" },
    scan: { ...facts.profile.scan, enabled: false },
    home: facts.profile.home === "real" ? "real" : "disposable",
  },
});

/** An unapproved file has no say here: its `env` alone could make the probe run code. */
async function gatherProbe({ host, options, isApproved }: Subject, name: string, command: string[]): Promise<Gathered> {
  const trusted = { ...options, agent: undefined, project: isApproved && options.project };
  const configuration = await loadConfiguration(host, trusted);
  const profile = profileNames(configuration.definitions).includes(name) ? name : "default";
  return gather(host, { ...trusted, profile }, command, configuration);
}

/** Runs a Node script as the command, and gives the JSON on its last line. */
export async function runProbe(
  subject: Subject,
  profileName: string,
  [script, ...args]: string[],
  plant: (profile: Profile) => [string, string][] = () => [],
): Promise<{ launchId: string | undefined; reply: Record<string, unknown> }> {
  const gathered = await gatherProbe(subject, profileName, [process.execPath, "-e", script ?? "", ...args]);
  const host = { ...subject.host, env: new Map([...subject.host.env, ...plant(gathered.facts.profile)]) };
  const adapt = (facts: LaunchFacts): LaunchFacts => forProbe({ ...facts, host });
  const probe: Gathered = {
    ...gathered,
    facts: adapt(gathered.facts),
    withExports: async (exports) => adapt(await gathered.withExports(exports)),
    isRehearsal: true,
  };
  return supervise(async (supervisor) => {
    const { plan, invocation, jail } = await stage(probe, supervisor);
    const { failure, stdout } = await (jail ?? supervisor).runHelper(invocation, { timeoutSeconds: TIMEOUT_SECONDS });
    const line = stdout.toString().trim().split("\n").at(-1) ?? "";
    if (failure || !/^\{.*\}$/.test(line)) {
      throw new UserError(`the probe ${failure ?? "gave no answer"}.`, "Try: envgate run -- node -e 0");
    }
    return { launchId: plan.env.ENVGATE_LAUNCH, reply: JSON.parse(line) };
  });
}

export const localRoundtrip = ofLaunch("roundtrip.local", async ({ facts }, subject) => {
  if (subject.scriptError) return skipped("init_script must be mended first");
  const stem = `canary${randomHex(12)}`;
  let planted = 0;
  const { launchId, reply } = await runProbe(subject, facts.profile.name, [PROBE, stem], (profile) => {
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
