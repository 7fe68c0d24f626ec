// Servers that are within the protocol, but do not behave as the SDK's own does.
import { expect, it, vi } from "vitest";
import { describeWith, LINUX } from "../support/extras";
import { openGate } from "../support/gate";
import { fake, isAlive, makeWorld } from "../support/world";

const [HEAD, TAIL] = [fake("", 12), fake("", 12)];
const SECRET = `${HEAD}/+ &é${TAIL}`;

const PRELUDE = `
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const say = (id, text) => send({ id, result: { content: [{ type: "text", text: String(text) }] } });
const offer = (id) => send({ id, result: { tools: [{ name: "act", inputSchema: { type: "object" } }] } });
let list = offer, act;
require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  if (method === "initialize")
    send({ id, result: { ...params, capabilities: { tools: { listChanged: true } }, serverInfo: params.clientInfo } });
  if (method === "tools/list") list(id);
  if (method === "tools/call") act(id, params.arguments);
});`;

async function serve(behaviour, secret = SECRET, wrapper = []) {
  const world = makeWorld({ MY_TOKEN: secret });
  world.config(`[profiles.default.tools.odd]
command = ${JSON.stringify([...wrapper, process.execPath, world.write("server.cjs", PRELUDE + behaviour)])}
allow = ["act"]
secrets.TOKEN.env = "MY_TOKEN"`);
  const gate = await openGate(world, [], "odd");
  const act = (args = {}) => gate.client.callTool({ name: "act", arguments: args });
  return { ...gate, world, act, text: async (args = {}) => (await act(args)).content[0].text };
}

it("does not take a server's own error for a crash or a timeout", async () => {
  const { text } = await serve(
    'act = (id, { code }) => code ? send({ id, error: { code, message: "no such issue" } }) : say(id, process.pid);',
  );
  const pid = await text();
  for (const code of [-32000, -32001, -32090]) expect(await text({ code })).toMatch(/^SERVER_ERROR.*no such issue/);
  expect(await text()).toBe(pid);
});

it("keeps mutations in order while the list of tools changes", async () => {
  const { text, client, world } = await serve(`
    const order = [];
    list = (first) => {
      send({ method: "notifications/tools/list_changed" });
      setTimeout(() => require("node:fs").writeFileSync(process.env.HOME + "/listing", "yes"), 100);
      setTimeout(() => offer(first), 1000);
      list = offer;
    };
    act = (id, { label }) => say(id, (order.push(label), order));`);
  const first = text({ label: "a" });
  await vi.waitFor(() => world.read("listing"), 10_000);
  await client.ping();
  expect(await Promise.all([first, text({ label: "b" })])).toEqual(["a", "a,b"]);
});

it("masks a secret however its punctuation is escaped", async () => {
  const { text } = await serve(`act = (id, { middle }) => say(id, "${HEAD}" + middle + "${TAIL}");`);
  const middles = ["/%2B%20%26%C3%A9", "%2f%2b+%26%c3%a9", "\\/\\u002B \\u0026\\u00e9", "&#x2F;&#43; &amp;é"];
  const masked = await Promise.all(middles.map((middle) => text({ middle })));
  expect(masked).toEqual(middles.map(() => "[secret]"));
});

it("keeps a result valid when the secret is a word of the protocol", async () => {
  const { text } = await serve('act = (id) => say(id, "it is " + process.env.TOKEN);', "text");
  expect(await text()).toBe("it is [secret]");
});

it("masks only the secret in a field that is merely called data", async () => {
  const { act } = await serve(`act = (id) => send({ id, result: {
    content: [{ type: "image", mimeType: "image/png", data: Buffer.from(process.env.TOKEN).toString("base64") }],
    structuredContent: { data: "signed in with " + process.env.TOKEN } } });`);
  expect(await act()).toMatchObject({
    content: [{ data: btoa("[secret]") }],
    structuredContent: { data: "signed in with [secret]" },
  });
});

describeWith(LINUX)("a process that left the server's group", () => {
  const STRAYS = `
    const start = (script) => require("node:child_process").spawn("sh", ["-c", script], { detached: true });
    act = (id, { script }) => script ? start(script).stdout.once("data", (pid) => say(id, pid)) : process.exit(1);
    process.stdin.on("end", () => process.exit());`;
  const ORPHAN = "cd /; sleep 60 & echo $!";

  it.each([
    ["and its environment ends with the launch", "exec env -i /bin/sh -c 'echo $$; sleep 60'", ({ end }) => end()],
    ["and its parent ends with the launch", ORPHAN, ({ end }) => end()],
    ["ends when the server crashes", ORPHAN, ({ act }) => act()],
    ["ends when envgate is killed outright", ORPHAN, ({ child }) => child.kill("SIGKILL")],
  ])("%s", async (_, script, finish) => {
    const gate = await serve(STRAYS);
    const pid = Number(await gate.text({ script }));
    expect(isAlive(pid)).toBe(true);
    await finish(gate);
    await vi.waitFor(() => expect(isAlive(pid)).toBe(false), 10_000);
  });

  it("ends with a server that has cleared its own environment", async () => {
    const { text, end } = await serve(STRAYS, SECRET, ["env", "-i"]);
    const pid = Number(await text({ script: "echo $$; exec sleep 60" }));
    await end();
    await vi.waitFor(() => expect(isAlive(pid)).toBe(false));
  });

  it("is told apart from another launch's", async () => {
    const [first, second] = [await serve(STRAYS), await serve(STRAYS)];
    const [own, other] = [Number(await first.text({ script: ORPHAN })), Number(await second.text({ script: ORPHAN }))];
    await first.end();
    await vi.waitFor(() => expect(isAlive(own)).toBe(false));
    expect(isAlive(other)).toBe(true);
  });
});

it("does not offer a tool that can only run as a task, since tasks are not carried", async () => {
  const { client } = await serve(`list = (id) => send({ id, result: { tools: [
    { name: "act", inputSchema: { type: "object" }, execution: { taskSupport: "required" } }] } });`);
  expect((await client.listTools()).tools).toEqual([]);
});

it.each(["SIGTERM", "SIGHUP"])("ends a server that is stuck in a mutation when the launch gets %s", async (signal) => {
  const { act, child, world } = await serve(`process.on("SIGTERM", () => {}).on("SIGHUP", () => {});
    act = () => { require("node:fs").writeFileSync(process.env.HOME + "/pid", process.pid + "\\n"); for (;;) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0); };`);
  void act().catch(() => {});
  await vi.waitFor(() => expect(world.read("pid")).toMatch(/\n/), 10_000);
  const pid = Number(world.read("pid"));
  child.kill(signal);
  await vi.waitFor(() => expect([isAlive(pid), isAlive(child.pid)]).toEqual([false, false]), 15_000);
});
