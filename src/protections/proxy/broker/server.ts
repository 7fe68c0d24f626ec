import { createServer, type IncomingMessage, type OutgoingHttpHeaders, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import type { Duplex } from "node:stream";
import { errorCode, UserError } from "../../../base/errors";
import type { Recorder } from "../../events";
import { readBody, UnreadableBody } from "../mask/body";
import type { Mask } from "../mask/mask";
import { forward, refuse } from "./forward";
import { authenticate, upstreamHeaders } from "./headers";
import { keyMatcherFor } from "./key-matcher";
import type { BrokerPlan } from "./plan";
import { isModelRoute, upstreamUrl } from "./routes";
import { type Transport, transportFor } from "./transport";

function closeWith(socket: Duplex, status: string): void {
  socket.on("error", () => {}).end(`HTTP/1.1 ${status}\r\ncontent-length: 0\r\nconnection: close\r\n\r\n`);
}

/** A body with no secret goes on as it came. */
async function maskedContent(request: IncomingMessage, headers: OutgoingHttpHeaders, mask: Mask, id: number) {
  const received = await readBody(request);
  const masked = await mask.apply(received, request.headers["content-encoding"], id);
  const body = masked ?? received;
  const { "content-encoding": _coding, ...uncompressed } = headers;
  return { body, headers: { ...(masked ? uncompressed : headers), "content-length": body.length } };
}

function refuseFor(response: ServerResponse, error: unknown): void {
  if (error instanceof UnreadableBody) refuse(response, error.status, error.message);
  else if (error instanceof UserError) refuse(response, 503, error.message);
  else refuse(response, 502, `cannot forward the request (${errorCode(error)})`);
}

/** Holds the real keys, and swaps them in for the placeholders that the agent sends. */
export class Broker {
  readonly #server = createServer({ noDelay: true, requestTimeout: 0, keepAliveTimeout: 120_000 });

  /** Returns the origin that the plan must name. Nothing is answered until `serve`. */
  listen(): Promise<string> {
    return new Promise((resolve, reject) => {
      this.#server.on("error", (error) =>
        reject(new UserError(`the broker cannot listen on loopback (${errorCode(error)}).`, "Bring loopback up.")),
      );
      this.#server.listen(0, "127.0.0.1", () =>
        resolve(`http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`),
      );
    });
  }

  serve(plan: BrokerPlan, recorder: Recorder, mask: Mask | undefined): void {
    let requests = 0;
    const keys = keyMatcherFor(plan.keys);
    const transports = new Map<string, Promise<Transport>>();

    async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
      const [fullPath = "", query = ""] = (request.url ?? "").split(/\?(.*)/s);
      const route = authenticate(fullPath, request.headers, plan.keys);
      // Any local process can send these, so they must not be able to fill the log.
      if (!route) return refuse(response, 401, "that is not this launch's placeholder key");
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
      if (!isKnown) return refuse(response, 403, "the broker forwards model routes only");
      recorder.attempt({ event: "request", ...about });
      const url = upstreamUrl(route, path, query, request.headers);
      const headers = upstreamHeaders(request.headers, route, plan.keys);
      const content = mask && request.method === "POST" && (await maskedContent(request, headers, mask, about.id));
      const transport = transports.get(url.origin) ?? transportFor(url, route.proxy, plan.authorities);
      transports.set(url.origin, transport);
      forward(request, response, { transport: await transport, url, headers, keys, ...content });
    }

    this.#server.on("request", (request, response) =>
      answer(request, response).catch((error) => refuseFor(response, error)),
    );
    // This status makes Codex fall back to plain HTTP at once.
    this.#server.on("upgrade", (_request, socket) => closeWith(socket, "426 Upgrade Required"));
    this.#server.on("connect", (_request, socket) => closeWith(socket, "405 Method Not Allowed"));
  }

  close(): void {
    this.#server.close();
    this.#server.closeAllConnections();
  }
}
