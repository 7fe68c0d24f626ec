import type { HookDialect } from "../../agents/agent";
import type { LaunchContext } from "../launch-context";
import { answerHook } from "./hook";
import type { RunningScan } from "./plan";
import { Scanner } from "./scanner";
import type { ScanSettings } from "./settings";

/** Checks that the scanner blocks a known-bad command, and then answers the agent's hook. */
export async function startScanner(dialect: HookDialect, launch: LaunchContext<ScanSettings>): Promise<RunningScan> {
  const scanner = new Scanner(launch.facts, launch.supervisor.runHelper, launch.recorder);
  await scanner.selfTestOrRefuse();
  const socket = await launch.listen("hook", async (connection) => {
    const request = connection.iterator({ destroyOnReturn: false });
    connection.end(`${await answerHook(dialect, scanner, request)}\n`);
  });
  return { socket };
}
