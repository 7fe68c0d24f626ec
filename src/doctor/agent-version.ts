// `run` never asks an agent its version, and takes one that it cannot tell for a recent one. The doctor asks.
import { agentVersion } from "../launch/agent-version";
import { Launch } from "../launch/context";
import { agentContext, childHost } from "../protections/facts";
import { failed, passed, skipped } from "../report/check";
import { helperEnv } from "../system/helper-env";
import { findProgram } from "../system/program";
import { supervise } from "../system/supervisor";
import type { PlannedLaunch } from "./context";
import { checkOfPlan } from "./define";

const TIMEOUT_SECONDS = 10;

function askVersion({ facts }: PlannedLaunch, program: string): Promise<string | undefined> {
  return supervise(async (supervisor) => {
    // An empty home keeps the user's files and sign-in out of it.
    const home = new Launch(facts, supervisor).folder();
    const env = helperEnv(facts.host, "allowlist", { HOME: home, USERPROFILE: home });
    const invocation = { program, argv: [program, "--version"], env, cwd: home };
    const { stdout } = await supervisor.runHelper(invocation, { timeoutSeconds: TIMEOUT_SECONDS });
    return /^(?:[\w-]+ )?v?(\d{1,9}\.\d{1,9}\.\d{1,9})/m.exec(stdout.toString())?.[1];
  });
}

export const agentVersionCheck = checkOfPlan(
  "agent.version",
  async (launch) => {
    const { facts, plan } = launch;
    const { recognition } = facts;
    // A runner such as npx is not asked, since it might download.
    if (recognition?.launcher?.length !== 1 || agentVersion(facts, recognition)) return undefined;
    const { agent, launcher } = recognition;
    const program = findProgram(launcher[0] ?? "", childHost(facts.host, plan.env));
    // It runs outside the sandbox, so it must not be a program that a sandboxed agent could have put there.
    if (!program || facts.confinement?.canChange(program)) return undefined;
    const version = await askVersion(launch, program);
    if (!version) return skipped(`${agent.id} --version gave no version`);
    const flagsFor = (it?: string): string => agent.filterFlags?.(agentContext(facts), () => it).join(" ") ?? "";
    if (flagsFor(version) === flagsFor()) return passed(`${agent.id} ${version} takes the flags that envgate adds`);
    return failed(
      `${agent.id} ${version} will stop at ${flagsFor()}, which envgate adds`,
      `Update ${agent.id}, or install it with npm or Homebrew, where envgate can tell its version.`,
    );
  },
  ({ launch, isApproved }) => isApproved && launch?.facts.recognition?.agent.filterFlags !== undefined,
);
