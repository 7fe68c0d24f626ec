// Stand-ins on loopback for hosts on the internet, and for a user's own proxy.
import http from "node:http";
import https from "node:https";
import net from "node:net";
import tls from "node:tls";
import { onTestFinished } from "vitest";
import { Authority } from "../../src/protections/proxy/network/authority";

/** Listens on a free port until the test ends, and gives the port. */
export async function listen(server) {
  const open = new Set();
  server.on("connection", (socket) => open.add(socket.on("error", () => {})));
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => {
    server.close();
    for (const socket of open) socket.destroy();
  });
  return server.address().port;
}

/** A proxy that leads every name to one port, so that no name has to resolve. */
async function proxyTo(port) {
  const asked = [];
  const server = http.createServer().on("connect", (request, client) => {
    asked.push({ target: request.url, signIn: request.headers["proxy-authorization"] });
    const host = net.connect(port, "127.0.0.1").on("error", () => client.destroy());
    client.write("HTTP/1.1 200 OK\r\n\r\n");
    client.pipe(host).pipe(client);
  });
  return { asked, url: `http://127.0.0.1:${await listen(server)}` };
}

/**
 * A TLS server for these names, with an authority of its own. `answer(request, response, body)` gets each whole
 * request. With `env`, envgate trusts the authority and reaches every name through `proxy`. The server shares the
 * test's event loop, so start envgate with `world.start`.
 */
export async function tlsHost(world, names, answer = (_request, response, _body) => response.end("ok")) {
  const authority = new Authority(names.map((name) => ({ name })));
  const caFile = world.write(`${world.tmp}/${names[0]}-ca.pem`, `${authority.certificate}\n`);
  const requests = [];
  const options = {
    ...authority.leafFor(names[0]),
    SNICallback: (name, done) => done(null, tls.createSecureContext(authority.leafFor(name))),
  };
  const server = https.createServer(options, async (request, response) => {
    const body = Buffer.concat(await request.toArray().catch(() => []));
    const { method, url, headers } = request;
    requests.push({ method, url, headers, body });
    answer(request, response, body);
  });
  const port = await listen(server);
  const proxy = await proxyTo(port);
  return { port, caFile, requests, proxy, env: { SSL_CERT_FILE: caFile, HTTPS_PROXY: proxy.url } };
}
