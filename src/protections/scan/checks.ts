import { failed, passed, skipped, warned } from "../../report/check";
import type { CheckedLaunch, ProtectionCheck } from "../check";
import { hookTrustProblem } from "./hook-trust";
import { rateScan, type ScanPlan } from "./plan";
import { findPolicyRoot } from "./policy-root";
import { Scanner } from "./scanner";
import type { ScanSettings } from "./settings";

function findProblem({ launchPlan, withContext }: CheckedLaunch<ScanSettings, ScanPlan>): Promise<string | undefined> {
  return withContext(async (context) => {
    const scanner = new Scanner(context.facts, context.supervisor.runHelper);
    return (await scanner.selfTest()) ?? hookTrustProblem(launchPlan, context);
  });
}

const scanner: ProtectionCheck<ScanSettings, ScanPlan> = {
  id: "scan.scanner",
  async run({ launch, isApproved }) {
    if (!launch?.facts.profile.scan.enabled) return undefined;
    if (!isApproved) return skipped("no scanner is run until the project's file is approved");
    const { profile } = launch.facts;
    const problem = launch.plan.obstacle ?? (await findProblem(launch));
    const { ignored } = findPolicyRoot(launch.facts);
    if (!problem && ignored) return warned(ignored.message, ignored.remedy);
    if (!problem) return passed(`it scans ${rateScan(profile, launch.plan).reason}`);
    const verdict = profile.scan.fail_mode === "closed" ? failed : warned;
    return verdict(
      `commands cannot be scanned: ${problem}`,
      "Fix that, or turn scanning off. scan.path names the scanner.",
    );
  },
};

export const SCAN_CHECKS = [scanner];
