import type { LaunchContext } from "../launch-context";
import { Gate } from "./gate/gate";
import type { ServerSpec } from "./gate/spec";
import type { RunningGate, ToolsPlan } from "./plan";
import { specFor } from "./server-spec";
import type { ToolsSettings } from "./settings";

export async function startGate(plan: ToolsPlan, launch: LaunchContext<ToolsSettings>): Promise<RunningGate> {
  const { facts, supervisor, recorder } = launch;
  const specs: ServerSpec[] = [];
  // One at a time, because a secret's command may prompt.
  for (const { name } of plan.tools) {
    specs.push(await specFor(name, facts, plan.browser, launch.folder(), supervisor.runHelper));
  }
  const gate = new Gate(specs, supervisor.watch, recorder);
  supervisor.defer(() => gate.close());
  const socket = await launch.listen("mcp", async (connection) => gate.accept(connection));
  return { socket, capability: gate.capability };
}
