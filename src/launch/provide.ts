// Brings about what a draft plan has stand-ins for. Each piece goes on the supervisor's stack.
import { join } from "node:path";
import type { Broker } from "../broker/server";
import { resolveSecrets } from "../config/secrets";
import { furnish } from "../home/furnish";
import { readGitEntries } from "../home/git";
import { createLaunchFolder } from "../home/launch-folder";
import type { LaunchFacts, Provisions } from "../policy/facts";
import type { LaunchPlan } from "../policy/plan";
import { randomHex } from "../system/random";
import type { Supervisor } from "./supervisor";

function makeFolder({ places }: LaunchFacts, supervisor: Supervisor): string {
  const { path, dispose } = createLaunchFolder(join(places.cache, "launches"));
  supervisor.defer(dispose);
  return path;
}

async function startBroker(supervisor: Supervisor): Promise<{ server: Broker; origin: string; nonce: string }> {
  const server = new (await import("../broker/server")).Broker();
  supervisor.defer(() => server.close());
  return { server, origin: await server.listen(), nonce: randomHex(24) };
}

export async function provide(
  facts: LaunchFacts,
  draft: LaunchPlan,
  supervisor: Supervisor,
  planWith: (provisions: Provisions) => LaunchPlan,
): Promise<{ plan: LaunchPlan; secrets: Provisions["secrets"] }> {
  const { host, profile, places } = facts;
  const secrets = await resolveSecrets(profile.secrets, facts, supervisor.runHelper);
  const folder = draft.home && makeFolder(facts, supervisor);
  const [git, broker] = await Promise.all([
    draft.home && readGitEntries(host, supervisor.runHelper),
    draft.broker && startBroker(supervisor),
  ]);

  const plan = planWith({ secrets, folder, git, broker });
  furnish(plan, [places.cache, places.state]);
  if (plan.broker) broker?.server.serve(plan.broker);
  return { plan, secrets };
}
