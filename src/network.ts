// Runs in the sandbox's own network, and is its only link with the outside. The agent cannot see this process.
import { createServer, type Server } from "node:net";
import type { HelperMessage, Published } from "./protections/sandbox/network/messages";
import { acceptAndForward, LOOPBACK_ADDRESSES } from "./system/loopback";

const send = (message: HelperMessage, server?: Server): Promise<unknown> =>
  new Promise((resolve) => process.send?.(message, server, undefined, resolve));

/** envgate accepts the connections itself, so nothing passes through this process on its way out. */
async function handOver(port: number, host: string): Promise<void> {
  const server = createServer();
  const isListening = await new Promise((resolve) =>
    server.on("error", () => resolve(false)).listen(port, host, () => resolve(true)),
  );
  // A machine can lack IPv6.
  if (!isListening) return host.includes(":") ? undefined : process.exit(1);
  await send({ port }, server);
  server.close();
}

async function main(ports: readonly number[]): Promise<void> {
  process.on("disconnect", () => process.exit());
  process.on("message", ({ port }: Published, server: Server) => acceptAndForward(server, port));
  for (const port of ports) for (const host of LOOPBACK_ADDRESSES) await handOver(port, host);
  await send("ready");
}

void main(process.argv.slice(2).map(Number));
