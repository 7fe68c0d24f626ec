// How the proxy reaches a host: at an address that it has checked, or through the user's own proxy.
import { lookup } from "node:dns";
import http from "node:http";
import { connect, type LookupFunction, type OnReadOpts, type Socket } from "node:net";
import type { Writable } from "node:stream";
import type { Host } from "../../../base/host";
import { Secret } from "../../../base/secret";
import { type Transport, transportFor } from "../broker/transport";
import { userProxyFor } from "../user-proxy";
import { addressObstacle, type Reach } from "./addresses";
import { isLoopbackName, type Target, withoutBrackets } from "./host-pattern";
import { HostRefusal, Refusal } from "./refusal";

export interface Destination extends Target {
  readonly reach: Reach;
}

/** Each holds a pool of connections. */
const MOST_TRANSPORTS = 256;
const READ_BYTES = 128 * 1024;

/** Node dials what this gives it, so a name is resolved once and a second answer cannot differ. */
export function checkedLookup(destination: Destination, resolve = lookup): LookupFunction {
  return (name, options, done) =>
    resolve(name, { ...options, all: true }, (error, answers) => {
      if (error) return done(error, []);
      const obstacles = answers.map(({ address }) => addressObstacle(address, destination.reach));
      const usable = answers.filter((_, index) => !obstacles[index]);
      const [first] = usable;
      if (!first) return done(new HostRefusal(destination, obstacles[0]), []);
      return options.all ? done(null, usable) : done(null, first.address, first.family);
    });
}

/** One buffer serves every read, which is faster than a new one each time. So reading waits until it has been sent. */
function writingTo(client: Writable, resume: () => void): OnReadOpts {
  return {
    buffer: Buffer.allocUnsafeSlow(READ_BYTES),
    callback(length, buffer) {
      let isWaiting = false;
      client.write(buffer.subarray(0, length), () => isWaiting && resume());
      isWaiting = client.writableLength > 0;
      return !isWaiting;
    },
  };
}

async function tunnelThrough(proxy: URL, { name, port }: Target, signal: AbortSignal): Promise<Socket> {
  const client = proxy.protocol === "https:" ? await import("node:https") : http;
  const path = `${name}:${port}`;
  const signIn = Buffer.from(decodeURIComponent(`${proxy.username}:${proxy.password}`)).toString("base64");
  const headers = { host: path, ...(proxy.username && { "proxy-authorization": `Basic ${signIn}` }) };
  const servername = /[a-z]$/i.test(proxy.hostname) ? proxy.hostname : "";
  const options = { method: "CONNECT", path, headers, signal, servername, agent: false };
  return new Promise((resolve, reject) => {
    const request = client.request(proxy.origin, options).on("error", reject);
    request.end().on("connect", ({ statusCode }, socket, head) => {
      socket.on("error", reject).unshift(head);
      if (statusCode === 200) return resolve(socket);
      socket.destroy();
      reject(new Refusal(502, `your own proxy answered ${statusCode} for ${name}`));
    });
  });
}

export class Dialer {
  readonly #transports = new Map<string, Promise<Transport>>();

  constructor(
    private readonly host: Host,
    private readonly authorities: readonly string[],
  ) {}

  #proxyFor(url: URL): string | undefined {
    return isLoopbackName(url.hostname) ? undefined : userProxyFor(this.host, url);
  }

  /** On a direct connection, what the host sends is written to `client` with no pipe. */
  connect(destination: Destination, client: Writable, signal: AbortSignal): Promise<Socket> {
    const { name, port } = destination;
    const proxy = this.#proxyFor(new URL(`https://${name}:${port}`));
    if (proxy) return tunnelThrough(new URL(proxy), destination, signal);
    const options = { host: withoutBrackets(name), port, allowHalfOpen: true, noDelay: true, signal };
    return new Promise((resolve, reject) => {
      const onread = writingTo(client, () => socket.resume());
      const socket: Socket = connect({ ...options, onread, lookup: checkedLookup(destination) }, () => resolve(socket));
      socket.on("error", reject);
    });
  }

  async request(destination: Destination, url: URL, options: http.RequestOptions): Promise<http.ClientRequest> {
    const proxy = this.#proxyFor(url);
    if (this.#transports.size >= MOST_TRANSPORTS) this.#transports.clear();
    const transport =
      this.#transports.get(url.origin) ??
      transportFor(url, proxy ? new Secret(proxy) : undefined, url.protocol === "https:" ? this.authorities : []);
    this.#transports.set(url.origin, transport);
    return (await transport).request(url, proxy ? options : { ...options, lookup: checkedLookup(destination) });
  }
}
