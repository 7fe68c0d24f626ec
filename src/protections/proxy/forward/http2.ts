// Passes on the streams of a client that speaks only HTTP/2, over one connection of the same kind to the host.
import { once } from "node:events";
import type { IncomingHttpHeaders } from "node:http";
import {
  type ClientHttp2Session,
  connect,
  constants,
  createServer,
  type Http2ServerRequest,
  type Http2ServerResponse,
} from "node:http2";
import { pipeline } from "node:stream/promises";
import type { TLSSocket } from "node:tls";
import { type Forwarding, headersToSend } from "./forwarder";
import { Refusal, refuseRequest } from "./refusal";

const MOST_STREAMS = 100;

const withoutPseudo = (headers: IncomingHttpHeaders): IncomingHttpHeaders =>
  Object.fromEntries(Object.entries(headers).filter(([name]) => !name.startsWith(":")));

async function forwardStream(
  session: ClientHttp2Session,
  request: Http2ServerRequest,
  response: Http2ServerResponse,
  forwarding: Forwarding,
): Promise<void> {
  const { url, path, body, replyMask } = forwarding;
  const { connection: _connection, ...headers } = withoutPseudo(headersToSend(request, forwarding));
  const route = {
    ":method": request.method,
    ":authority": url.host,
    ":path": path,
    ...(request.headers.te && { te: "trailers" }),
  };
  const reply = session.request({ ...headers, ...route }, { endStream: request.stream.endAfterHeaders });
  response.on("close", () => reply.destroy());
  reply
    .on("error", () => {})
    .on("trailers", (trailers) => response.addTrailers(replyMask?.headersOf(trailers) ?? trailers));
  if (body) reply.end(body.bytes);
  else if (!reply.writableEnded) request.pipe(reply);
  const closed = once(reply, "close").then(() => Promise.reject(new Refusal(502, "the host closed the stream")));
  const [all, flags] = (await Promise.race([once(reply, "response"), closed])) as [IncomingHttpHeaders, number];
  const status = Number(all[":status"]);
  const received = withoutPseudo(all);
  await forwarding.beforeReply?.(status, received);
  const hasBody = (flags & constants.NGHTTP2_FLAG_END_STREAM) === 0;
  const masked = await replyMask?.apply(reply, received, { hasBody, hiddenMembers: forwarding.hiddenMembers });
  const sent = { ...(masked?.headers ?? received) };
  if (forwarding.hasCredential) delete sent["set-cookie"];
  // gRPC gives an error as headers that end the stream.
  if (!hasBody) return response.stream.respond({ ...sent, ":status": status }, { endStream: true });
  response.writeHead(status, sent);
  await pipeline([...(masked?.streams ?? [reply]), response], { end: false });
  // If the host was cut off, so is the client: a clean end would pass half a reply for a whole one.
  if (reply.rstCode || session.destroyed) response.stream.destroy(new Error("the host closed the stream"));
  else response.end();
}

export function serveHttp2(
  client: TLSSocket,
  connectToHost: () => Promise<TLSSocket>,
  forwardingOf: (request: Http2ServerRequest) => Promise<Forwarding>,
): void {
  let opening: Promise<ClientHttp2Session> | undefined;
  async function open({ origin }: URL): Promise<ClientHttp2Session> {
    const socket = await connectToHost();
    const session = connect(origin, { createConnection: () => socket, settings: { enablePush: false } });
    if (client.destroyed) session.destroy();
    client.on("close", () => session.destroy());
    const forget = (): void => (opening = undefined);
    return session
      .on("error", () => {})
      .once("goaway", forget)
      .once("close", forget);
  }
  async function answer(request: Http2ServerRequest, response: Http2ServerResponse): Promise<void> {
    const forwarding = await forwardingOf(request);
    opening ??= open(forwarding.url).catch((error) => {
      opening = undefined;
      throw error;
    });
    await forwardStream(await opening, request, response, forwarding);
  }
  const server = createServer({ settings: { maxConcurrentStreams: MOST_STREAMS } }, (request, response) =>
    answer(request, response).catch((error) => refuseRequest(response, error, undefined)),
  );
  // Node's own TLS server clears this after the handshake, and its HTTP/2 session waits until then.
  Object.assign(client, { secureConnecting: false });
  server.emit("connection", client);
}
