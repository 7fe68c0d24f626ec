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
import type { HelperMessage, Listen, Published } from "./messages";

export type NetworkPorts = Pick<Access, "ports" | "publishedPorts">;

function startHelper({ enter }: Holder, { facts: { self } }: LaunchContext): ChildProcess {
  const argv = [...enter, self.node, join(self.dist, "network.cjs")];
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

export interface ForwardedPorts {
  /** Opens these ports, and closes all others with their connections. It fails if a needed one is taken. */
  forward(ports: readonly number[], isNeeded: (port: number) => boolean): Promise<void>;
}

export async function openNetwork(
  holder: Holder,
  { ports, publishedPorts }: NetworkPorts,
  launch: LaunchContext,
): Promise<ForwardedPorts> {
  const helper = startHelper(holder, launch);
  const closers = new Map<number, (() => void)[]>();
  function closeAllBut(wanted: readonly number[]): void {
    for (const [port, ofPort] of closers) {
      if (wanted.includes(port)) continue;
      for (const close of ofPort) close();
      closers.delete(port);
    }
  }
  launch.supervisor.defer(() => {
    closeAllBut([]);
    helper.kill("SIGKILL");
  });
  const ended = new Promise<void>((resolve) => helper.on("error", () => resolve()).on("exit", () => resolve()));
  let done = (): void => {};
  helper.on("message", (message: HelperMessage, server: Server) => {
    if (message === "done") return done();
    const { port } = message;
    closers.set(port, [...(closers.get(port) ?? []), acceptAndForward(server, port, launch.ownServers.get(port))]);
  });

  async function forward(wanted: readonly number[], isNeeded: (port: number) => boolean): Promise<void> {
    closeAllBut(wanted);
    const message: Listen = { listen: wanted.filter((port) => !closers.has(port)) };
    const answered = new Promise<void>((resolve) => (done = resolve));
    helper.send(message);
    await Promise.race([answered, ended]);
    const taken = wanted.find((port) => isNeeded(port) && !closers.has(port));
    if (taken) throw new UserError(`port ${taken} cannot be opened in the sandbox.`, "Stop what listens on it there.");
  }

  await forward(ports, () => true).catch(() => Promise.reject(cannotStart()));
  for (const port of publishedPorts) await publish(helper, port);
  return { forward };
}
