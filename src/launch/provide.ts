// Brings about what a draft plan has stand-ins for. Each piece goes on the supervisor's stack.

import { join } from "node:path";
import type { Broker } from "../broker/server";
import { resolveSecrets } from "../config/secrets";
import type { Gate } from "../gateway/gate";
import { furnish } from "../home/furnish";
import { readGitEntries } from "../home/git";
import { createLaunchFolder } from "../home/launch-folder";
import type { HookDialect } from "../policy/agent";
import type { LaunchFacts, Provisions } from "../policy/facts";
import type { LaunchPlan } from "../policy/plan";
import { randomHex } from "../system/random";
import type { Journal } from "./journal";
import type { Handler } from "./socket";
import type { Supervisor } from "./supervisor";

export interface Underway {
  readonly facts: LaunchFacts;
  readonly supervisor: Supervisor;
  readonly journal: Journal;
}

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

/** Proves the scanner before it is relied on. */
async function startScanner({ facts, supervisor, journal }: Underway, hook: HookDialect): Promise<Handler> {
  const { Scanner } = await import("../scanner/scanner");
  const { answerHook } = await import("../scanner/hook");
  const scanner = new Scanner(facts, supervisor.runHelper, journal);
  await scanner.proveOrRefuse();
  return async (socket) =>
    void socket.end(`${await answerHook(hook, scanner, socket.iterator({ destroyOnReturn: false }))}\n`);
}

async function openGate(
  { facts, supervisor, journal }: Underway,
  { tools }: LaunchPlan,
  folder: string,
): Promise<Gate> {
  const { specFor } = await import("./tools");
  const specs = [];
  for (const { name } of tools.servers)
    specs.push(await specFor(name, facts, tools.browser, folder, supervisor.runHelper));
  const gate = new (await import("../gateway/gate")).Gate(specs, supervisor.watch, journal);
  supervisor.defer(() => gate.close());
  return gate;
}

export async function provide(
  given: Underway,
  draft: LaunchPlan,
  planWith: (provisions: Provisions) => LaunchPlan,
): Promise<Provisions & { plan: LaunchPlan }> {
  const underway = {
    ...given,
    facts: given.facts.layout ? (await import("./confine")).forHelpers(given.facts) : given.facts,
  };
  const { facts, supervisor, journal } = underway;
  const { host, profile, places } = facts;
  const handlers = new Map<string, Handler>();
  const dialect = draft.scan.hook && facts.recognition?.agent.hook;
  if (dialect) handlers.set("hook", await startScanner(underway, dialect));
  const secrets = await resolveSecrets(profile.secrets, facts, supervisor.runHelper);

  const hasTools = draft.tools.servers.length > 0;
  const folder = draft.home || dialect || hasTools ? makeFolder(facts, supervisor) : undefined;
  const gate = folder && hasTools ? await openGate(underway, draft, folder) : undefined;
  if (gate) handlers.set("mcp", async (socket) => gate.accept(socket));
  const [git, broker, socket] = await Promise.all([
    draft.home && readGitEntries(host),
    draft.broker && startBroker(supervisor),
    folder && handlers.size > 0 ? (await import("./socket")).listen(folder, handlers, supervisor) : undefined,
  ]);

  const plan = planWith({ secrets, folder, git, broker, socket, capability: gate?.capability });
  furnish(plan, [places.cache, places.state]);
  if (plan.broker) broker?.server.serve(plan.broker, journal);
  return { plan, secrets, folder };
}
