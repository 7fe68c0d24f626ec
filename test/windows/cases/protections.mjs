import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import https from "node:https";
import net from "node:net";
import { text } from "node:stream/consumers";
import { describe, it } from "node:test";
import tls from "node:tls";
import { npmShim } from "../shims.mjs";
import { fake, isAlive, KIT, listen, makeWorld, until } from "../world.mjs";

/** Wine's `fetch` cannot connect. */
async function send(url, options, body) {
  const [response] = await once(http.request(url, options).end(body), "response");
  return { status: response.statusCode, body: await text(response) };
}

/** Under Wine about one TLS tunnel in 25 is reset, with or without envgate. Any other outcome stands. */
async function despiteResets(request, triesLeft = 5) {
  try {
    const reply = await request();
    if (triesLeft === 0 || !reply.body.includes("ECONNRESET")) return reply;
  } catch (error) {
    if (triesLeft === 0 || error.code !== "ECONNRESET") throw error;
  }
  return despiteResets(request, triesLeft - 1);
}

/** A stand-in Claude with a key and a mock model. `ask` gives what reached the model. */
async function withModel(test, world, flags) {
  const received = [];
  const model = http.createServer(async (request, response) => {
    received.push({ key: request.headers["x-api-key"], body: await text(request) });
    response.end("{}");
  });
  const key = fake("sk-ant-");
  const env = { ANTHROPIC_API_KEY: key, ANTHROPIC_BASE_URL: `http://127.0.0.1:${await listen(test, model)}` };
  const agent = await world.live([...flags, "--", "claude"], { env });
  async function ask(content) {
    const options = { method: "POST", headers: { "x-api-key": agent.env.ANTHROPIC_API_KEY } };
    const reply = await send(`${agent.env.ANTHROPIC_BASE_URL}/v1/messages`, options, JSON.stringify({ content }));
    assert.equal(reply.status, 200, reply.body);
    return received.at(-1);
  }
  return { agent, key, ask };
}

async function endsWell(agent) {
  const { status, stderr } = await agent.end();
  assert.equal(status, 0, stderr);
  assert.doesNotMatch(stderr, /could not|cannot/);
}

describe("the protections", () => {
  it("isolated gives a home of its own and a placeholder for the key", async (t) => {
    const world = makeWorld(t);
    const { agent, key, ask } = await withModel(t, world, ["-p", "isolated"]);
    assert.notEqual(agent.env.USERPROFILE, world.home);
    assert.ok(agent.env.APPDATA.startsWith(agent.env.USERPROFILE));
    assert.ok(!agent.output.stdout.includes(key));
    assert.equal((await ask("hello")).key, key);
    await endsWell(agent);
    assert.ok(!fs.existsSync(agent.env.USERPROFILE));
  });

  it("the mask keeps the secrets of variables and files from the model, and restores a file", async (t) => {
    const secrets = [fake("ghp_"), fake(), fake(), fake()];
    const world = makeWorld(t, { GH_TOKEN: secrets[0] });
    world.write("Project/api/.env", `DB_PASSWORD=${secrets[1]}\r\n`);
    world.write("_netrc", `machine a.test login me password ${secrets[2]}\r\n`);
    world.write("Documents/PowerShell/profile.ps1", `$env:DEPLOY_TOKEN = '${secrets[3]}'\r\n`);
    const { agent, ask } = await withModel(t, world, ["--mask"]);
    const { body } = await ask(secrets.join(" "));
    assert.equal(body.match(/\[envgate:/g)?.length, secrets.length, body);
    assert.ok(!secrets.some((secret) => body.includes(secret)));
    assert.match(agent.args.join(" "), /GH_TOKEN/, "the brief names what is withheld");
    world.write("Project/api/.env", `DB_PASSWORD=${body.match(/\[envgate:.*?\]/g)[1]}\r\nPORT=1\r\n`);
    await agent.end();
    assert.equal(world.read("Project/api/.env"), `DB_PASSWORD=${secrets[1]}\r\nPORT=1\r\n`);
  });

  it("the npm grant signs a download, and refuses to publish", async (t) => {
    const token = fake("npm_");
    const requests = [];
    const identity = { key: fs.readFileSync(`${KIT}\\key.pem`), cert: fs.readFileSync(`${KIT}\\cert.pem`) };
    const registry = https.createServer(identity, ({ method, headers }, response) => {
      requests.push(`${method} ${headers.authorization}`);
      response.end("{}");
    });
    const port = await listen(t, registry);
    // The user's own proxy leads to the mock, so that no name has to resolve.
    const usersProxy = http.createServer().on("connect", (_request, client) => {
      const host = net.connect(port, "127.0.0.1").on("error", () => client.destroy());
      client.write("HTTP/1.1 200 OK\r\n\r\n");
      client.pipe(host).pipe(client);
    });
    const world = makeWorld(t, {
      HTTPS_PROXY: `http://127.0.0.1:${await listen(t, usersProxy)}`,
      NODE_EXTRA_CA_CERTS: `${KIT}\\cert.pem`,
    });
    world.write(".npmrc", `registry=https://npm.corp.test/\r\n//npm.corp.test/:_authToken=${token}\r\n`);
    const agent = await world.live(["--grant", "npm", "--", "claude"]);
    const variable = (name) => Object.entries(agent.env).find(([other]) => other.toUpperCase() === name)?.[1];
    const placeholder = /_authToken\s*=\s*"?([\w-]+)/.exec(world.read(variable("NPM_CONFIG_USERCONFIG")))[1];
    assert.notEqual(placeholder, token);

    async function ask(method) {
      const proxy = new URL(variable("HTTPS_PROXY"));
      const headers = { "proxy-authorization": `Basic ${btoa(`${proxy.username}:${proxy.password}`)}` };
      const tunnel = http.request(proxy.origin, { method: "CONNECT", path: "npm.corp.test:443", headers }).end();
      const [, socket] = await once(tunnel, "connect");
      const ca = world.read(variable("NODE_EXTRA_CA_CERTS"));
      const createConnection = () => tls.connect({ socket, ca, servername: "npm.corp.test" }).on("error", () => {});
      const signed = { host: "npm.corp.test", authorization: `Bearer ${placeholder}` };
      return send("http://npm.corp.test/lib", { method, headers: signed, createConnection });
    }
    assert.equal((await despiteResets(() => ask("GET"))).status, 200);
    assert.equal((await despiteResets(() => ask("PUT"))).status, 403);
    assert.deepEqual([...new Set(requests)], [`GET Bearer ${token}`]);
    await endsWell(agent);
  });

  it("a gated tool answers over a named pipe, and its server ends with the launch", async (t) => {
    const world = makeWorld(t, { TRACKER_SECRET: fake() });
    // This server outlasts the end of its input.
    const server = JSON.stringify(new URL("../../tool-server.mjs", import.meta.url));
    world.write(`${world.bin}/tracker.mjs`, `import ${server};\nsetInterval(() => {}, 1000);`);
    world.write(`${world.bin}/tracker.cmd`, npmShim("tracker.mjs"));
    world.config(`[profiles.default.tools.tracker]
command = ["tracker"]
allow = ["read_*"]
secrets.TRACKER_TOKEN.env = "TRACKER_SECRET"\n`);
    const agent = await world.live(["--", "claude"]);
    assert.ok(!agent.output.stdout.includes(world.env.TRACKER_SECRET));
    assert.match(agent.output.stdout, /\\pipe\\+envgate-/);
    const config = agent.args.find((arg) => arg.startsWith("--mcp-config=")).slice("--mcp-config=".length);
    const { command, args } = JSON.parse(config).mcpServers.tracker;
    const helper = world.start(command, args, { env: agent.env });

    const tell = (message) => helper.child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
    async function call(id, method, params) {
      tell({ id, method, params });
      const replies = () => helper.output.stdout.split("\n").slice(0, -1).map(JSON.parse);
      await until(
        () => replies().some((it) => it.id === id),
        () => JSON.stringify(helper.output),
      );
      return replies().find((it) => it.id === id);
    }
    const clientInfo = { name: "test", version: "0" };
    await call(1, "initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo });
    tell({ method: "notifications/initialized" });
    const self = JSON.parse((await call(2, "tools/call", { name: "read_self" })).result.content[0].text);
    assert.equal(self.length, world.env.TRACKER_SECRET.length);
    const refused = await call(3, "tools/call", { name: "forbidden" });
    assert.ok(refused.error ?? refused.result.isError);
    assert.ok(isAlive(self.pid));
    await endsWell(agent);
    await until(() => !isAlive(self.pid));
  });
});
