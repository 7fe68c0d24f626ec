// Decides who may use the proxy, which hosts it refuses, and which way each connection goes.
import type { IncomingMessage, ServerResponse } from "node:http";
import type { Socket } from "node:net";
import type { Duplex } from "node:stream";
import { countAs } from "../../../system/connection-limit";
import type { LaunchContext } from "../../launch-context";
import { OutgoingClient } from "../forward/client";
import { type Forwarding, forward, type Incoming } from "../forward/forwarder";
import { isSameSecret, type Listener } from "../forward/listener";
import { asRefusal, PUSH_RESULT, Refusal, refusePush, refuseRequest, refuseTunnel } from "../forward/refusal";
import { relayUpgrade } from "../forward/upgrade";
import { addressObstacle } from "./addresses";
import { type Allowlist, portsOf, reachOf, withRedirect } from "./allowlist";
import type { Authority } from "./authority";
import type { BoundHosts, BoundTunnel } from "./bound-hosts";
import type { ConnectionLog } from "./connection-log";
import { checkedLookup, type Destination, HostRefusal } from "./destination";
import { hostText, isAddress, isLoopbackName, matches, parseTarget, type Target } from "./host-pattern";
import type { Inspector } from "./inspector";
import { type NetworkPlan, PROXY_USER } from "./plan";
import type { Renewals } from "./renewals";
import { noteUnswapped } from "./unswapped";

const ESTABLISHED = "HTTP/1.1 200 Connection established\r\n\r\n";

/** The names by which a command reaches a server of its own. */
const THIS_MACHINE = /^(localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1?\])$/;

/** `java` has given no password. The `browser` does not trust the launch's authority, and gets no secret. */
export type Client = "command" | "java" | "browser";

export interface RouterContext {
  readonly passwords: Readonly<Record<"command" | "browser", string>>;
  readonly listener: Listener;
  readonly log: ConnectionLog;
  readonly renewals: Renewals;
  readonly inspector: Inspector | undefined;
  readonly launch: Pick<LaunchContext, "connectInside">;
}

/** git shows only a plain text body. gh shows only a JSON one, though `gh api` accepts any type. */
function refuse({ headers }: IncomingMessage, response: ServerResponse, error: unknown): void {
  const agent = headers["user-agent"] ?? "";
  const readsJson = headers.accept?.includes("json") || agent.startsWith("GitHub CLI");
  if (headers.accept === PUSH_RESULT && agent.startsWith("git/")) refusePush(response, error);
  else refuseRequest(response, error, readsJson ? (message) => ({ message }) : undefined);
}

function join(client: Duplex, upstream: Socket): void {
  // What the client has sent must still arrive, so a clean end is left to the pipe.
  client.on("close", () => (client.readableEnded && client.writableFinished) || upstream.destroy());
  upstream.on("error", () => client.destroy());
  if (client.destroyed) upstream.destroy();
  else client.pipe(upstream).pipe(client);
}

/** Answers the connections of one launch. */
export class ProxyRouter {
  #outgoing: OutgoingClient;
  /** The plan's, and the hosts that a grant's replies have redirected to. */
  #allowlist: Allowlist | undefined;
  readonly #connections = new Map<Duplex, Target>();
  readonly #tunnels = new WeakMap<Duplex, { tunnel: BoundTunnel; hosts: BoundHosts }>();
  readonly #fromJava = new WeakSet<Duplex>();
  #boundHosts: Promise<BoundHosts> | undefined;

  constructor(
    private plan: NetworkPlan,
    private authority: Authority | undefined,
    private readonly context: RouterContext,
  ) {
    this.#outgoing = new OutgoingClient(plan.client);
    this.#allowlist = plan.allowlist;
    const { listener } = context;
    listener.onTunnel("connect", (request, socket) =>
      this.#connect(request, socket).catch((error) => refuseTunnel(socket, error)),
    );
    listener.onTunnel("upgrade", (request, socket) =>
      this.#withForwarding(request, (it) => this.#upgrade(request, socket, it)).catch((error) =>
        refuseTunnel(socket, error),
      ),
    );
    listener.onRequest((request, response) =>
      this.#withForwarding(request, (it, destination) => this.#send(request, response, it, destination)).catch(
        (error) => refuse(request, response, error),
      ),
    );
  }

  /** A connection that the new plan would treat otherwise is closed. */
  update(plan: NetworkPlan, authority: Authority | undefined): void {
    const treatment = (target: Target): string =>
      `${reachOf(this.plan.allowlist, target)} ${this.#bindingsAt(target).map(({ secret }) => secret.name)}`;
    const before = [...this.#connections].map(([client, target]) => ({ client, target, was: treatment(target) }));
    [this.plan, this.#allowlist, this.authority, this.#boundHosts] = [plan, plan.allowlist, authority, undefined];
    this.#outgoing = new OutgoingClient(plan.client);
    for (const { client, target, was } of before) if (treatment(target) !== was) client.destroy();
  }

  acceptJava(socket: Socket): void {
    this.#fromJava.add(socket);
    this.context.listener.accept(socket);
  }

  /** For a client in the sandbox that knows no proxy, and has connected to the address that the name was given there. */
  acceptDirect(socket: Socket, target: Target): void {
    this.#open(socket, target, "command", "").catch(() => socket.destroy());
  }

  /** For such a client's look-up of a name. */
  portsOf(name: string): number[] {
    return this.#allowlist ? portsOf(this.#allowlist, name) : [];
  }

  addresses(): string[] {
    return (this.#allowlist?.hosts ?? [])
      .map(({ name }) => name)
      .filter((name) => isAddress(name) && !isLoopbackName(name));
  }

  #bindingsAt(target: Target): NetworkPlan["bindings"] {
    return this.plan.bindings.filter(({ hosts }) => hosts.some((host) => matches(host, target)));
  }

  #clientOf({ headers, socket }: IncomingMessage): Client {
    if (this.#fromJava.has(socket)) return "java";
    const given = Buffer.from(headers["proxy-authorization"]?.replace(/^Basic +/i, "") ?? "", "base64").toString();
    const { passwords } = this.context;
    const client = (["command", "browser"] as const).find((it) =>
      isSameSecret(given, `${PROXY_USER}:${passwords[it]}`),
    );
    if (client) return client;
    throw new Refusal(407, "this proxy needs the user and password in HTTPS_PROXY");
  }

  /** Under the allowlist, a server of the command's own is in the sandbox's network, where the proxy is not. */
  async #ownServer(target: Target): Promise<Socket | undefined> {
    const isOwn = THIS_MACHINE.test(target.name) && !reachOf(this.#allowlist, target);
    const socket = isOwn ? await this.context.launch.connectInside?.(target.port) : undefined;
    return socket?.on("error", () => socket.destroy());
  }

  /** Runs `use` if the target is allowed. Its address can still be refused when the name is resolved. */
  async #ifAllowed<Result>(target: Target, use: (destination: Destination) => Promise<Result>): Promise<Result> {
    const { log } = this.context;
    try {
      const reach = reachOf(this.#allowlist, target);
      const obstacle = isAddress(target.name) ? addressObstacle(target.name, reach ?? "private") : undefined;
      if (!reach || obstacle) throw new HostRefusal(target, obstacle);
      log.host(hostText(target), true);
      return await use({ ...target, reach });
    } catch (error) {
      if (error instanceof HostRefusal) log.host(hostText(target), false);
      throw asRefusal(error, `reach ${hostText(target)}`);
    }
  }

  /** Undefined if the proxy does not read requests to this host. TLS is loaded when one is first asked for. */
  async #boundTunnel(destination: Destination, client: Client) {
    const { authority, context } = this;
    const secrets = this.#bindingsAt(destination).map(({ secret }) => secret);
    if (!authority || client === "browser" || !(secrets.length > 0 || context.inspector?.opens(destination))) return;
    const all = this.plan.bindings.map(({ secret }) => secret);
    const onRedirect = (location: string, allowed: readonly string[]): void => {
      this.#allowlist &&= withRedirect(this.#allowlist, location, allowed);
    };
    this.#boundHosts ??= import("./bound-hosts").then(
      ({ BoundHosts }) => new BoundHosts(all, { ...context, authority, outgoing: this.#outgoing, onRedirect }),
    );
    return { hosts: await this.#boundHosts, tunnel: { ...destination, secrets, isKnownClient: client === "command" } };
  }

  async #connect(request: IncomingMessage, socket: Duplex): Promise<void> {
    const client = this.#clientOf(request);
    await this.#open(socket, requireTarget(request.url ?? ""), client, ESTABLISHED);
  }

  /** `greeting` tells the client that it may begin. */
  async #open(socket: Duplex, target: Target, client: Client, greeting: string): Promise<void> {
    countAs(socket, hostText(target));
    const left = new AbortController();
    const leave = (): void => left.abort();
    socket.on("close", leave);
    function relayTo(upstream: Socket): void {
      socket.off("close", leave).write(greeting);
      join(socket, upstream);
    }
    const ownServer = await this.#ownServer(target);
    if (ownServer) return relayTo(ownServer);
    await this.#ifAllowed(target, async (destination) => {
      if (socket.destroyed) return;
      this.#connections.set(socket, destination);
      socket.on("close", () => this.#connections.delete(socket));
      const bound = await this.#boundTunnel(destination, client);
      const lookup = checkedLookup(destination);
      if (!bound) return relayTo(await this.#outgoing.tunnel(destination, socket, left.signal, lookup));
      if (socket.destroyed) return;
      if (greeting) socket.write(greeting);
      const secure = bound.hosts.endTls(socket, bound.tunnel).on("error", () => socket.destroy());
      this.#tunnels.set(secure, bound);
      secure.once("secure", async () => {
        if (secure.alpnProtocol !== "h2") return this.context.listener.acceptInner(secure);
        // What the client sends next must wait for its reader.
        secure.pause();
        (await import("../forward/http2")).serveHttp2(
          secure,
          () => this.#ifAllowed(destination, () => this.#outgoing.http2Socket(destination, lookup)),
          (request) => this.#http2Forwarding(request, bound),
        );
      });
    });
  }

  async #http2Forwarding(request: Incoming, { hosts, tunnel }: { hosts: BoundHosts; tunnel: BoundTunnel }) {
    const forwarding = await hosts.forwardingOf(request, tunnel);
    if (this.context.inspector?.masks(tunnel, forwarding.url)) throw new Refusal(505, "the mask needs HTTP/1.1");
    return forwarding;
  }

  /** A request comes through a tunnel that the proxy reads, or else names its whole URL. */
  async #withForwarding(
    request: IncomingMessage,
    use: (forwarding: Forwarding, target: Target) => Promise<void>,
  ): Promise<void> {
    const inTunnel = this.#tunnels.get(request.socket);
    const client = inTunnel ? "command" : this.#clientOf(request);
    const [, scheme = "", authority = "", path] = /^(https?|wss?):\/\/([^/?]*)(.*)$/i.exec(request.url ?? "") ?? [];
    const isSecure = /^(https|wss)$/i.test(scheme);
    const target = inTunnel?.tunnel ?? requireTarget(authority, isSecure ? 443 : 80);
    const asItIs = (): Forwarding => {
      const url = new URL(`${isSecure ? "https" : "http"}://${target.name}:${target.port}${path}`);
      const secrets = this.plan.bindings.map(({ secret }) => secret);
      noteUnswapped(secrets, { url, headers: request.headers, body: request }, this.context.log);
      return { url, headers: request.headers, hasCredential: false };
    };
    if (!inTunnel) countAs(request.socket, hostText(target));
    const ownServer = inTunnel || isSecure ? undefined : await this.#ownServer(target);
    if (ownServer) {
      return use({ ...asItIs(), socket: ownServer }, target).catch((error) => {
        ownServer.destroy();
        throw error;
      });
    }
    await this.#ifAllowed(target, async (destination) => {
      // No secret goes out unencrypted, so over plain HTTP a placeholder stays one.
      const bound = inTunnel ?? (isSecure ? await this.#boundTunnel(destination, client) : undefined);
      const forwarding = bound ? await bound.hosts.forwardingOf(request, bound.tunnel) : asItIs();
      await use({ ...forwarding, lookup: checkedLookup(destination) }, target);
    });
  }

  async #upgrade(request: IncomingMessage, socket: Duplex, forwarding: Forwarding): Promise<void> {
    const { url } = forwarding;
    const isMasked = this.context.inspector?.masks(requireTarget(url.host, url.protocol === "http:" ? 80 : 443), url);
    // This status makes an agent fall back to plain HTTP at once.
    if (isMasked || request.method !== "GET")
      throw new Refusal(426, "the proxy forwards plain HTTP only to this address");
    await relayUpgrade(this.#outgoing, request, socket, forwarding);
  }

  async #send(request: IncomingMessage, response: ServerResponse, asSent: Forwarding, target: Target): Promise<void> {
    const forwarding = (await this.context.inspector?.inspected(request, target, asSent)) ?? asSent;
    await forward(this.#outgoing, request, response, forwarding);
  }
}

function requireTarget(text: string, defaultPort?: number): Target {
  const target = parseTarget(text, defaultPort);
  if (!target) throw new Refusal(400, "the request names no host that this proxy can reach");
  return target;
}
