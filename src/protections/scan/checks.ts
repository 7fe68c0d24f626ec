import { ofLaunch } from "../../doctor/define";
import { failed, passed, skipped, warned } from "../../report/check";
import { supervise } from "../../system/supervisor";
import { forHelpers } from "../sandbox/runner";
import { codexHookFlaw } from "./hook-trust";
import { Scanner } from "./scanner";

export const scanning = ofLaunch(
  "scan.scanner",
  async (launch, { isApproved }) => {
    const { facts, plan } = launch;
    if (!isApproved) return skipped("no scanner is run until the project's file is approved");
    const problem =
      plan.scan.obstacle ??
      (await supervise(
        async (it) => (await new Scanner(forHelpers(facts), it.runHelper).flaw()) ?? codexHookFlaw(launch, it),
      ));
    if (!problem) return passed(`it scans ${plan.protections.find(({ id }) => id === "scan")?.reason}`);
    const verdict = facts.profile.scan.fail_mode === "closed" ? failed : warned;
    return verdict(
      `commands cannot be scanned: ${problem}`,
      "Mend that, or turn scanning off. scan.path names the scanner.",
    );
  },
  ({ launch }) => launch?.facts.profile.scan.enabled === true,
);
