// A network of the sandbox's own, with loopback alone. A helper makes it, and the sandbox joins it through nsenter.
import { createServer, type Server } from "node:net";
import { join } from "node:path";
import { errorCode, UserError } from "../../../base/errors";
import { emptyEnv } from "../../../policy/env-builder";
import { acceptAndForward } from "../../../system/loopback";
import { type ChildProcess, startProcess } from "../../../system/spawn";
import type { Access } from "../../contribution";
import type { LaunchContext } from "../../launch-context";
import { cannotStart, requireSystemProgram } from "../bubblewrap";
import type { Layout } from "../layout";
import type { HelperMessage, Published } from "./messages";

export type NetworkPorts = Pick<Access, "ports" | "publishedPorts">;

function startHelper(
  { bubblewrap }: Layout,
  ports: readonly number[],
  { facts: { self } }: LaunchContext,
): ChildProcess {
  const argv = [
    ...["bwrap", "--unshare-user", "--unshare-net", "--die-with-parent", "--cap-add", "CAP_NET_BIND_SERVICE"],
    ...["--dev-bind", "/", "/", "--", self.node, join(self.dist, "network.cjs"), ...ports.map(String)],
  ];
  // Detached, or the terminal's Ctrl-C would end it.
  return startProcess(
    { program: bubblewrap, argv, env: emptyEnv(), cwd: "/" },
    ["ignore", "ignore", "ignore", "ipc"],
    true,
  );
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

/** Gives the command that runs another in that network. */
export async function openNetwork(
  layout: Layout,
  { ports, publishedPorts }: NetworkPorts,
  launch: LaunchContext,
): Promise<string[]> {
  const { facts, supervisor } = launch;
  const nsenter = requireSystemProgram(facts.host, layout.trustedPath, "nsenter");
  const helper = startHelper(layout, ports, launch);
  const closers: (() => void)[] = [];
  supervisor.defer(() => {
    for (const close of closers) close();
    helper.kill("SIGKILL");
  });
  const pid = await new Promise<number>((resolve, reject) => {
    helper.on("error", () => reject(cannotStart())).on("exit", () => reject(cannotStart()));
    helper.on("message", (message: HelperMessage, server: Server) => {
      if ("pid" in message) resolve(message.pid);
      else closers.push(acceptAndForward(server, message.port, launch.ownServers.get(message.port)));
    });
  });
  for (const port of publishedPorts) await publish(helper, port);
  return [nsenter, `--target=${pid}`, "--user", "--net", "--preserve-credentials", "--"];
}
