import { once } from "node:events";
import { createServer } from "node:http";
import https from "node:https";
import { expect, it, onTestFinished } from "vitest";
import { OutgoingClient } from "../../src/protections/proxy/forward/client";
import { Authority } from "../../src/protections/proxy/network/authority";
import { listen } from "../support/tls-host";
import { makeWorld } from "../support/world";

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

it("shows the agent's client certificate to a host that asks for one", async () => {
  const world = makeWorld();
  const authority = new Authority([{ name: "localhost" }, { name: "laptop.test" }]);
  const options = { ...authority.leafFor("localhost"), requestCert: true, rejectUnauthorized: false };
  const port = await listen(
    https.createServer(options, (request, response) =>
      response.end(request.socket.getPeerCertificate().subjectaltname),
    ),
  );
  const { cert, key } = authority.leafFor("laptop.test");
  async function shownWith(clientCertificate) {
    const authorities = [world.write("ca.pem", authority.certificate)];
    const host = { platform: "linux", env: new Map() };
    const client = new OutgoingClient({ host, authorities, clientCertificate, isLoopbackDirect: true });
    const request = await client.request(new URL(`https://localhost:${port}/`), { path: "/" });
    const [reply] = await once(request.end(), "response");
    return (await reply.toArray()).join("");
  }
  expect(await shownWith({ cert: world.write("cert.pem", cert), key: world.write("key.pem", key) })).toBe(
    "DNS:laptop.test",
  );
  expect(await shownWith(undefined)).toBe("");
});
