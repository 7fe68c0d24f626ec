// The way in for a client of HTTPS_PROXY: who may use it, which hosts it refuses, and which way each connection goes.
import type { IncomingMessage, ServerResponse } from "node:http";
import type { Socket } from "node:net";
import type { Duplex } from "node:stream";
import { OutgoingClient } from "../forward/client";
import { type Forwarding, forward } from "../forward/forwarder";
import { endToEnd } from "../forward/headers";
import { isSameSecret, type Listener } from "../forward/listener";
import { asRefusal, Refusal, type RefusalJson, refuseRequest, refuseTunnel } from "../forward/refusal";
import { relayUpgrade } from "../forward/upgrade";
import { addressObstacle } from "./addresses";
import { reachOf } from "./allowlist";
import type { Authority } from "./authority";
import type { BoundHosts, BoundTunnel } from "./bound-hosts";
import type { ConnectionLog } from "./connection-log";
import { checkedLookup, type Destination, HostRefusal } from "./destination";
import { hostText, isAddress, matches, parseTarget, type Target } from "./host-pattern";
import type { Inspector } from "./inspector";
import { type NetworkPlan, PROXY_USER } from "./plan";

const ESTABLISHED = "HTTP/1.1 200 Connection established\r\n\r\n";

/** git shows only a plain text body. gh shows only a JSON one, though `gh api` accepts any type. */
function refusalJsonFor({ headers }: IncomingMessage): RefusalJson | undefined {
  const readsJson = headers.accept?.includes("json") || headers["user-agent"]?.startsWith("GitHub CLI");
  return readsJson ? (message) => ({ message }) : undefined;
}

function join(client: Duplex, upstream: Socket): void {
  upstream.on("error", () => client.destroy());
  client.pipe(upstream).pipe(client);
}

/** Answers the connections of one launch. */
export class ProxyRouter {
  #outgoing: OutgoingClient;
  readonly #connections = new Map<Duplex, Target>();
  readonly #tunnels = new WeakMap<Duplex, { tunnel: BoundTunnel; hosts: BoundHosts }>();
  #boundHosts: Promise<BoundHosts> | undefined;

  constructor(
    private plan: NetworkPlan,
    private authority: Authority | undefined,
    private readonly password: string,
    private readonly log: ConnectionLog,
    private readonly inspector: Inspector | undefined,
  ) {
    this.#outgoing = new OutgoingClient(plan.client);
  }

  /** A connection that the new plan would treat otherwise is closed. */
  update(plan: NetworkPlan, authority: Authority | undefined): void {
    const treatment = (target: Target): string =>
      `${reachOf(this.plan.allowlist, target)} ${this.#bindingsAt(target).map(({ secret }) => secret.name)}`;
    const before = [...this.#connections].map(([client, target]) => ({ client, target, was: treatment(target) }));
    [this.plan, this.authority, this.#boundHosts] = [plan, authority, undefined];
    this.#outgoing = new OutgoingClient(plan.client);
    for (const { client, target, was } of before) if (treatment(target) !== was) client.destroy();
  }

  #bindingsAt(target: Target): NetworkPlan["bindings"] {
    return this.plan.bindings.filter(({ hosts }) => hosts.some((host) => matches(host, target)));
  }

  serve(listener: Listener): void {
    listener.onTunnel("connect", (request, socket) =>
      this.#connect(request, socket, listener).catch((error) => refuseTunnel(socket, error)),
    );
    listener.onRequest((request, response) =>
      this.#request(request, response).catch((error) => refuseRequest(response, error, refusalJsonFor(request))),
    );
    if (!this.inspector) return;
    listener.onTunnel("upgrade", (request, socket) =>
      this.#upgrade(request, socket).catch((error) => refuseTunnel(socket, error)),
    );
  }

  #requireSignIn({ headers }: IncomingMessage): void {
    const given = Buffer.from(headers["proxy-authorization"]?.replace(/^Basic +/i, "") ?? "", "base64");
    if (isSameSecret(given.toString(), `${PROXY_USER}:${this.password}`)) return;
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
      throw asRefusal(error, `reach ${hostText(target)}`);
    }
  }

  /** TLS is loaded when a bound host is first asked for, and not with the launch. */
  async #loadBoundHosts(authority: Authority): Promise<BoundHosts> {
    const secrets = this.plan.bindings.map(({ secret }) => secret);
    return new (await import("./bound-hosts")).BoundHosts(secrets, authority, this.log);
  }

  async #connect(request: IncomingMessage, client: Duplex, listener: Listener): Promise<void> {
    this.#requireSignIn(request);
    const left = new AbortController();
    // What the client has sent must still arrive, so a clean end is left to the pipe.
    client.on("close", () => (client.readableEnded && client.writableFinished) || left.abort());
    await this.#ifAllowed(parseTarget(request.url ?? ""), async (destination) => {
      this.#connections.set(client, destination);
      client.on("close", () => this.#connections.delete(client));
      const bindings = this.#bindingsAt(destination);
      const isOpened = bindings.length > 0 || this.inspector?.opens(destination);
      if (!isOpened || !this.authority) {
        const upstream = await this.#outgoing.tunnel(destination, client, left.signal, checkedLookup(destination));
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
      listener.accept(secure);
    });
  }

  async #upgrade(request: IncomingMessage, client: Duplex): Promise<void> {
    // This status makes an agent fall back to plain HTTP at once.
    const refusal = new Refusal(426, "the proxy forwards plain HTTP only to this address");
    const bound = this.#tunnels.get(request.socket);
    if (!bound || bound.tunnel.secrets.length > 0) throw refusal;
    const { url, path } = bound.hosts.forwardingOf(request, bound.tunnel);
    if (this.inspector?.masks(bound.tunnel, url)) throw refusal;
    const headers = { ...endToEnd(request.headers), connection: "Upgrade", upgrade: request.headers.upgrade };
    relayUpgrade(client, await this.#outgoing.request(url, { path, headers, lookup: checkedLookup(bound.tunnel) }));
  }

  async #request(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const send = async (destination: Destination, asSent: Forwarding): Promise<void> => {
      const forwarding = (await this.inspector?.inspected(request, destination, asSent)) ?? asSent;
      await forward(this.#outgoing, request, response, { ...forwarding, lookup: checkedLookup(destination) });
    };
    const bound = this.#tunnels.get(request.socket);
    if (bound) return this.#ifAllowed(bound.tunnel, (it) => send(it, bound.hosts.forwardingOf(request, bound.tunnel)));
    this.#requireSignIn(request);
    const [, authority = "", path] = /^http:\/\/([^/?]*)(.*)$/i.exec(request.url ?? "") ?? [];
    await this.#ifAllowed(parseTarget(authority, 80), (destination) => {
      const url = new URL(`http://${destination.name}:${destination.port}${path}`);
      // No secret goes out unencrypted, so a placeholder stays one here.
      return send(destination, { url, headers: request.headers, hasCredential: false });
    });
  }
}
