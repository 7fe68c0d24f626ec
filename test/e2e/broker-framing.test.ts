import { once } from "node:events";
import http from "node:http";
import { expect, it } from "vitest";
import { liveAgent, serve } from "../support/broker";
import { fake, makeWorld } from "../support/world";

/** Returns a function that sends a GET through a new broker, and gives the reply's status. */
async function brokerTo({ url }) {
  const options = { env: { ANTHROPIC_API_KEY: fake("sk-"), ANTHROPIC_BASE_URL: url } };
  const { env } = await liveAgent(makeWorld(), "claude", ["-p", "isolated"], options);
  return async (more = {}, body = "") => {
    const headers = { "x-api-key": env.ANTHROPIC_API_KEY, ...more };
    const [reply] = await once(http.request(`${env.ANTHROPIC_BASE_URL}/v1/models`, { headers }).end(body), "response");
    await once(reply.resume(), "end");
    return reply.statusCode;
  };
}

it("lets no second request through in the body of a GET", async () => {
  const upstream = await serve();
  const get = await brokerTo(upstream);
  const hidden = "POST /v1/files HTTP/1.1\r\nhost: x\r\ncontent-length: 90\r\n\r\n";
  expect(await get({ "transfer-encoding": "chunked" }, hidden)).toBe(200);
  expect(await get({ "content-length": hidden.length }, hidden)).toBe(200);
  expect(await get()).toBe(200);
  expect(upstream.requests.map(({ url }) => url)).toEqual(Array(3).fill("/v1/models"));
});

it("drops headers that choose another method, path or host", async () => {
  const upstream = await serve();
  const rerouting = ["x-http-method-override", "x-original-url", "x-forwarded-host", "helicone-target-url"];
  const names = [...rerouting, "anthropic-beta"];
  await (await brokerTo(upstream))(Object.fromEntries(names.map((name) => [name, "x"])));
  expect(names.filter((name) => name in upstream.requests[0].headers)).toEqual(["anthropic-beta"]);
});

it("puts the key in the APIs' own headers alone, and passes no other key on", async () => {
  const upstream = await serve();
  const key = fake("sk-");
  const options = { env: { ANTHROPIC_API_KEY: key, ANTHROPIC_BASE_URL: upstream.url } };
  const { env } = await liveAgent(makeWorld(), "claude", ["-p", "isolated"], options);
  const placeholder = env.ANTHROPIC_API_KEY;
  const headers = { "x-api-key": placeholder, "x-trace-token": placeholder, authorization: `Token ${placeholder}` };
  await fetch(`${env.ANTHROPIC_BASE_URL}/v1/models`, { headers });
  expect(upstream.requests[0].headers).toMatchObject({ "x-api-key": key, "x-trace-token": placeholder });
  expect(upstream.requests[0].headers).not.toHaveProperty("authorization");
});

it("outlives a status that it cannot relay", async () => {
  const heads = [
    "099 X\r\ncontent-length: 0",
    "101 X\r\nconnection: upgrade\r\nupgrade: x",
    "200 OK\r\ncontent-length: 0",
  ];
  const get = await brokerTo(
    await serve((_request, response) => response.socket.end(`HTTP/1.1 ${heads.shift()}\r\n\r\n`)),
  );
  expect([await get(), await get(), await get()]).toEqual([502, 502, 200]);
});

it.each([
  ["is down", 502, ({ server }) => server.close()],
  ["hangs up", 502, ({ server }) => server.on("connection", (socket) => socket.destroy())],
  ["answers without reading", 413, () => {}],
])("answers every large request on one connection when the upstream %s", async (_, status, spoil) => {
  const upstream = await serve((request, response) => {
    request.socket.pause();
    response.writeHead(413, { "content-length": 0 }).flushHeaders();
  });
  spoil(upstream);
  const options = { env: { ANTHROPIC_API_KEY: fake("sk-"), ANTHROPIC_BASE_URL: upstream.url } };
  const { env } = await liveAgent(makeWorld(), "claude", ["-p", "isolated"], options);
  const agent = new http.Agent({ keepAlive: true, maxSockets: 1 });
  const post = { method: "POST", agent, headers: { "x-api-key": env.ANTHROPIC_API_KEY } };
  for (const _attempt of [1, 2, 3]) {
    const request = http.request(`${env.ANTHROPIC_BASE_URL}/v1/messages`, post).end(Buffer.alloc(20e6));
    const [[reply]] = await Promise.all([once(request, "response"), once(request, "finish")]);
    await once(reply.resume(), "end");
    expect(reply.statusCode).toBe(status);
  }
});
