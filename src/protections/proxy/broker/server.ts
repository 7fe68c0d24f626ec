// The way in for an agent whose base URL points at envgate.

import type { IncomingMessage, ServerResponse } from "node:http";
import type { Socket } from "node:net";
import { orUndefined } from "../../../base/errors";
import { listOf } from "../../../base/text";
import { countAs } from "../../../system/connection-limit";
import { warn } from "../../../system/messages";
import type { Recorder } from "../../events";
import { OutgoingClient } from "../forward/client";
import { type Body, forward } from "../forward/forwarder";
import { Listener } from "../forward/listener";
import { maskedBody } from "../forward/masked-body";
import { asRefusal, Refusal, type RefusalJson, refuseRequest, refuseTunnel } from "../forward/refusal";
import { ReplyMask } from "../forward/reply-mask";
import type { HookAnswerer } from "../hooks/answerer";
import type { Mask } from "../mask/mask";
import { authenticate, credentialsInUrl, gatewayHeaders, secretsOf, signInOf, withKeys } from "./headers";
import type { BrokerPlan } from "./plan";
import { isModelRoute, upstreamUrl } from "./routes";

/** A model may think for minutes before its first byte. */
const SILENCE_MS = 600_000;
/** What a GET is sent with. A body there would go unmasked. */
const NO_BODY: Body = { bytes: Buffer.alloc(0) };

const MOST_NAMED_ROUTES = 10;

/** The agent chooses the path, so only its plain words are shown. */
const withoutIds = (path: string): string =>
  path
    .split("/", 8)
    .map((part) => (/^([a-z_]{0,15}|v\d\w{0,5})$/.test(part) ? part : "*"))
    .join("/");

/** The shape that all three APIs' clients can show. */
const apiError: RefusalJson = (message, code) => ({ type: "error", error: { type: "api_error", code, message } });

/** Holds the real keys, and swaps them in for the placeholders that the agent sends. */
export class Broker {
  readonly #listener = new Listener();
  /** The routes that were refused the brokered key. */
  readonly #refused = new Set<string>();
  /** Whether the agent has sent anything to its model through here. */
  hasSeenRequest = false;
  #requests = 0;

  accept(socket: Socket): void {
    this.#listener.accept(socket);
    countAs(socket, "the broker");
  }

  serve(plan: BrokerPlan, recorder: Recorder, mask: Mask | undefined, hooks?: HookAnswerer): void {
    const refused = this.#refused;
    const client = new OutgoingClient(plan.client);
    const replyMask = new ReplyMask(plan.keys.flatMap(secretsOf));

    // The agent takes a while to start, and this work would otherwise delay its first request.
    mask?.prepare();
    for (const { baseUrl } of plan.keys) orUndefined(() => client.prepare(new URL(baseUrl)));

    const answer = async (request: IncomingMessage, response: ServerResponse): Promise<void> => {
      if (hooks?.isFor(request)) return hooks.answer(request, response);
      const [fullPath = "", query = ""] = (request.url ?? "").split(/\?(.*)/s);
      const route = authenticate(fullPath, plan.keys);
      const signIn = route && signInOf(request.headers, route, plan.keys);
      // Any local process can send these, so they must not be able to fill the log.
      if (!route || signIn === "stale" || (route.key && signIn === "own" && !plan.takesOtherKeys))
        throw new Refusal(401, "that is not this launch's address and placeholder key");
      const isBrokered = signIn === "brokered";
      const path = fullPath.slice(route.prefix.length);
      const isKnown = isModelRoute(route, request.method ?? "", path);
      // The agent chooses a model's name, and all of an unknown path.
      const about = {
        id: ++this.#requests,
        route: isKnown ? `${request.method} ${path.replace(/(?<=\/models\/)[^:]+/, "*")}` : "other",
      };
      const start = Date.now();
      response.on("close", () => {
        recorder.note({
          event: "response",
          ...about,
          status: response.headersSent ? response.statusCode : 0,
          ms: Date.now() - start,
        });
      });
      // Besides the key, the broker holds a gateway's URL and the client certificate, and any request uses those.
      const lendsCredential =
        isBrokered || (route.key && (credentialsInUrl(route).length > 0 || plan.client.clientCertificate));
      if (!isKnown && (lendsCredential || !path.startsWith(route.basePath))) {
        if (refused.size < MOST_NAMED_ROUTES) refused.add(`${request.method} ${withoutIds(path)}`);
        throw new Refusal(403, "the broker lends the key to model routes only. To lift that: --agent-key pass");
      }
      this.hasSeenRequest ||= isKnown && request.method === "POST";
      recorder.attempt({ event: "request", ...about });
      const url = upstreamUrl(route, path, query, request.headers);
      const body = /^(GET|HEAD)$/.test(request.method ?? "")
        ? NO_BODY
        : mask && (await maskedBody(request, mask, about.id, isKnown));
      const headers = isBrokered ? withKeys(request.headers, route, plan.keys) : request.headers;
      await forward(client, request, response, {
        url,
        // A compressor can hold back the events of a stream.
        headers: { ...headers, "accept-encoding": "identity" },
        addedHeaders: isBrokered ? gatewayHeaders(route) : {},
        body,
        hasCredential: true,
        replyMask,
        silenceMs: SILENCE_MS,
        refusesRedirects: true,
      }).catch((error) => Promise.reject(asRefusal(error, `reach ${url.host}`)));
    };

    this.#listener.onRequest((request, response) =>
      answer(request, response).catch((error) => refuseRequest(response, error, apiError)),
    );
    // This status makes Codex fall back to plain HTTP at once.
    const noUpgrade = new Refusal(426, "the broker forwards plain HTTP only");
    this.#listener.onTunnel("upgrade", (_, socket) => refuseTunnel(socket, noUpgrade));
    this.#listener.onTunnel("connect", (_, socket) => refuseTunnel(socket, new Refusal(405, "the broker is no proxy")));
  }

  /** For a request that came in through the proxy. */
  maskForProxy(request: IncomingMessage, mask: Mask | undefined, isModelRoute: boolean): Promise<Body> {
    if (!mask) throw new Refusal(503, "the mask is not running");
    this.hasSeenRequest ||= isModelRoute;
    return maskedBody(request, mask, ++this.#requests, isModelRoute);
  }

  close(): void {
    this.#listener.close();
    if (this.#refused.size === 0) return;
    warn(`the broker kept the key from ${listOf([...this.#refused])}. If the agent needs that: --agent-key pass`);
  }
}
