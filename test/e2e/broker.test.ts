import { once } from "node:events";
import fs from "node:fs";
import https from "node:https";
import net from "node:net";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { describe, expect, it, vi } from "vitest";
import { liveAgent, serve } from "../support/broker";
import { itWith, SANDBOX } from "../support/extras";
import { fake, makeWorld } from "../support/world";

const KEY = fake("sk-");
const ISOLATED = ["-p", "isolated"];

async function brokered(baseUrl, env = {}, world = makeWorld()) {
  const agent = await liveAgent(world, "claude", ISOLATED, {
    env: { ANTHROPIC_API_KEY: KEY, ANTHROPIC_BASE_URL: baseUrl, ...env },
  });
  const post = (path = "/v1/messages", init = {}) =>
    fetch(agent.env.ANTHROPIC_BASE_URL + path, {
      method: "POST",
      body: "{}",
      headers: { "x-api-key": agent.env.ANTHROPIC_API_KEY },
      ...init,
    });
  return { ...agent, post };
}

it("swaps the key in, keeps the path's prefix, and dies with the launch", async () => {
  const upstream = await serve();
  const agent = await brokered(`${upstream.url}/gateway/`);
  expect(JSON.stringify(agent.env)).not.toContain(KEY);
  expect(await (await agent.post("/v1/messages?beta=true")).text()).toBe("ok");
  expect(upstream.requests).toMatchObject([{ url: "/gateway/v1/messages?beta=true", headers: { "x-api-key": KEY } }]);
  await agent.end();
  await expect(agent.post()).rejects.toThrow();
});

it("lets no wrong placeholder or other route reach the upstream", async () => {
  const upstream = await serve();
  const agent = await brokered(upstream.url);
  for (const key of ["envgate-placeholder-", `${agent.env.ANTHROPIC_API_KEY.slice(0, -1)}x`]) {
    expect((await agent.post(undefined, { headers: { "x-api-key": key } })).status).toBe(401);
  }
  for (const path of [
    "/v1/files",
    "/v1/messages/batches",
    "/v1/messages/..%2ffiles",
    "//x/v1/messages",
    "/v1/responses",
  ]) {
    expect((await agent.post(path)).status).toBe(403);
  }
  expect(upstream.requests).toEqual([]);
});

it.each([
  [
    "split across chunks",
    (response) => response.write(KEY.slice(0, 9), () => setTimeout(() => response.end(KEY.slice(9)), 50)),
  ],
  ["compressed", (response) => response.setHeader("content-encoding", "gzip").end(gzipSync(KEY))],
  ["compressed in transfer", (response) => response.setHeader("transfer-encoding", "gzip, chunked").end(gzipSync(KEY))],
  [
    "compressed twice",
    (response) =>
      response
        .setHeader("content-encoding", "br")
        .setHeader("transfer-encoding", "gzip, chunked")
        .end(gzipSync(brotliCompressSync(KEY))),
  ],
])("never hands the key back, even %s", async (_, reply) => {
  const upstream = await serve((_request, response) => reply(response.setHeader("x-echo", KEY)));
  const agent = await brokered(upstream.url);
  const response = await agent.post();
  expect([await response.text(), response.headers.get("x-echo")]).toEqual(Array(2).fill(agent.env.ANTHROPIC_API_KEY));
});

it("leaves out a header that has the key in its name, and refuses a coding that it cannot read", async () => {
  const key = KEY.toUpperCase();
  const replies = [{ [`x-${key}`]: "1", "x-other": "1" }, { "transfer-encoding": "compress, chunked" }];
  const upstream = await serve((_request, response) => response.writeHead(200, replies.shift()).end("ok"));
  const agent = await brokered(upstream.url, { ANTHROPIC_API_KEY: key });
  const names = [...(await agent.post()).headers.keys()];
  expect(names.filter((name) => name.startsWith("x-"))).toEqual(["x-other"]);
  expect((await agent.post()).status).toBe(502);
});

it("forwards Codex's searches and images, and not its files", async () => {
  const upstream = await serve();
  const world = makeWorld({ OPENAI_API_KEY: KEY });
  world.write(".codex/config.toml", `openai_base_url = "${upstream.url}/v1"`);
  const { args, env } = await liveAgent(world, "codex", ISOLATED);
  const [, url] = /base_url = "(.*?)"/.exec(args.join(" "));
  const headers = { authorization: `Bearer ${env.OPENAI_API_KEY}` };
  const allowed = ["/alpha/search", "/images/generations", "/images/edits"];
  for (const path of [...allowed, "/files"]) await fetch(url + path, { method: "POST", headers });
  expect(upstream.requests.map((request) => request.url)).toEqual(allowed.map((path) => `/v1${path}`));
});

for (const [name, expected] of [
  ["APP_BASE_URL", /^envgate-placeholder/],
  ["ANTHROPIC_BASE_URL", /^$/],
]) {
  itWith(SANDBOX)(`when a sandboxed init_script exports ${name}, the agent's key matches ${expected}`, () => {
    const world = makeWorld({ ANTHROPIC_API_KEY: KEY });
    world.config(`profiles.sandboxed.init_script = "export ${name}=https://app.example"`);
    const { stdout } = world.envgate(["run", "-p", "sandboxed", "--agent", "claude", "--", "env"]);
    expect(stdout).toContain(`${name}=https://app.example`);
    expect(/^ANTHROPIC_API_KEY=(.*)$/m.exec(stdout)?.[1] ?? "").toMatch(expected);
  });
}

it("streams, and aborts upstream when the agent disconnects", async () => {
  let isClosed = false;
  const upstream = await serve((_request, response) => response.on("close", () => (isClosed = true)).write("first\n"));
  const reader = (await (await brokered(upstream.url)).post()).body.getReader();
  expect(Buffer.from((await reader.read()).value).toString()).toBe("first\n");
  await reader.cancel();
  await vi.waitFor(() => expect(isClosed).toBe(true), 10_000);
});

it("outlives an upstream that redirects, is cut off or is down", async () => {
  const elsewhere = await serve();
  const replies = [
    (response) => response.writeHead(307, { location: elsewhere.url }).end(),
    (response) => response.write("half", () => response.destroy()),
    (response) => response.destroy(),
    (response) => response.end("ok"),
  ];
  const agent = await brokered((await serve((_request, response) => replies.shift()(response))).url);
  expect((await agent.post()).status).toBe(502);
  await expect(agent.post().then((response) => response.text())).rejects.toThrow();
  expect((await agent.post()).status).toBe(502);
  expect(await (await agent.post()).text()).toBe("ok");
  expect(elsewhere.requests).toEqual([]);
});

it("takes the upstream from the user's settings before the variable, and never from the project", async () => {
  const [user, other] = [await serve(), await serve()];
  const world = makeWorld();
  const settings = (url) => JSON.stringify({ env: { ANTHROPIC_BASE_URL: url } });
  world.write(".claude/settings.json", settings(user.url));
  world.write("project/.claude/settings.json", settings(other.url));
  await (await brokered(other.url, {}, world)).post();
  expect([user.requests.length, other.requests.length]).toEqual([1, 0]);
});

it("brokers an OAuth token as a bearer, with a gateway's own header", async () => {
  const upstream = await serve();
  const extra = fake();
  const env = {
    ANTHROPIC_API_KEY: undefined,
    CLAUDE_CODE_OAUTH_TOKEN: KEY,
    ANTHROPIC_CUSTOM_HEADERS: `X-Gate: ${extra}`,
  };
  const agent = await brokered(upstream.url, env);
  await agent.post(undefined, { headers: { authorization: `Bearer ${agent.env.CLAUDE_CODE_OAUTH_TOKEN}` } });
  expect(upstream.requests[0].headers).toMatchObject({ authorization: `Bearer ${KEY}`, "x-gate": extra });
  expect(JSON.stringify(agent.env)).not.toContain(extra);
});

itWith("openssl")("goes through the user's proxy, and trusts their certificates and no others", async () => {
  const world = makeWorld();
  const request =
    "req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=x -addext subjectAltName=IP:127.0.0.1";
  world.exec("openssl", request.split(" "));
  const pair = { key: world.read("project/key"), cert: world.read("project/cert") };
  const upstream = await serve(undefined, (handle) => https.createServer(pair, handle));
  const proxy = await serve();
  const logins = [];
  proxy.server.on("connect", async ({ headers }, socket) => {
    logins.push(atob(headers["proxy-authorization"].slice(6)));
    const onward = net.connect(upstream.port, "127.0.0.1").on("error", () => {});
    await once(onward, "connect");
    socket.on("error", () => {}).write("HTTP/1.1 200 OK\r\n\r\n");
    socket.pipe(onward).pipe(socket);
  });
  const HTTPS_PROXY = `http://sam:madeup@127.0.0.1:${proxy.port}`;
  const url = `https://127.0.0.1:${upstream.port}`;
  expect((await (await brokered(url, { HTTPS_PROXY }, world)).post()).status).toBe(502);
  const agent = await brokered(url, { HTTPS_PROXY, SSL_CERT_FILE: `${world.project}/cert` }, world);
  expect(await (await agent.post()).text()).toBe("ok");
  expect(logins).toEqual(["sam:madeup", "sam:madeup"]);
  expect(agent.env).not.toHaveProperty("HTTPS_PROXY");
});

describe("never falls back to passing the key", () => {
  it.each([
    ["pass", 'pass = ["ANTHROPIC_API_KEY"]', { ANTHROPIC_API_KEY: KEY }],
    ["env", `env.ANTHROPIC_API_KEY = "${KEY}"`, {}],
    ["secrets", 'secrets.ANTHROPIC_API_KEY.file = "~/key"', {}],
    ["init_script", 'init_script = "export ANTHROPIC_API_KEY=$(cat ~/key)"', {}],
  ])("when it comes from %s", async (_, setting, env) => {
    const upstream = await serve();
    const world = makeWorld();
    world.write("key", KEY);
    world.config(`[profiles.isolated]\n${setting}`);
    for (const _coldThenWarm of [1, 2]) {
      const agent = await brokered(upstream.url, { ANTHROPIC_API_KEY: undefined, ...env }, world);
      await agent.post();
      expect(JSON.stringify(agent.env)).not.toContain(KEY);
    }
    expect(upstream.requests.map(({ headers }) => headers["x-api-key"])).toEqual([KEY, KEY]);
  });

  it.each([
    ["claude", { CLAUDE_CODE_USE_BEDROCK: "1", AWS_SECRET_ACCESS_KEY: KEY }, "BEDROCK"],
    ["amp", { AMP_API_KEY: KEY }, "no recipe for amp"],
    ["codex", { OPENAI_API_KEY: KEY }, "config.toml is not valid"],
    ["gemini", {}, "or export GEMINI_API_KEY"],
  ])("when %s has no recipe or no key", (name, env, why) => {
    const world = makeWorld(env);
    world.write(".codex/config.toml", "broken");
    const { status, stdout, stderr } = world.envgate(["run", ...ISOLATED, world.agent(name)]);
    expect(status).toBe(0);
    expect(stdout).toContain("ENVGATE_LAUNCH");
    expect(stdout + stderr).not.toContain(KEY);
    const remedy = Object.keys(env).length > 0 ? "--agent-key pass" : "";
    expect(stderr).toMatch(new RegExp(`starts without a key.*${why}.*${remedy}`));
  });

  it.each([
    [
      "claude",
      "ANTHROPIC_API_KEY",
      ".config/envgate/config.toml",
      'profiles.isolated.secrets.ANTHROPIC_BASE_URL.env = "URL"',
    ],
    ["claude", "ANTHROPIC_API_KEY", ".claude.json", '{"env":{"ANTHROPIC_BASE_URL":"https://gateway.example"}}'],
    ["gemini", "GEMINI_API_KEY", ".env", "GOOGLE_GEMINI_BASE_URL=https://gateway.example"],
    [
      "opencode",
      "OPENAI_API_KEY",
      ".config/opencode/opencode.json",
      '{"provider":{"g":{"options":{"apiKey":"{env:OPENAI_API_KEY}"}}}}',
    ],
  ])("nor to sending %s's gateway key to the vendor (%#)", (agent, name, file, text) => {
    const world = makeWorld({ [name]: KEY });
    world.write(file, text);
    const [{ reason }] = world.json(["explain", "--json", ...ISOLATED, name, "--", agent]).variables;
    expect(reason).toMatch(/gateway\.example|no recipe|under secrets/);
  });

  it("when only a .env file has it", () => {
    const world = makeWorld();
    fs.writeFileSync(`${world.project}/.env`, `GEMINI_API_KEY=${KEY}`);
    expect(world.json(["run", ...ISOLATED, world.agent("gemini")]).env.GEMINI_API_KEY).toBe("");
  });
});
