// Passes on a WebSocket that envgate does not read.
import type { ClientRequest } from "node:http";
import type { Duplex } from "node:stream";
import { asRefusal, Refusal, refuseTunnel } from "./refusal";

export function relayUpgrade(client: Duplex, outgoing: ClientRequest): void {
  client.on("close", () => outgoing.destroy());
  outgoing.on("error", (error) => refuseTunnel(client, asRefusal(error)));
  outgoing.on("response", ({ statusCode = 502 }) =>
    refuseTunnel(client, new Refusal(statusCode, "the host refused the WebSocket")),
  );
  outgoing.end().on("upgrade", ({ rawHeaders }, upstream, head) => {
    const lines = rawHeaders.map((part, index) => (index % 2 === 0 ? `${part}: ` : `${part}\r\n`));
    client.write(`HTTP/1.1 101 Switching Protocols\r\n${lines.join("")}\r\n`);
    upstream.on("error", () => client.destroy()).unshift(head);
    client.on("close", () => upstream.destroy());
    client.pipe(upstream).pipe(client);
  });
}
