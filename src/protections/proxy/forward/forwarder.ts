// Passes one request on, and its reply back. The broker and the proxy decide whether it may go, and where.
import type { ClientRequest, IncomingHttpHeaders, IncomingMessage, ServerResponse } from "node:http";
import type { LookupFunction, Socket } from "node:net";
import { pipeline, type Readable } from "node:stream";
import type { OutgoingClient } from "./client";
import { announcesBody, endToEnd, withoutRerouting } from "./headers";
import { Refusal } from "./refusal";
import type { ReplyMask } from "./reply-mask";

/** A request of either version of HTTP. */
export interface Incoming extends Readable {
  readonly method?: string | undefined;
  readonly url?: string | undefined;
  readonly headers: IncomingHttpHeaders;
}

export interface Body {
  readonly bytes: Buffer;
  readonly encoding?: string | undefined;
}

export interface Forwarding {
  readonly url: URL;
  /** Sent in place of the URL's path and query, which are normalised. */
  readonly path?: string;
  /** The request's own, with any placeholder swapped. */
  readonly headers: IncomingHttpHeaders;
  /** The user's own, which are sent even if they choose a route. */
  readonly addedHeaders?: IncomingHttpHeaders;
  /** Sent in place of the request's own body, which is otherwise streamed. */
  readonly body?: Body | undefined;
  /** A request with a credential cannot be rerouted by a header, and gets no cookie. */
  readonly hasCredential: boolean;
  readonly replyMask?: ReplyMask;
  /** The members of a JSON reply that are emptied. */
  readonly hiddenMembers?: readonly string[];
  readonly lookup?: LookupFunction;
  /** A connection to the host that is open already. */
  readonly socket?: Socket;
  /** How long the host may send nothing. */
  readonly silenceMs?: number;
  readonly refusesRedirects?: boolean;
  /** The client gets the reply once this has resolved. */
  readonly beforeReply?: (status: number, headers: IncomingHttpHeaders) => Promise<void>;
  /** Sees the reply as it starts on its way to the client. */
  readonly onReply?: (reply: IncomingMessage) => void;
}

function withFraming(headers: IncomingHttpHeaders, request: Incoming, body?: Body): IncomingHttpHeaders {
  if (!body) return request.headers["transfer-encoding"] ? { ...headers, "transfer-encoding": "chunked" } : headers;
  const { "content-length": _length, "content-encoding": _encoding, ...unframed } = headers;
  if (body.bytes.length > 0) unframed["content-length"] = String(body.bytes.length);
  if (body.encoding) unframed["content-encoding"] = body.encoding;
  return unframed;
}

export function headersToSend(request: Incoming, forwarding: Forwarding): IncomingHttpHeaders {
  const headers = withFraming(endToEnd(forwarding.headers), request, forwarding.body);
  // A host that ignores such a body would read it as a request, whose own body is the next one: with a real value.
  if (announcesBody(headers) && !/^(POST|PUT|PATCH)$/.test(request.method ?? "")) headers.connection = "close";
  // Only an encoding that can be undone can be searched.
  const searchable = /\bgzip\b/.test(String(headers["accept-encoding"])) ? "gzip" : "identity";
  if (forwarding.replyMask) headers["accept-encoding"] = searchable;
  if (forwarding.replyMask && headers["grpc-accept-encoding"]) headers["grpc-accept-encoding"] = "identity";
  const allowed = forwarding.hasCredential ? withoutRerouting(headers) : headers;
  return { ...allowed, ...forwarding.addedHeaders };
}

function limitSilence(outgoing: ClientRequest, ms: number, onSilence: () => void): void {
  // The socket's own timeout does not run while a proxy is still being asked for the socket.
  const unconnected = setTimeout(onSilence, ms).unref();
  for (const event of ["socket", "close"]) outgoing.on(event, () => clearTimeout(unconnected));
  outgoing.on("timeout", onSilence);
}

/** Sends the body, and gives the reply once its headers are in. */
function exchange(
  request: IncomingMessage,
  response: ServerResponse,
  outgoing: ClientRequest,
  { url, body, silenceMs }: Forwarding,
): Promise<IncomingMessage> {
  return new Promise((resolve, reject) => {
    const giveUp = (status: number, message: string): void => {
      reject(new Refusal(status, message));
      outgoing.destroy();
    };
    // Once a reply has begun, its own stream tells whether it is whole.
    outgoing.on("response", resolve).on("error", reject);
    outgoing.on("close", () => reject(new Refusal(502, "the host closed the connection")));
    if (request.socket.destroyed) return giveUp(502, "the client has left");
    if (silenceMs) limitSilence(outgoing, silenceMs, () => giveUp(504, `${url.host} went silent`));
    response.on("close", () => {
      if (!response.writableFinished || !outgoing.writableFinished) outgoing.destroy();
      // The client's next request comes after what the host left unread of this one.
      request.unpipe(outgoing).resume();
    });
    if (body) outgoing.end(body.bytes);
    else request.pipe(outgoing);
  });
}

async function relay(reply: IncomingMessage, response: ServerResponse, forwarding: Forwarding): Promise<void> {
  const { replyMask, hiddenMembers } = forwarding;
  const { statusCode: status = 0, statusMessage: phrase = "" } = reply;
  if (status < 200) throw new Refusal(502, "the host's reply has an unknown status");
  const isRedirect = status >= 300 && status < 400 && status !== 304;
  if (isRedirect && forwarding.refusesRedirects)
    throw new Refusal(502, "the host redirected, which envgate does not follow");
  const hasBody = response.req.method !== "HEAD" && status !== 204 && status !== 304;
  await forwarding.beforeReply?.(status, reply.headers);
  const masked = await replyMask?.apply(reply, reply.headers, { hasBody, hiddenMembers });
  const headers = masked?.headers ?? endToEnd(reply.headers);
  // A session that the credential opened would be another credential, in the command's hands.
  if (forwarding.hasCredential) delete headers["set-cookie"];
  response.writeHead(status, replyMask?.masked(phrase) ?? phrase, headers).flushHeaders();
  // If the host is cut off, so is the client: a clean end would pass half a reply for a whole one.
  pipeline([...(masked?.streams ?? [reply]), response], () => {});
  forwarding.onReply?.(reply);
}

/** Resolves once the reply has begun. If it rejects, the caller answers with a refusal. */
export async function forward(
  client: OutgoingClient,
  request: IncomingMessage,
  response: ServerResponse,
  forwarding: Forwarding,
): Promise<void> {
  const { url, path = url.pathname + url.search, lookup, socket, silenceMs: timeout } = forwarding;
  const headers = headersToSend(request, forwarding);
  const outgoing = await client.request(url, { method: request.method, path, headers, lookup, timeout }, socket);
  const reply = await exchange(request, response, outgoing, forwarding);
  try {
    await relay(reply, response, forwarding);
  } catch (error) {
    reply.destroy();
    throw error;
  }
}
