// The supervisor's socket. Hooks and MCP helpers are thin clients of it, so no setting lies within the agent's reach.

import { once } from "node:events";
import { chmodSync, mkdtempSync, rmSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { join } from "node:path";
import { toUserError } from "../base/errors";
import type { SocketHandler } from "../protections/launch-context";
import { closerOf } from "../system/loopback";
import { randomHex } from "../system/random";
import type { Supervisor } from "../system/supervisor";

/** Past this, the system cuts a socket's path short. */
const LONGEST_PATH = 100;
const LONGEST_GREETING = 16;

function addressIn(folder: string, supervisor: Supervisor): string {
  if (process.platform === "win32") return `\\\\.\\pipe\\envgate-${randomHex(16)}`;
  if (Buffer.byteLength(join(folder, "socket")) <= LONGEST_PATH) return join(folder, "socket");
  const short = mkdtempSync("/tmp/envgate-");
  supervisor.defer(() => rmSync(short, { recursive: true, force: true }));
  return join(short, "socket");
}

function dispatch(socket: Socket, handlers: ReadonlyMap<string, SocketHandler>): void {
  let greeting = "";
  const readGreeting = (): void => {
    for (let byte: Buffer | null = socket.read(1); byte; byte = socket.read(1)) {
      if (byte[0] !== 10 && greeting.length < LONGEST_GREETING) {
        greeting += byte.toString();
        continue;
      }
      socket.off("readable", readGreeting);
      const handle = handlers.get(greeting) ?? (() => Promise.reject());
      handle(socket).catch(() => socket.destroy());
      return;
    }
  };
  socket.on("readable", readGreeting);
}

/** Only this user can open it: it lies in a private folder. Returns its path. */
export async function listen(
  folder: string,
  handlers: ReadonlyMap<string, SocketHandler>,
  supervisor: Supervisor,
): Promise<string> {
  const path = addressIn(folder, supervisor);
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    socket.on("error", () => {});
    dispatch(socket, handlers);
  });
  supervisor.defer(closerOf(server));
  await once(server.listen(path), "listening").catch((error) => {
    throw toUserError(error, `cannot listen at ${path}`, "Set XDG_CACHE_HOME to a local disk.");
  });
  // A connection that cannot be accepted must not end the launch.
  server.on("error", () => {});
  if (process.platform !== "win32") chmodSync(path, 0o600);
  return path;
}
