// The proxy's listener: who may use it, which hosts it refuses, and which way each connection goes.
import { timingSafeEqual } from "node:crypto";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo, Socket } from "node:net";
import type { Duplex } from "node:stream";
import { errorCode, UserError } from "../../../base/errors";
import { addressObstacle } from "./addresses";
import { reachOf } from "./allowlist";
import type { Authority } from "./authority";
import type { BoundHosts, BoundTunnel } from "./bound-hosts";
import type { ConnectionLog } from "./connection-log";
import { type Destination, Dialer } from "./dialer";
import { hostText, isAddress, matches, parseTarget, type Target } from "./host-pattern";
import { type NetworkPlan, PROXY_USER } from "./plan";
import { HostRefusal, Refusal, refuseRequest, refuseTunnel } from "./refusal";
import { exchange, forwardedHeaders, relayUnchanged } from "./relay";

const ESTABLISHED = "HTTP/1.1 200 Connection established\r\n\r\n";
/** Requests that one connection has sent ahead. Each would open a connection to the host. */
const MOST_UNANSWERED = 32;

function join(client: Duplex, upstream: Socket): void {
  upstream.on("error", () => client.destroy());
  client.pipe(upstream).pipe(client);
}

/** Answers the connections of one launch. */
class Router {
  readonly #dialer: Dialer;
  readonly #tunnels = new WeakMap<Duplex, { tunnel: BoundTunnel; hosts: BoundHosts }>();
  #boundHosts: Promise<BoundHosts> | undefined;

  constructor(
    private readonly plan: NetworkPlan,
    private readonly authority: Authority | undefined,
    private readonly signIn: Buffer,
    private readonly log: ConnectionLog,
  ) {
    this.#dialer = new Dialer(plan.host, plan.trust ? [...plan.trust.system, ...plan.trust.user] : []);
  }

  #requireSignIn({ headers }: IncomingMessage): void {
    const given = Buffer.from(headers["proxy-authorization"]?.replace(/^Basic +/i, "") ?? "", "base64");
    if (given.length === this.signIn.length && timingSafeEqual(given, this.signIn)) return;
    throw new Refusal(407, "this proxy needs the user and password in HTTPS_PROXY");
  }

  /** Runs `use` if the target is allowed. Its address can still be refused when the name is resolved. */
  async #ifAllowed(target: Target | undefined, use: (destination: Destination) => Promise<void>): Promise<void> {
    if (!target) throw new Refusal(400, "the request names no host that this proxy can reach");
    try {
      const reach = reachOf(this.plan.allowlist, target);
      const obstacle = isAddress(target.name) ? addressObstacle(target.name, reach ?? "private") : undefined;
      if (!reach || obstacle) throw new HostRefusal(target, obstacle);
      this.log.host(hostText(target), true);
      await use({ ...target, reach });
    } catch (error) {
      if (error instanceof HostRefusal) this.log.host(hostText(target), false);
      if (error instanceof Refusal || error instanceof UserError) throw error;
      throw new Refusal(502, `cannot reach ${hostText(target)} (${errorCode(error)})`);
    }
  }

  /** TLS is loaded when a bound host is first asked for, and not with the launch. */
  async #loadBoundHosts(authority: Authority): Promise<BoundHosts> {
    const secrets = this.plan.bindings.map(({ secret }) => secret);
    return new (await import("./bound-hosts")).BoundHosts(secrets, authority, this.#dialer, this.log);
  }

  async connect(request: IncomingMessage, client: Duplex, readRequests: (socket: Duplex) => void): Promise<void> {
    this.#requireSignIn(request);
    const left = new AbortController();
    // What the client has sent must still arrive, so a clean end is left to the pipe.
    client.on("close", () => (client.readableEnded && client.writableFinished) || left.abort());
    await this.#ifAllowed(parseTarget(request.url ?? ""), async (destination) => {
      const bindings = this.plan.bindings.filter(({ hosts }) => hosts.some((host) => matches(host, destination)));
      if (bindings.length === 0 || !this.authority) {
        const upstream = await this.#dialer.connect(destination, client, left.signal);
        left.signal.addEventListener("abort", () => upstream.destroy());
        client.write(ESTABLISHED);
        return join(client, upstream);
      }
      this.#boundHosts ??= this.#loadBoundHosts(this.authority);
      const hosts = await this.#boundHosts;
      if (client.destroyed) return;
      client.write(ESTABLISHED);
      const secure = hosts.endTls(client, destination.name);
      this.#tunnels.set(secure, { hosts, tunnel: { ...destination, secrets: bindings.map(({ secret }) => secret) } });
      readRequests(secure);
    });
  }

  async request(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const bound = this.#tunnels.get(request.socket);
    if (bound) return this.#ifAllowed(bound.tunnel, () => bound.hosts.answer(request, response, bound.tunnel));
    this.#requireSignIn(request);
    const [, authority = "", path] = /^http:\/\/([^/?]*)(.*)$/i.exec(request.url ?? "") ?? [];
    // No secret goes out unencrypted, so a placeholder stays one here.
    await this.#ifAllowed(parseTarget(authority, 80), async (destination) => {
      const url = new URL(`http://${destination.name}:${destination.port}${path}`);
      const options = { method: request.method, headers: forwardedHeaders(request) };
      const outgoing = await this.#dialer.request(destination, url, options);
      relayUnchanged(await exchange(request, response, outgoing), response);
    });
  }
}

export class ProxyServer {
  readonly #server = createServer({
    noDelay: true,
    requestTimeout: 0,
    headersTimeout: 60_000,
    keepAliveTimeout: 120_000,
    maxHeaderSize: 65_536,
    requireHostHeader: false,
  });
  readonly #open = new Set<Duplex>();
  readonly #unanswered = new WeakMap<Duplex, number>();

  constructor(
    private readonly password: string,
    private readonly log: ConnectionLog,
  ) {
    this.#server.on("connection", (socket) => {
      this.#open.add(socket);
      socket.on("error", () => socket.destroy()).on("close", () => this.#open.delete(socket));
    });
  }

  /** Gives the port. Nothing is answered until `serve`. */
  listen(): Promise<number> {
    return new Promise((resolve, reject) => {
      this.#server.on("error", (error) =>
        reject(new UserError(`the proxy cannot listen on loopback (${errorCode(error)}).`, "Bring loopback up.")),
      );
      this.#server.listen(0, "127.0.0.1", () => resolve((this.#server.address() as AddressInfo).port));
    });
  }

  accept(socket: Socket): void {
    this.#server.emit("connection", socket.setNoDelay());
  }

  #countUnanswered(socket: Duplex, change: number): number {
    const count = (this.#unanswered.get(socket) ?? 0) + change;
    this.#unanswered.set(socket, count);
    return count;
  }

  serve(plan: NetworkPlan, authority: Authority | undefined): void {
    const router = new Router(plan, authority, Buffer.from(`${PROXY_USER}:${this.password}`), this.log);
    const readRequests = (socket: Duplex): void => void this.#server.emit("connection", socket);
    this.#server.on("connect", (request, socket, head) => {
      socket.unshift(head);
      router.connect(request, socket, readRequests).catch((error) => refuseTunnel(socket, error));
    });
    this.#server.on("request", (request, response) => {
      const { socket } = request;
      if (this.#countUnanswered(socket, 1) > MOST_UNANSWERED) return void socket.destroy();
      response.on("close", () => this.#countUnanswered(socket, -1));
      router.request(request, response).catch((error) => refuseRequest(response, error));
    });
  }

  close(): void {
    this.#server.close();
    for (const socket of this.#open) socket.destroy();
  }
}
