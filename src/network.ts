// Runs in the sandbox's own network, and is its only link with the outside. The agent cannot see this process.
import { createServer, type Server } from "node:net";
import type { HelperMessage, Listen, Published } from "./protections/sandbox/network/messages";
import { acceptAndForward, LOOPBACK_ADDRESSES } from "./system/loopback";

const send = (message: HelperMessage, server?: Server): Promise<unknown> =>
  new Promise((resolve) => process.send?.(message, server, undefined, resolve));

/** envgate accepts the connections itself, so nothing passes through this process on its way out. */
async function handOver(port: number, host: string): Promise<boolean> {
  const server = createServer();
  const isListening = await new Promise((resolve) =>
    server.on("error", () => resolve(false)).listen(port, host, () => resolve(true)),
  );
  if (!isListening) return false;
  await send({ port }, server);
  server.close();
  return true;
}

async function listenOn(ports: readonly number[]): Promise<void> {
  // IPv4 comes first, and is needed. A machine can lack IPv6.
  for (const port of ports) for (const host of LOOPBACK_ADDRESSES) if (!(await handOver(port, host))) break;
  await send("done");
}

process.on("disconnect", () => process.exit());
process.on("message", (message: Listen | Published, server: Server) =>
  "listen" in message ? listenOn(message.listen) : acceptAndForward(server, message.port),
);
