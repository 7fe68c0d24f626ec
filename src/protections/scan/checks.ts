import { failed, passed, skipped, warned } from "../../report/check";
import { helperEnv } from "../../system/helper-env";
import { sendRequests } from "../../system/json-rpc";
import { findProgram } from "../../system/program";
import type { CheckedLaunch, ProtectionCheck } from "../check";
import type { LaunchPlan } from "../contribution";
import { agentContext, childHost } from "../facts";
import type { LaunchContext } from "../launch-context";
import { rateScan, type ScanPlan } from "./plan";
import { findPolicyRoot } from "./policy-root";
import { Scanner } from "./scanner";
import type { ScanSettings } from "./settings";

/** Some agents silently skip a hook that they do not trust. A runner such as npx is not asked, since it might download. */
async function hookTrustProblem(plan: LaunchPlan, launch: LaunchContext): Promise<string | undefined> {
  const { facts } = launch;
  const { hook } = plan.agent;
  const dialect = facts.recognition?.agent.hook;
  const [word = "", ...runnerArgs] = facts.recognition?.launcher ?? [];
  if (!hook || !dialect?.trustQuery || runnerArgs.length > 0) return undefined;
  const program = findProgram(word, childHost(facts.host, plan.env));
  // This runs outside the sandbox, so it must not be a program that a sandboxed agent could have put there.
  if (!program || facts.confinement?.canChange(program)) return undefined;
  // An empty home keeps the user's files and sign-in out of it.
  const home = launch.folder();
  const query = dialect.trustQuery(agentContext(facts), hook, home);
  const env = helperEnv(facts.host, "allowlist", query.env);
  return query.flaw(await sendRequests({ program, argv: [program, ...query.args], env, cwd: home }, query.requests));
}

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
