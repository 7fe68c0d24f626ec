// Runs in the sandbox's own network, and is its only link with the outside. The agent cannot see this process.
// It hands each socket to envgate, so nothing passes through it on the way out.
import { createSocket, type Socket as UdpSocket } from "node:dgram";
import { once } from "node:events";
import { connect, createServer, type Server, type Socket } from "node:net";
import type { HelperRequest, Numbered } from "./protections/sandbox/network/messages";
import { acceptAndForward, LOOPBACK_ADDRESSES } from "./system/loopback";

type Made = Server | Socket | UdpSocket;

const ready = (socket: Made, event: string): Promise<Made | undefined> =>
  once(socket, event).then(
    () => socket,
    () => undefined,
  );

async function make(request: HelperRequest, server: Server): Promise<Made | undefined> {
  if ("listen" in request) return ready(createServer().listen(request.listen), "listening");
  if ("bindUdp" in request)
    return ready(createSocket("udp4").bind(request.bindUdp.port, request.bindUdp.host), "listening");
  if ("publish" in request) return void acceptAndForward(server, request.publish);
  for (const host of LOOPBACK_ADDRESSES) {
    // Paused, so that what the server says first is left for envgate.
    const socket = await ready(connect({ host, port: request.connect }).pause(), "connect");
    if (socket) return socket;
  }
  return undefined;
}

process.on("disconnect", () => process.exit());
process.on("message", async (request: HelperRequest & Numbered, server: Server) => {
  const made = await make(request, server);
  process.send?.({ id: request.id }, made, undefined, () => made && "close" in made && made.close());
});
