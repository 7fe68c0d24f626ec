import { once } from "node:events";
import { createServer } from "node:http";
import { expect, it, onTestFinished } from "vitest";
import { OutgoingClient } from "../../src/protections/proxy/forward/client";

it.each(["/a?b=1", "//other.invalid/a", "//"])(
  "asks the user's proxy for the same host with the path %s",
  async (path) => {
    const proxy = createServer((request, response) => response.end(request.url)).listen(0, "127.0.0.1");
    onTestFinished(() => void proxy.close().closeAllConnections());
    await once(proxy, "listening");
    const host = { platform: "linux", env: new Map([["http_proxy", `http://127.0.0.1:${proxy.address().port}`]]) };
    const client = new OutgoingClient({ host, authorities: [], isLoopbackDirect: true });
    const url = new URL(`http://allowed.invalid:8080${path}`);
    const request = await client.request(url, { path });
    const [reply] = await once(request.end(), "response");
    expect((await reply.toArray()).join("")).toBe(url.href);
  },
);
