// Notices a placeholder that goes to a host as it is, since the host's own error would not say why the key is wrong.
import type { IncomingHttpHeaders } from "node:http";
import type { Readable } from "node:stream";
import type { BoundSecret } from "../../bound-secret";
import type { ConnectionLog } from "./connection-log";

const MOST_BODY_BYTES = 65_536;

export function noteUnswapped(
  secrets: readonly BoundSecret[],
  { url, headers, body }: { url: URL; headers: IncomingHttpHeaders; body: Readable },
  log: ConnectionLog,
): void {
  function look(text: string, place: string): void {
    const spellings = (placeholder: string): string[] => [placeholder, encodeURIComponent(placeholder)];
    for (const { name, placeholder } of secrets)
      if (spellings(placeholder).some((it) => text.includes(it))) log.unswapped(name, `${place} to ${url.origin}`);
  }
  if (secrets.length === 0) return;
  look(url.href, "a URL");
  // The command chooses a header's name, so only a plain one is shown.
  for (const [name, value] of Object.entries(headers))
    look(String(value), /^[a-z-]{1,30}$/.test(name) ? `the header ${name}` : "a header");
  let start = "";
  function onData(chunk: Buffer): void {
    start += chunk.toString("latin1", 0, MOST_BODY_BYTES);
    look(start, "a body");
    if (start.length >= MOST_BODY_BYTES) body.off("data", onData);
  }
  // Paused first, so that the listener does not start the flow before the body has somewhere to go.
  body.pause().on("data", onData);
}
