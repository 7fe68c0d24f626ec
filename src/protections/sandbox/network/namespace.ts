// Connects the holder's network, which has loopback alone, with the outside.
import { createServer } from "node:net";
import { errorCode, UserError } from "../../../base/errors";
import { acceptAndForward, LOOPBACK_ADDRESSES } from "../../../system/loopback";
import type { Access } from "../../contribution";
import type { LaunchContext } from "../../launch-context";
import { cannotStart } from "../bubblewrap";
import type { Holder } from "../holder/holder";
import { NetworkHelper } from "./helper";
import { Names } from "./names";

export type NetworkPorts = Pick<Access, "ports" | "publishedPorts">;

async function publish(helper: NetworkHelper, port: number): Promise<void> {
  const server = createServer();
  await new Promise<void>((resolve, reject) => server.on("error", reject).listen(port, "127.0.0.1", resolve)).catch(
    (error: unknown) => {
      throw new UserError(
        `cannot publish port ${port} (${errorCode(error)}).`,
        "Stop what listens there, or choose another port.",
      );
    },
  );
  await helper.publish(port, server);
  server.close();
}

export interface ForwardedPorts {
  /** Opens these ports, and closes all others with their connections. It fails if a needed one is taken. */
  forward(ports: readonly number[], isNeeded: (port: number) => boolean): Promise<void>;
}

/** `ip` is the path of that program, if it is installed. */
export async function openNetwork(
  holder: Holder,
  { ports, publishedPorts }: NetworkPorts,
  ip: string | undefined,
  launch: LaunchContext,
): Promise<ForwardedPorts> {
  const helper = new NetworkHelper(holder, launch);
  const addAddress = ip === undefined ? undefined : [...holder.enter, ip, "address", "add"];
  const names = launch.allowedHosts && new Names(helper, launch.allowedHosts, addAddress);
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
    names?.close();
  });

  /** IPv4 comes first, and is needed. A machine can lack IPv6. */
  async function open(port: number): Promise<void> {
    for (const host of LOOPBACK_ADDRESSES) {
      const server = await helper.listen({ host, port });
      if (!server) return;
      closers.set(port, [...(closers.get(port) ?? []), acceptAndForward(server, port, launch.ownServers.get(port))]);
    }
  }

  async function forward(wanted: readonly number[], isNeeded: (port: number) => boolean): Promise<void> {
    closeAllBut(wanted);
    await Promise.all(wanted.filter((port) => !closers.has(port)).map(open));
    const taken = wanted.find((port) => isNeeded(port) && !closers.has(port));
    if (taken) throw new UserError(`port ${taken} cannot be opened in the sandbox.`, "Stop what listens on it there.");
    await names?.openAddresses();
  }

  await forward(ports, () => true).catch(() => Promise.reject(cannotStart()));
  await names?.start();
  for (const port of publishedPorts) await publish(helper, port);
  launch.connectInside = helper.connect;
  return { forward };
}
