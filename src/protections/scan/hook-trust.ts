// Asks an agent whether it would run the hook, since some silently skip one that they do not trust.
import { createInterface } from "node:readline";
import type { TrustQuery } from "../../agents/agent";
import { parseJson } from "../../base/data";
import { helperEnv } from "../../system/helper-env";
import { findProgram } from "../../system/program";
import { type Invocation, startProcess } from "../../system/spawn";
import type { LaunchPlan } from "../contribution";
import { agentContext, childHost } from "../facts";
import type { LaunchContext } from "../launch-context";

const TIMEOUT_MS = 15_000;

/** The result of the last request. The agent stops at the end of its input, so that stays open until then. */
async function sendRequests(invocation: Invocation, requests: TrustQuery["requests"]): Promise<unknown> {
  const child = startProcess(invocation, ["pipe", "pipe", "ignore"]).on("error", () => {});
  if (!child.stdin || !child.stdout) return undefined;
  const input = child.stdin.on("error", () => {});
  const send = (index: number): boolean =>
    input.write(`${JSON.stringify({ id: requests[index]?.method, ...requests[index] })}\n`);
  const ended = new Promise((resolve) => child.on("exit", resolve).on("error", resolve));
  const lines = createInterface({ input: child.stdout });
  const timer = setTimeout(() => {
    lines.close();
    child.kill("SIGKILL");
  }, TIMEOUT_MS);

  let lastResult: unknown;
  let awaited = 0;
  send(awaited);
  for await (const line of lines) {
    const { id, result } = parseJson(line);
    if (id !== requests[awaited]?.method) continue;
    if (awaited === requests.length - 1) {
      lastResult = result;
      break;
    }
    send(++awaited);
  }
  input.end();
  await ended;
  clearTimeout(timer);
  child.stdout.destroy();
  return lastResult;
}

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
