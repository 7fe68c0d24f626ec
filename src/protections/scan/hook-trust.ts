// Asks an agent whether it would run the hook, since some silently skip one that they do not trust.
import { helperEnv } from "../../system/helper-env";
import { sendRequests } from "../../system/json-rpc";
import { findProgram } from "../../system/program";
import type { LaunchPlan } from "../contribution";
import { agentContext, childHost } from "../facts";
import type { LaunchContext } from "../launch-context";

/** Why the agent would skip the hook. A runner such as npx is not asked, since it might download. */
export async function hookTrustProblem(plan: LaunchPlan, launch: LaunchContext): Promise<string | undefined> {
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
