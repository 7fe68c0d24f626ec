// Listens on this network's loopback, and joins connections to its ports.

import { type AddressInfo, connect, type Server, type Socket } from "node:net";
import { errorCode, UserError } from "../base/errors";
import { admit } from "./connection-limit";

/** A server that listens on `localhost` may have either address. */
export const LOOPBACK_ADDRESSES = ["127.0.0.1", "::1"];

/** Gives the port. `name` is for the error. */
export function listenOnLoopback(server: Server, name: string): Promise<number> {
  return new Promise((resolve, reject) => {
    server.on("error", (error) => {
      reject(new UserError(`the ${name} cannot listen on loopback (${errorCode(error)}).`, "Bring loopback up."));
    });
    server.listen(0, "127.0.0.1", () => resolve((server.address() as AddressInfo).port));
  });
}

function forwardToLoopback(client: Socket, port: number, addresses = LOOPBACK_ADDRESSES): void {
  const [host, ...others] = addresses;
  const server = connect({ host, port, allowHalfOpen: true, noDelay: true });
  const abandon = (): void => void server.destroy();
  client.once("close", abandon).on("error", abandon);
  server.once("error", () => (others.length > 0 ? forwardToLoopback(client, port, others) : client.destroy()));
  server.once("connect", () => {
    server.removeAllListeners("error").on("error", () => client.destroy());
    // What is still on its way must arrive, so each side ends the other through the pipe.
    client.off("close", abandon).once("close", () => client.readableEnded || abandon());
    client.setNoDelay().pipe(server).pipe(client);
  });
}

/** Gives the function that ends a server and its connections. Call it before the server takes any. */
export function closerOf(server: Server): () => void {
  const open = new Set<Socket>();
  server.on("connection", (client) => open.add(client.once("close", () => open.delete(client))));
  return () => {
    server.close();
    for (const client of open) client.destroy();
  };
}

/** Forwards each connection of a listening server. Gives the function that ends the server and its connections. */
export function acceptAndForward(
  server: Server,
  port: number,
  forward = (client: Socket): void => forwardToLoopback(client, port),
): () => void {
  server.on("connection", (client) => {
    // A client that has said everything still waits for the answer.
    client.allowHalfOpen = true;
    admit(
      client.on("error", () => {}),
      `port ${port}`,
    );
    forward(client);
  });
  return closerOf(server);
}
