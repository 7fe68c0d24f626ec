// Only the broker's port has to exist before the agent starts. The rest is loaded while the agent is starting.

import { createServer, type Server } from "node:net";
import { errorCode } from "../../base/errors";
import { listFolder } from "../../system/files";
import { closerOf, listenOnLoopback } from "../../system/loopback";
import { warn } from "../../system/messages";
import { randomHex } from "../../system/random";
import type { LaunchContext } from "../launch-context";
import type { BrokerAddress } from "./broker/plan";
import { journalsIn } from "./mask/journal";
import { maskFolder } from "./mask/labels";
import type { ProxyPlan } from "./plan";
import type { Serving } from "./serve";

export interface BrokerPort extends BrokerAddress {
  readonly server: Server;
}

export async function openPort({ supervisor }: LaunchContext): Promise<BrokerPort> {
  const server = createServer({ pauseOnConnect: true, noDelay: true, allowHalfOpen: true });
  supervisor.defer(closerOf(server));
  const port = await listenOnLoopback(server, "broker");
  return { server, origin: `http://127.0.0.1:${port}`, nonce: randomHex(24), pathNonce: randomHex(16) };
}

export async function serveWhenStarted(plan: ProxyPlan, { server }: BrokerPort, context: LaunchContext): Promise<void> {
  const startedAt = Date.now();
  let loading: Promise<Serving> | undefined;
  const serving = (): Promise<Serving> =>
    (loading ??= import("./serve").then(({ serve }) => serve(plan, context, startedAt)));
  context.supervisor.defer(async () => (await serving()).close());
  context.supervisor.started.then(serving).catch((error) => {
    warn(`the broker could not start (${errorCode(error)}), so the agent cannot reach its model. Start it again.`);
  });
  server.on("connection", (socket) => {
    socket.on("error", () => socket.destroy());
    serving().then(
      ({ accept }) => accept(socket.resume()),
      () => socket.destroy(),
    );
  });
  if (!plan.mask) return;
  context.maskBody = async (...body) => (await serving()).maskBody(...body);
  // A killed launch may have left masks in files, which the agent must not find.
  const hasJournals = listFolder(journalsIn(maskFolder(plan.mask.places.state))).length > 0;
  if (hasJournals) await (await serving()).mask?.start();
}
