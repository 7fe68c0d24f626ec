// Passes on a WebSocket.
import type { IncomingMessage, OutgoingHttpHeaders } from "node:http";
import { type Duplex, pipeline } from "node:stream";
import type { OutgoingClient } from "./client";
import { type Forwarding, headersToSend } from "./forwarder";
import { endToEnd } from "./headers";
import { Refusal } from "./refusal";

const headText = (headers: OutgoingHttpHeaders): string =>
  Object.entries(headers)
    .flatMap(([name, value]) => [value].flat().map((it) => `${name}: ${it}\r\n`))
    .join("");

/** Resolves once the host has agreed. If it rejects, the caller answers with a refusal. */
export async function relayUpgrade(
  outgoing: OutgoingClient,
  request: IncomingMessage,
  client: Duplex,
  forwarding: Forwarding,
): Promise<void> {
  const { url, path = url.pathname + url.search, lookup, socket, replyMask } = forwarding;
  const upgrade = { connection: "Upgrade", upgrade: "websocket" };
  const { "content-length": _length, "transfer-encoding": _coding, ...headers } = headersToSend(request, forwarding);
  // A compressed message could not be searched for the secret.
  if (replyMask) delete headers["sec-websocket-extensions"];
  const sent = await outgoing.request(url, { path, headers: { ...headers, ...upgrade }, lookup }, socket);
  client.on("close", () => sent.destroy());
  const [reply, upstream] = await new Promise<[IncomingMessage, Duplex?]>((resolve, reject) => {
    sent.on("error", reject).on("response", (it) => resolve([it]));
    sent.end().on("upgrade", (it, connection, head) => {
      connection.on("error", () => client.destroy()).unshift(head);
      resolve([it, connection]);
    });
  });
  const { statusCode = 502 } = reply;
  await forwarding.beforeReply?.(statusCode, reply.headers);
  if (!upstream) throw new Refusal(statusCode, "the host refused the WebSocket");
  const received = replyMask?.headersOf(reply.headers) ?? endToEnd(reply.headers);
  if (forwarding.hasCredential) delete received["set-cookie"];
  client.write(`HTTP/1.1 101 Switching Protocols\r\n${headText({ ...received, ...upgrade })}\r\n`);
  client.on("close", () => upstream.destroy()).pipe(upstream);
  pipeline([upstream, ...(replyMask ? [replyMask.inMessages()] : []), client], () => {});
}
