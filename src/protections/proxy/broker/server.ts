// The way in for an agent whose base URL points at envgate.
import type { IncomingMessage, ServerResponse } from "node:http";
import type { Recorder } from "../../events";
import { OutgoingClient } from "../forward/client";
import { type Body, forward } from "../forward/forwarder";
import { Listener } from "../forward/listener";
import { maskedBody } from "../forward/masked-body";
import { asRefusal, Refusal, type RefusalJson, refuseRequest, refuseTunnel } from "../forward/refusal";
import { ReplyMask } from "../forward/reply-mask";
import type { Mask } from "../mask/mask";
import { authenticate, gatewayHeaders, secretsOf, withKeys } from "./headers";
import type { BrokerPlan } from "./plan";
import { isModelRoute, upstreamUrl } from "./routes";

/** A model may think for minutes before its first byte. */
const SILENCE_MS = 600_000;
/** Only a POST to a model route has a body. Any other would go unmasked. */
const NO_BODY: Body = { bytes: Buffer.alloc(0) };

/** The shape that all three APIs' clients can show. */
const apiError: RefusalJson = (message, code) => ({ type: "error", error: { type: "api_error", code, message } });

/** Holds the real keys, and swaps them in for the placeholders that the agent sends. */
export class Broker {
  readonly #listener = new Listener("broker");

  /** Returns the origin that the plan must name. Nothing is answered until `serve`. */
  async listen(): Promise<string> {
    return `http://127.0.0.1:${await this.#listener.listen()}`;
  }

  serve(plan: BrokerPlan, recorder: Recorder, mask: Mask | undefined): void {
    let requests = 0;
    const client = new OutgoingClient(plan.client);
    const replyMask = new ReplyMask(plan.keys.flatMap(secretsOf));

    async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
      const [fullPath = "", query = ""] = (request.url ?? "").split(/\?(.*)/s);
      const route = authenticate(fullPath, request.headers, plan.keys);
      // Any local process can send these, so they must not be able to fill the log.
      if (!route) throw new Refusal(401, "that is not this launch's placeholder key");
      const path = fullPath.slice(route.prefix.length);
      const isKnown = isModelRoute(route, request.method ?? "", path);
      // The agent chooses a model's name, and all of an unknown path.
      const about = {
        id: ++requests,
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
      if (!isKnown) throw new Refusal(403, "the broker forwards model routes only");
      recorder.attempt({ event: "request", ...about });
      const url = upstreamUrl(route, path, query, request.headers);
      const body = request.method === "POST" ? mask && (await maskedBody(request, mask, about.id)) : NO_BODY;
      await forward(client, request, response, {
        url,
        // A compressor can hold back the events of a stream.
        headers: { ...withKeys(request.headers, route, plan.keys), "accept-encoding": "identity" },
        addedHeaders: gatewayHeaders(route),
        body,
        hasCredential: true,
        replyMask,
        silenceMs: SILENCE_MS,
        refusesRedirects: true,
      }).catch((error) => Promise.reject(asRefusal(error, `reach ${url.host}`)));
    }

    this.#listener.onRequest((request, response) =>
      answer(request, response).catch((error) => refuseRequest(response, error, apiError)),
    );
    // This status makes Codex fall back to plain HTTP at once.
    const noUpgrade = new Refusal(426, "the broker forwards plain HTTP only");
    this.#listener.onTunnel("upgrade", (_, socket) => refuseTunnel(socket, noUpgrade));
    this.#listener.onTunnel("connect", (_, socket) => refuseTunnel(socket, new Refusal(405, "the broker is no proxy")));
  }

  close(): void {
    this.#listener.close();
  }
}
