// Ends TLS for the hosts that a secret is bound to, and puts the real value into their requests.
import { once } from "node:events";
import type { IncomingHttpHeaders, IncomingMessage } from "node:http";
import type { Duplex } from "node:stream";
import { createSecureContext, type SecureContext, TLSSocket } from "node:tls";
import { WITHHELD } from "../../../policy/detect/redact";
import type { BoundSecret, Question, Route } from "../../bound-secret";
import type { OutgoingClient } from "../forward/client";
import type { Forwarding, Incoming } from "../forward/forwarder";
import { endToEnd } from "../forward/headers";
import { Refusal } from "../forward/refusal";
import { ReplyMask } from "../forward/reply-mask";
import { swapPlaceholders } from "../forward/swap";
import type { Authority } from "./authority";
import type { ConnectionLog } from "./connection-log";
import { checkedLookup, type Destination } from "./destination";
import { hostText, parseTarget, type Target } from "./host-pattern";
import { RequestToJudge, readStart } from "./proxied-request";
import type { Renewals } from "./renewals";
import { mayCarrySecret } from "./secret-headers";
import { noteUnswapped } from "./unswapped";

export interface BoundTunnel extends Destination {
  readonly secrets: readonly BoundSecret[];
  /** The client has given the proxy's password, or is inside the sandbox. Any other must know a placeholder. */
  readonly isKnownClient: boolean;
}

export interface BoundContext {
  readonly authority: Authority;
  readonly outgoing: OutgoingClient;
  readonly log: ConnectionLog;
  readonly renewals: Renewals;
  /** Told where a reply redirects to, and which such hosts its secret allows. */
  onRedirect(location: string, allowed: readonly string[]): void;
}

/** A wildcard has no end of names. */
const MOST_LEAVES = 256;
const LONGEST_ANSWER = 65_536;
const QUESTION_TIMEOUT_MS = 20_000;

/** The request's path and query. A server that hosts many names would hand the value to the one that the request names. */
function pathOf({ url = "", headers }: Incoming, tunnel: Target): string {
  const [, authority, rest] = /^(?:https|wss):\/\/([^/?]*)(.*)$/i.exec(url) ?? [];
  const path = authority === undefined ? url : `/${rest?.replace(/^\//, "")}`;
  const hosts = [authority, headers.host, headers[":authority"]].filter((it) => it !== undefined);
  const named = hosts.map((it) => parseTarget(String(it), tunnel.port));
  if (path.startsWith("/") && named.every((it) => it?.name === tunnel.name && it.port === tunnel.port)) return path;
  throw new Refusal(421, `this connection is for ${hostText(tunnel)} alone`);
}

/** For a client whose own settings have no token, or the guard's filler in place of one. */
function withAuthorization(headers: IncomingHttpHeaders, route: Route, tunnel: BoundTunnel): IncomingHttpHeaders {
  const { authorization = "" } = headers;
  const decoded = Buffer.from(authorization.replace(/^Basic +/i, ""), "base64").toString();
  const isFiller = `${authorization} ${decoded}`.includes(WITHHELD);
  if (!tunnel.isKnownClient || (authorization && !isFiller)) return headers;
  const chosen = tunnel.secrets
    .map((it) => it.authorizationFor?.(route, isFiller ? "filler" : "nothing"))
    .find(Boolean);
  return chosen ? { ...headers, authorization: chosen } : headers;
}

export class BoundHosts {
  readonly #leaves = new Map<string, SecureContext>();
  #mask: { mask: ReplyMask; renewals: number } | undefined;

  constructor(
    private readonly secrets: readonly BoundSecret[],
    private readonly context: BoundContext,
  ) {}

  /** HTTP/2 is for a client that speaks nothing else, such as gRPC's. */
  endTls(socket: Duplex, { name, secrets }: BoundTunnel): TLSSocket {
    if (this.#leaves.size >= MOST_LEAVES) this.#leaves.clear();
    const secureContext = this.#leaves.get(name) ?? createSecureContext(this.context.authority.leafFor(name));
    this.#leaves.set(name, secureContext);
    const ALPNProtocols = secrets.length > 0 ? ["http/1.1", "h2"] : ["http/1.1"];
    return new TLSSocket(socket, { isServer: true, secureContext, ALPNProtocols });
  }

  #replyMask(): ReplyMask {
    const { fetched } = this.context.renewals;
    if (this.#mask?.renewals !== fetched.length)
      this.#mask = { mask: new ReplyMask([...this.secrets, ...fetched]), renewals: fetched.length };
    return this.#mask.mask;
  }

  /** The secret's own rules have written the question, and name only its own hosts. */
  async #ask(
    secret: BoundSecret,
    { url, authorization, json }: Question,
    tunnel: BoundTunnel,
  ): Promise<string | undefined> {
    const given = { authorization, "user-agent": "envgate", "content-type": "application/json" };
    const { headers } = swapPlaceholders(given, [secret], () => true);
    const signal = AbortSignal.timeout(QUESTION_TIMEOUT_MS);
    const options = { method: json ? "POST" : "GET", headers, signal, lookup: checkedLookup(tunnel) };
    const request = await this.context.outgoing.request(url, options);
    const [reply] = (await once(request.on("error", () => {}).end(JSON.stringify(json)), "response")) as [
      IncomingMessage,
    ];
    const read = await readStart(reply, (bytes) => bytes.length >= LONGEST_ANSWER, LONGEST_ANSWER);
    if (!read?.hasEnded) reply.destroy();
    return reply.statusCode === 200 ? read?.bytes.toString() : undefined;
  }

  async forwardingOf(incoming: Incoming, tunnel: BoundTunnel): Promise<Forwarding> {
    const { log, renewals, onRedirect } = this.context;
    const { method = "GET" } = incoming;
    const written = pathOf(incoming, tunnel);
    const url = new URL(`https://${tunnel.name}:${tunnel.port}${written}`);
    const given = withAuthorization(endToEnd(incoming.headers), { method, url }, tunnel);
    const { headers, used } = swapPlaceholders(
      given,
      tunnel.secrets.map((secret) => renewals.current(secret)),
      (name, secret) => (secret.isForAnyHeader ? mayCarrySecret(name) : name === "authorization"),
    );
    let asking: BoundSecret;
    const request = new RequestToJudge(incoming, url, (question) => this.#ask(asking, question, tunnel));
    for (asking of used) {
      const refusal = await asking.refusal?.(request);
      log.use(asking.name, hostText(tunnel), method, refusal === undefined);
      if (refusal !== undefined) throw new Refusal(403, refusal);
    }
    noteUnswapped(this.secrets, { url, headers, body: incoming }, log);
    const body = request.parsedBody;
    // With another type, a host could read the same bytes as a form.
    if (body && !/^application\/[\w.+-]*json\b/.test(headers["content-type"] ?? ""))
      headers["content-type"] = "application/json";
    const hasCredential = used.length > 0;
    return {
      url,
      // The host must get the very route that the secret's rules have judged.
      path: hasCredential ? url.pathname + url.search : written,
      headers,
      body,
      hasCredential,
      replyMask: tunnel.secrets.length > 0 ? this.#replyMask() : undefined,
      hiddenMembers: used.flatMap((secret) => secret.hiddenMembers?.(url) ?? []),
      async beforeReply(status, { location = "" }) {
        for (const secret of used) onRedirect(location, secret.redirectHosts ?? []);
        if (status === 401) for (const secret of used) await renewals.renew(secret);
      },
    };
  }
}
