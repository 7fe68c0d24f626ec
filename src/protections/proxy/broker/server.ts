import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import type { Duplex } from "node:stream";
import { errorCode, UserError } from "../../../base/errors";
import type { Recorder } from "../../events";
import { forward, refuse } from "./forward";
import { authenticate, upstreamHeaders } from "./headers";
import { keyMatcherFor } from "./key-matcher";
import type { BrokerPlan, Route } from "./plan";
import { isModelRoute, upstreamUrl } from "./routes";
import { type Transport, transportFor } from "./transport";

function closeWith(socket: Duplex, status: string): void {
  socket.on("error", () => {}).end(`HTTP/1.1 ${status}\r\ncontent-length: 0\r\nconnection: close\r\n\r\n`);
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

  serve(plan: BrokerPlan, recorder: Recorder): void {
    let requests = 0;
    const keys = keyMatcherFor(plan.keys);
    const transports = new Map<Route, Promise<Transport>>();

    async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
      const [path = "", query = ""] = (request.url ?? "").split(/\?(.*)/s);
      const route = authenticate(request.headers, plan.keys);
      // Any local process can send these, so they must not be able to fill the log.
      if (!route) return refuse(response, 401, "that is not this launch's placeholder key");
      const isKnown = isModelRoute(route, request.method ?? "", path) && path.startsWith(route.basePath);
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
      const transport = transports.get(route) ?? transportFor(route, plan.authorities);
      transports.set(route, transport);
      const headers = upstreamHeaders(request.headers, route, plan.keys);
      forward(request, response, { transport: await transport, url: upstreamUrl(route, path, query), headers, keys });
    }

    this.#server.on("request", (request, response) =>
      answer(request, response).catch((error) =>
        error instanceof UserError
          ? refuse(response, 503, error.message)
          : refuse(response, 502, `cannot forward the request (${errorCode(error)})`),
      ),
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
