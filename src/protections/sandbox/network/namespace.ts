// Connects the holder's network, which has loopback alone, with the outside, through a helper that runs in it.
import { createServer, type Server } from "node:net";
import { join } from "node:path";
import { errorCode, UserError } from "../../../base/errors";
import { emptyEnv } from "../../../policy/env-builder";
import { acceptAndForward } from "../../../system/loopback";
import { type ChildProcess, startProcess } from "../../../system/spawn";
import type { Access } from "../../contribution";
import type { LaunchContext } from "../../launch-context";
import { cannotStart } from "../bubblewrap";
import type { Holder } from "../holder/holder";
import type { HelperMessage, Published } from "./messages";

export type NetworkPorts = Pick<Access, "ports" | "publishedPorts">;

function startHelper({ enter }: Holder, ports: readonly number[], { facts: { self } }: LaunchContext): ChildProcess {
  const argv = [...enter, self.node, join(self.dist, "network.cjs"), ...ports.map(String)];
  const invocation = { program: argv[0] ?? "", argv, env: emptyEnv(), cwd: "/" };
  // Detached, or the terminal's Ctrl-C would end it.
  return startProcess(invocation, ["ignore", "ignore", "ignore", "ipc"], true);
}

async function publish(helper: ChildProcess, port: number): Promise<void> {
  const server = createServer();
  await new Promise<void>((resolve, reject) => server.on("error", reject).listen(port, "127.0.0.1", resolve)).catch(
    (error: unknown) => {
      throw new UserError(
        `cannot publish port ${port} (${errorCode(error)}).`,
        "Stop what listens there, or choose another port.",
      );
    },
  );
  const message: Published = { port };
  await new Promise((resolve) => helper.send(message, server, resolve));
  server.close();
}

export async function openNetwork(
  holder: Holder,
  { ports, publishedPorts }: NetworkPorts,
  launch: LaunchContext,
): Promise<void> {
  const helper = startHelper(holder, ports, launch);
  const closers: (() => void)[] = [];
  launch.supervisor.defer(() => {
    for (const close of closers) close();
    helper.kill("SIGKILL");
  });
  await new Promise<void>((resolve, reject) => {
    helper.on("error", () => reject(cannotStart())).on("exit", () => reject(cannotStart()));
    helper.on("message", (message: HelperMessage, server: Server) => {
      if (message === "ready") resolve();
      else closers.push(acceptAndForward(server, message.port, launch.ownServers.get(message.port)));
    });
  });
  for (const port of publishedPorts) await publish(helper, port);
}
