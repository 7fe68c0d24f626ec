import type { IncomingMessage, OutgoingHttpHeaders, ServerResponse } from "node:http";
import { pipeline, Transform } from "node:stream";
import { errorCode } from "../../../base/errors";
import { StreamReplacer } from "../../../policy/matcher/stream-replacer";
import { decodersFor } from "./encodings";
import { replyHeaders } from "./headers";
import type { KeyMatcher } from "./key-matcher";
import type { Transport } from "./transport";

/** A model may think for minutes before its first byte. */
const SILENCE_MS = 600_000;

/** In the shape that all three APIs' clients can show. */
export function refuse(response: ServerResponse, status: number, message: string): void {
  if (response.headersSent) return void response.destroy();
  response.writeHead(status, { "content-type": "application/json" });
  response.end(
    JSON.stringify({ type: "error", error: { type: "api_error", code: status, message: `envgate: ${message}` } }),
  );
}

export function withPlaceholders(keys: KeyMatcher): Transform {
  const replacer = new StreamReplacer(keys, String);
  return new Transform({
    transform: (chunk: Buffer, _encoding, done) => done(null, replacer.push(chunk)),
    flush: (done) => done(null, replacer.end()),
  });
}

function relayReply(reply: IncomingMessage, response: ServerResponse, keys: KeyMatcher): void {
  const status = reply.statusCode ?? 502;
  const decoding = decodersFor(reply.headers);
  const isRedirect = status >= 300 && status < 400 && status !== 304;
  if (!decoding || isRedirect || status < 200) {
    reply.destroy();
    const why = isRedirect ? "redirected, which the broker does not follow" : "sent an unknown status or encoding";
    refuse(response, 502, `the upstream ${why}`);
    return;
  }
  response.writeHead(status, replyHeaders(reply.headers, keys));
  response.flushHeaders();
  // If the upstream is cut off, so is the agent: a clean end would pass half an answer for a whole one.
  pipeline([reply, ...decoding, withPlaceholders(keys), response], () => {});
}

export interface Forwarding {
  readonly transport: Transport;
  readonly url: URL;
  readonly headers: OutgoingHttpHeaders;
  readonly keys: KeyMatcher;
  /** The body, if it has been read already. */
  readonly body?: Buffer;
}

export function forward(
  request: IncomingMessage,
  response: ServerResponse,
  { transport, url, headers, keys, body }: Forwarding,
): void {
  // The agent can leave while the transport loads.
  if (response.destroyed) return;
  // Node does not frame a GET's body. The upstream would take it for a request of the agent's own making, whose body
  // is whatever comes next on that connection: a real key.
  const hasBody = request.method === "POST";
  const { "content-length": _length, ...bodiless } = headers;
  const options = { method: request.method, headers: hasBody ? headers : bodiless, timeout: SILENCE_MS };
  const outgoing = transport.request(url, options);
  const giveUp = (): void => {
    if (!response.writableEnded) refuse(response, 504, `${url.host} went silent`);
    outgoing.destroy();
  };
  // The socket's own timeout does not run while a proxy is still being asked for the socket.
  const unconnected = setTimeout(giveUp, SILENCE_MS).unref();
  outgoing.on("socket", () => clearTimeout(unconnected));
  outgoing.on("timeout", giveUp);
  outgoing.on("response", (reply) => relayReply(reply, response, keys));
  outgoing.on("upgrade", (reply) => relayReply(reply, response, keys));
  outgoing.on("error", (error) => {
    // Once a reply has begun, its own stream tells whether it is whole.
    if (!response.headersSent) refuse(response, 502, `cannot reach ${url.host} (${errorCode(error)})`);
  });
  response.on("close", () => {
    clearTimeout(unconnected);
    if (!response.writableFinished || !outgoing.writableFinished) outgoing.destroy();
    // The agent's next request on this connection comes after what the upstream left unread of this one.
    request.unpipe(outgoing).resume();
  });
  if (hasBody && body) outgoing.end(body);
  else if (hasBody) request.pipe(outgoing);
  else outgoing.end();
}
