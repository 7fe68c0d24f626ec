// The HTTP server on loopback that the broker and the proxy each have one of.

import { timingSafeEqual } from "node:crypto";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { Duplex } from "node:stream";
import { admit } from "../../../system/connection-limit";
import { listenOnLoopback } from "../../../system/loopback";

/** Requests that one connection has sent ahead. Each would open a connection to the host. */
const MOST_UNANSWERED = 32;

/** Takes the same time wherever the two differ, since any local process can send guesses. */
export function isSameSecret(given: string, expected: string | undefined): boolean {
  if (expected === undefined || Buffer.byteLength(given) !== Buffer.byteLength(expected)) return false;
  return timingSafeEqual(Buffer.from(given), Buffer.from(expected));
}

export class Listener {
  readonly #server = createServer({
    noDelay: true,
    requestTimeout: 0,
    headersTimeout: 60_000,
    keepAliveTimeout: 120_000,
    maxHeaderSize: 65_536,
    requireHostHeader: false,
  });
  readonly #open = new Set<Duplex>();
  readonly #inner = new WeakSet<Duplex>();
  readonly #unanswered = new WeakMap<Duplex, number>();

  constructor() {
    this.#server.on("connection", (socket) => {
      if (this.#open.has(socket)) return;
      if (!this.#inner.has(socket)) admit(socket);
      this.#open.add(socket);
      socket.on("error", () => socket.destroy()).on("close", () => this.#open.delete(socket));
    });
  }

  /** Gives the port. Nothing is answered until `onRequest`. */
  listen(): Promise<number> {
    return listenOnLoopback(this.#server, "proxy");
  }

  /** Reads requests from a connection that did not come through the port. */
  accept(socket: Duplex): void {
    this.#server.emit("connection", socket);
  }

  /** The same for a stream inside a connection that has been counted already. */
  acceptInner(socket: Duplex): void {
    this.#inner.add(socket);
    this.accept(socket);
  }

  #countUnanswered(socket: Duplex, change: number): number {
    const count = (this.#unanswered.get(socket) ?? 0) + change;
    this.#unanswered.set(socket, count);
    return count;
  }

  onRequest(answer: (request: IncomingMessage, response: ServerResponse) => void): void {
    this.#server.on("request", (request, response) => {
      const { socket } = request;
      if (this.#countUnanswered(socket, 1) > MOST_UNANSWERED) return void socket.destroy();
      response.on("close", () => this.#countUnanswered(socket, -1));
      answer(request, response);
    });
  }

  /** An offer such as `h2c` may be ignored. Node has stopped reading, so the request is read again without it. */
  #declineUpgrade({ method, url, httpVersion, headersDistinct }: IncomingMessage, socket: Duplex): void {
    const kept = Object.entries(headersDistinct).filter(([name]) => !/^(upgrade|http2-settings)$/.test(name));
    const lines = kept.flatMap(([name, values = []]) => values.map((value) => `${name}: ${value}\r\n`));
    socket.unshift(Buffer.from(`${method} ${url} HTTP/${httpVersion}\r\n${lines.join("")}\r\n`, "latin1"));
    this.accept(socket);
  }

  /** For a request that asks for the connection itself: a tunnel or a WebSocket. */
  onTunnel(kind: "connect" | "upgrade", answer: (request: IncomingMessage, socket: Duplex) => void): void {
    this.#server.on(kind, (request: IncomingMessage, socket: Duplex, head: Buffer) => {
      socket.unshift(head);
      if (kind === "connect" || request.headers.upgrade?.toLowerCase() === "websocket") answer(request, socket);
      else this.#declineUpgrade(request, socket);
    });
  }

  close(): void {
    this.#server.close();
    for (const socket of this.#open) socket.destroy();
  }
}
