// Passes one HTTP request on, and its reply back.
import type { ClientRequest, IncomingHttpHeaders, IncomingMessage, ServerResponse } from "node:http";
import { pipeline } from "node:stream";
import { endToEnd } from "../broker/headers";
import { Refusal } from "./refusal";

/** The headers to send on, with the body framed as the client framed it. */
export function forwardedHeaders({ headers, method = "" }: IncomingMessage): IncomingHttpHeaders {
  const isChunked = headers["transfer-encoding"] !== undefined;
  const hasBody = isChunked || Number(headers["content-length"]) > 0;
  // A host that ignores such a body would read it as a request, whose own body is the next one: with a real value.
  const isBodyOdd = hasBody && !/^(POST|PUT|PATCH)$/.test(method);
  return {
    ...endToEnd(headers),
    ...(isChunked && { "transfer-encoding": "chunked" }),
    ...(isBodyOdd && { connection: "close" }),
  };
}

/** Sends the request's body, and gives the reply once its headers are in. */
export function exchange(
  request: IncomingMessage,
  response: ServerResponse,
  outgoing: ClientRequest,
): Promise<IncomingMessage> {
  return new Promise((resolve, reject) => {
    outgoing.on("response", resolve).on("error", reject);
    outgoing.on("close", () => reject(new Refusal(502, "the host closed the connection")));
    if (request.socket.destroyed) return void outgoing.destroy();
    response.on("close", () => {
      if (!response.writableFinished || !outgoing.writableFinished) outgoing.destroy();
      // The client's next request comes after what the host left unread of this one.
      request.unpipe(outgoing).resume();
    });
    request.pipe(outgoing);
  });
}

export function relayUnchanged(reply: IncomingMessage, response: ServerResponse): void {
  response.writeHead(reply.statusCode ?? 502, reply.statusMessage, endToEnd(reply.headers)).flushHeaders();
  pipeline(reply, response, () => {});
}
