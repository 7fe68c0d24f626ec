// Brings about what a draft plan has stand-ins for. Each piece goes on the supervisor's stack.

import { join } from "node:path";
import type { HookDialect } from "../agents/agent";
import { resolveSecrets } from "../config/secrets";
import type { AuditRecorder } from "../protections/audit/recorder";
import type { LaunchFacts, Resources } from "../protections/facts";
import { readGitEntries } from "../protections/home/read-git-config";
import type { Broker } from "../protections/proxy/broker/server";
import type { Gate } from "../protections/tools/gate/gate";
import { createLaunchFolder } from "../system/launch-folder";
import { randomHex } from "../system/random";
import type { Supervisor } from "../system/supervisor";
import type { LaunchPlan } from "./plan";
import type { Handler } from "./socket";
import { writePlannedFiles } from "./write-files";

export interface Underway {
  readonly facts: LaunchFacts;
  readonly supervisor: Supervisor;
  readonly recorder: AuditRecorder;
}

function makeFolder({ places }: LaunchFacts, supervisor: Supervisor): string {
  const { path, dispose } = createLaunchFolder(join(places.cache, "launches"));
  supervisor.defer(dispose);
  return path;
}

async function startBroker(supervisor: Supervisor): Promise<{ server: Broker; origin: string; nonce: string }> {
  const server = new (await import("../protections/proxy/broker/server")).Broker();
  supervisor.defer(() => server.close());
  return { server, origin: await server.listen(), nonce: randomHex(24) };
}

/** Proves the scanner before it is relied on. */
async function startScanner({ facts, supervisor, recorder }: Underway, hook: HookDialect): Promise<Handler> {
  const { Scanner } = await import("../protections/scan/scanner");
  const { answerHook } = await import("../protections/scan/hook");
  const scanner = new Scanner(facts, supervisor.runHelper, recorder);
  await scanner.proveOrRefuse();
  return async (socket) =>
    void socket.end(`${await answerHook(hook, scanner, socket.iterator({ destroyOnReturn: false }))}\n`);
}

async function openGate(
  { facts, supervisor, recorder }: Underway,
  { tools }: LaunchPlan,
  folder: string,
): Promise<Gate> {
  const { specFor } = await import("../protections/tools/server-spec");
  const specs = [];
  for (const { name } of tools.servers)
    specs.push(await specFor(name, facts, tools.browser, folder, supervisor.runHelper));
  const gate = new (await import("../protections/tools/gate/gate")).Gate(specs, supervisor.watch, recorder);
  supervisor.defer(() => gate.close());
  return gate;
}

export async function provide(
  given: Underway,
  draft: LaunchPlan,
  planWith: (resources: Resources) => LaunchPlan,
): Promise<Resources & { plan: LaunchPlan }> {
  const underway = {
    ...given,
    facts: given.facts.layout ? (await import("../protections/sandbox/runner")).forHelpers(given.facts) : given.facts,
  };
  const { facts, supervisor, recorder } = underway;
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
  writePlannedFiles(plan, [places.cache, places.state]);
  if (plan.broker) broker?.server.serve(plan.broker, recorder);
  return { plan, secrets, folder };
}
