// Ends TLS for the hosts that a secret is bound to, and puts the real value into their requests.
import type { IncomingMessage } from "node:http";
import type { Duplex } from "node:stream";
import { createSecureContext, type SecureContext, TLSSocket } from "node:tls";
import type { BoundSecret } from "../../bound-secret";
import type { Forwarding } from "../forward/forwarder";
import { endToEnd } from "../forward/headers";
import { Refusal } from "../forward/refusal";
import { ReplyMask } from "../forward/reply-mask";
import { swapPlaceholders } from "../forward/swap";
import type { Authority } from "./authority";
import type { ConnectionLog } from "./connection-log";
import type { Destination } from "./destination";
import { hostText, parseTarget, type Target } from "./host-pattern";

export interface BoundTunnel extends Destination {
  readonly secrets: readonly BoundSecret[];
}

/** A wildcard has no end of names. */
const MOST_LEAVES = 256;

const SIGN_IN_HEADER = /(^|-)(authorization|api-?key|token|(subscription|auth|access)-key)$/;
/** An object store keeps these with the object, and shows them to whoever reads it. */
const STORED_HEADER = /-meta-/;

const isSignInHeader = (name: string): boolean => SIGN_IN_HEADER.test(name) && !STORED_HEADER.test(name);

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

  forwardingOf(request: IncomingMessage, tunnel: BoundTunnel): Forwarding {
    const { method = "GET" } = request;
    const written = pathOf(request, tunnel);
    const url = new URL(`https://${tunnel.name}:${tunnel.port}${written}`);
    const { headers, used } = swapPlaceholders(endToEnd(request.headers), tunnel.secrets, isSignInHeader);
    for (const secret of used) {
      const refusal = secret.refusal?.({ method, url });
      this.log.use(secret.name, hostText(tunnel), method, refusal === undefined);
      if (refusal !== undefined) throw new Refusal(403, refusal);
    }
    const hasCredential = used.length > 0;
    // The host must get the very route that the secret's rules have judged.
    const path = hasCredential ? url.pathname + url.search : written;
    return { url, path, headers, hasCredential, replyMask: tunnel.secrets.length > 0 ? this.#mask : undefined };
  }
}
