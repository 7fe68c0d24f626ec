// Ends TLS for the hosts that a secret is bound to, and passes their requests on with the real value.
import type { IncomingMessage, ServerResponse } from "node:http";
import type { Duplex } from "node:stream";
import { createSecureContext, type SecureContext, TLSSocket } from "node:tls";
import type { BoundSecret } from "../../bound-secret";
import { withoutRerouting } from "../broker/headers";
import type { Authority } from "./authority";
import type { ConnectionLog } from "./connection-log";
import type { Destination, Dialer } from "./dialer";
import { hostText, parseTarget, type Target } from "./host-pattern";
import { Refusal } from "./refusal";
import { exchange, forwardedHeaders } from "./relay";
import { ReplyMask } from "./reply-mask";
import { swapPlaceholders } from "./swap";

export interface BoundTunnel extends Destination {
  readonly secrets: readonly BoundSecret[];
}

/** A wildcard has no end of names. */
const MOST_LEAVES = 256;

/** The request's path and query. A server that hosts many names would hand the value to the one that the request names. */
function pathOf({ url = "", headers }: IncomingMessage, tunnel: Target): string {
  const [, authority, rest] = /^https:\/\/([^/]*)(.*)$/i.exec(url) ?? [];
  const path = authority === undefined ? url : rest || "/";
  const named = [authority, headers.host].flatMap((it) => (it === undefined ? [] : [parseTarget(it, tunnel.port)]));
  if (path.startsWith("/") && named.every((it) => it?.name === tunnel.name && it.port === tunnel.port)) return path;
  throw new Refusal(421, `this connection is for ${hostText(tunnel)} alone`);
}

export class BoundHosts {
  readonly #leaves = new Map<string, SecureContext>();
  readonly #mask: ReplyMask;

  constructor(
    secrets: readonly BoundSecret[],
    private readonly authority: Authority,
    private readonly dialer: Dialer,
    private readonly log: ConnectionLog,
  ) {
    this.#mask = new ReplyMask(secrets);
  }

  endTls(socket: Duplex, name: string): TLSSocket {
    if (this.#leaves.size >= MOST_LEAVES) this.#leaves.clear();
    const secureContext = this.#leaves.get(name) ?? createSecureContext(this.authority.leafFor(name));
    this.#leaves.set(name, secureContext);
    return new TLSSocket(socket, { isServer: true, secureContext, ALPNProtocols: ["http/1.1"] });
  }

  async answer(request: IncomingMessage, response: ServerResponse, tunnel: BoundTunnel): Promise<void> {
    const { method = "GET" } = request;
    const written = pathOf(request, tunnel);
    const url = new URL(`https://${tunnel.name}:${tunnel.port}${written}`);
    const { headers, used } = swapPlaceholders(forwardedHeaders(request), tunnel.secrets);
    for (const secret of used) {
      const refusal = secret.refusal?.({ method, url });
      this.log.use(secret.name, hostText(tunnel), method, refusal === undefined);
      if (refusal !== undefined) throw new Refusal(403, refusal);
    }
    const isSignedIn = used.length > 0;
    // Only an encoding that can be undone can be searched.
    headers["accept-encoding"] = /\bgzip\b/.test(String(headers["accept-encoding"])) ? "gzip" : "identity";
    const outgoing = await this.dialer.request(tunnel, url, {
      method,
      // The host must get the very route that the secret's rules have judged.
      path: isSignedIn ? url.pathname + url.search : written,
      headers: isSignedIn ? withoutRerouting(headers) : headers,
    });
    this.#mask.relay(request, await exchange(request, response, outgoing), response, isSignedIn);
  }
}
