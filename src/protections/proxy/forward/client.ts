// How envgate reaches a host: directly or through the user's proxy, and trusting the user's authorities.
import { once } from "node:events";
import http from "node:http";
import type { LookupFunction, Socket } from "node:net";
import type { Writable } from "node:stream";
import type { ConnectionOptions, PeerCertificate, SecureContext, TLSSocket } from "node:tls";
import type { Connection } from "../../../agents/agent";
import type { Host } from "../../../base/host";
import { readBytes } from "../../../system/files";
import { isAddress, isLoopbackName, type Target, withoutBrackets } from "../network/host-pattern";
import { userProxyFor } from "../user-proxy";
import { certificatesIn, systemCertificates } from "./authorities";
import { connectDirectly, connectThrough } from "./tunnel";

export interface ClientSettings {
  /** Its variables choose the user's proxy. */
  readonly host: Host;
  /** Files and folders of certificates, which are trusted besides Node's own and the system's. */
  readonly authorities: readonly string[];
  readonly clientCertificate?: Connection["clientCertificate"];
  /** Whether loopback is reached without the user's proxy, whatever NO_PROXY says. */
  readonly isLoopbackDirect: boolean;
}

const isSecure = (url: URL | undefined): boolean => url?.protocol === "https:";

/** TLS is slow to load, and many launches never need it. */
const tls = () => process.getBuiltinModule("node:tls");
const moduleFor = (url: URL) => (isSecure(url) ? process.getBuiltinModule("node:https") : http);

async function newPool(url: URL, proxy: URL | undefined, tlsOptions: ConnectionOptions): Promise<http.Agent> {
  const options = { keepAlive: true, ...tlsOptions };
  if (!proxy) return new (moduleFor(url).Agent)(options);
  if (isSecure(url)) return new (await import("https-proxy-agent")).HttpsProxyAgent(proxy, options);
  return new (await import("http-proxy-agent")).HttpProxyAgent(proxy, options);
}

/** In a proxy's tunnel to an IP address, Node would check the certificate against "localhost". */
const expecting = ({ hostname }: URL): ConnectionOptions => ({
  checkServerIdentity: (_, certificate: PeerCertificate) =>
    tls().checkServerIdentity(withoutBrackets(hostname), certificate),
});

function secureContextFor({ authorities, clientCertificate }: ClientSettings): SecureContext {
  const certificates = [...tls().rootCertificates, ...systemCertificates(), ...certificatesIn(authorities)];
  // Most are in both Node's list and the system's, with their lines wrapped differently, and each is slow to parse.
  const ca = [...new Map(certificates.map((pem) => [pem.replace(/\s/g, ""), pem])).values()];
  if (!clientCertificate) return tls().createSecureContext({ ca });
  const { cert, key, passphrase } = clientCertificate;
  return tls().createSecureContext({
    ca,
    cert: readBytes(cert),
    key: readBytes(key),
    passphrase: passphrase?.reveal(),
  });
}

export class OutgoingClient {
  /** By protocol and proxy. */
  readonly #pools = new Map<string, Promise<http.Agent>>();
  #trust: ConnectionOptions | undefined;

  constructor(private readonly settings: ClientSettings) {}

  #proxyFor(url: URL): URL | undefined {
    if (this.settings.isLoopbackDirect && isLoopbackName(url.hostname)) return undefined;
    const proxy = userProxyFor(this.settings.host, url);
    return proxy === undefined ? undefined : new URL(proxy);
  }

  /** For a connection to these: a host, a proxy or both. */
  #tlsOptions(...peers: (URL | undefined)[]): ConnectionOptions {
    if (!peers.some(isSecure)) return {};
    this.#trust ??= { secureContext: secureContextFor(this.settings) };
    return this.#trust;
  }

  /** Does the slow part of a first request to `url` ahead of it. */
  prepare(url: URL): void {
    this.#tlsOptions(url, this.#proxyFor(url));
  }

  /** `lookup` is used only on a direct connection, since a proxy resolves the name itself. `socket` is for plain HTTP. */
  async request(url: URL, { lookup, ...options }: http.RequestOptions, socket?: Socket): Promise<http.ClientRequest> {
    if (socket) return http.request(url, { ...options, createConnection: () => socket });
    const proxy = this.#proxyFor(url);
    const tlsOptions = this.#tlsOptions(url, proxy);
    const key = `${url.protocol} ${proxy}`;
    const pool = this.#pools.get(key) ?? newPool(url, proxy, tlsOptions);
    this.#pools.set(key, pool);
    const connection = proxy ? expecting(url) : { lookup };
    // http-proxy-agent resolves the path as a URL, and would take the start of //a/b for another host.
    if (proxy && !isSecure(url)) options.path = url.origin + url.pathname + url.search;
    return moduleFor(url).request(url, { ...tlsOptions, ...connection, ...options, agent: await pool });
  }

  async http2Socket(target: Target, lookup: LookupFunction): Promise<TLSSocket> {
    const url = new URL(`https://${target.name}:${target.port}`);
    const proxy = this.#proxyFor(url);
    const host = withoutBrackets(target.name);
    const socket = tls().connect({
      ...this.#tlsOptions(url),
      ...expecting(url),
      ...(proxy && { socket: await connectThrough(proxy, target, this.#tlsOptions(proxy)) }),
      ...{ host, port: target.port, servername: isAddress(target.name) ? "" : host, ALPNProtocols: ["h2"], lookup },
    });
    await once(socket, "secureConnect");
    return socket;
  }

  /** A connection that envgate does not read. If it is direct, what the host sends is written to `client` with no pipe. */
  tunnel(target: Target, client: Writable, signal: AbortSignal, lookup: LookupFunction): Promise<Socket> {
    const proxy = this.#proxyFor(new URL(`https://${target.name}:${target.port}`));
    if (!proxy) return connectDirectly(target, client, { signal, lookup });
    return connectThrough(proxy, target, { signal, ...this.#tlsOptions(proxy) });
  }
}
