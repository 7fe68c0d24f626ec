// What the gate passes on beside calls, from a server with `initialize` and from one without.
import { ToolListChangedNotificationSchema } from "@modelcontextprotocol/sdk/types.js";
import { describe, expect, it, vi } from "vitest";
import { openGate } from "../support/gate";
import { fake, isAlive, makeWorld } from "../support/world";

const SERVER = `
const fs = require("node:fs");
const [revision, notes] = process.argv.slice(2);
const isStateless = revision >= "2026";
const note = (line) => fs.appendFileSync(notes, line + "\\n");
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const reply = (id, result) => send({ id, result: { ...(isStateless && { resultType: "complete" }), ...result } });
const say = (id, text) => reply(id, { content: [{ type: "text", text: String(text) }] });
const about = { capabilities: { tools: { listChanged: true } }, instructions: "Sign in with " + process.env.TOKEN };
const running = new Map();
let isSubscribed = !isStateless;

const tools = {
  read_pid: (id) => say(id, process.pid),
  read_never() {},
  read_block() { note("blocked"); Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0); },
  read_steps(id, _, { progressToken } = {}) {
    for (const progress of progressToken === undefined ? [] : [1, 2])
      send({ method: "notifications/progress", params: { progressToken, progress, total: 2, message: "at " + process.env.TOKEN } });
    say(id, progressToken === undefined ? "silent" : "done");
  },
  read_result: (id, result) => reply(id, result),
  write(id, { label, ms = 0 }) {
    note("start " + label);
    running.set(id, { label, timer: setTimeout(() => (note("end " + label), say(id, label)), ms) });
  },
  write_grow(id) {
    tools.read_new = tools.hidden = (id) => say(id, "new");
    if (isSubscribed) send({ method: "notifications/tools/list_changed" });
    say(id, "grown");
  },
  write_crash: () => process.exit(1),
};
const describe = (name) => ({
  name,
  inputSchema: { type: "object" },
  annotations: { readOnlyHint: name.startsWith("read_") },
  ...(isStateless && name === "read_result" && { outputSchema: { type: "array" } }),
});

require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  if (method === "notifications/cancelled" && running.has(params.requestId)) {
    const { label, timer } = running.get(params.requestId);
    clearTimeout(timer);
    note("cancelled " + label);
  }
  if (id === undefined) return;
  const meta = (key) => params._meta?.["io.modelcontextprotocol/" + key];
  if (isStateless && !(meta("protocolVersion") === revision && meta("clientCapabilities")))
    return send({ id, error: { code: -32022, message: "Unsupported protocol version" } });
  if (method === "initialize") reply(id, { ...about, protocolVersion: revision, serverInfo: params.clientInfo });
  if (method === "server/discover") reply(id, { ...about, supportedVersions: [revision] });
  if (method === "subscriptions/listen") isSubscribed = params.notifications.toolsListChanged;
  if (method === "tools/list") reply(id, { tools: Object.keys(tools).map(describe) });
  if (method === "tools/call") tools[params.name](id, params.arguments, params._meta);
});`;

async function serve(revision, timeout = 50) {
  const world = makeWorld({ MY_TOKEN: fake() });
  world.config(`[profiles.default]
audit = "on"
[profiles.default.tools.it]
command = ${JSON.stringify([process.execPath, world.write("server.cjs", SERVER), revision, world.write("notes", "")])}
allow = ["read_*", "write*"]
timeout = ${timeout}
secrets.TOKEN.env = "MY_TOKEN"`);
  const { client } = await openGate(world, [], "it");
  const call = async (name, args = {}, options = {}) =>
    (await client.callTool({ name, arguments: args }, undefined, options)).content[0].text;
  const cancellable = (name, args = {}) => {
    const controller = new AbortController();
    call(name, args, { signal: controller.signal }).catch(() => {});
    return () => controller.abort();
  };
  const notes = () => world.read("notes").split("\n").filter(Boolean);
  const noted = (line) => vi.waitFor(() => expect(notes()).toContain(line), 20_000);
  return { world, client, call, cancellable, notes, noted };
}

describe.each(["2025-06-18", "2026-07-28"])("with a server of revision %s", (revision) => {
  it("passes on its instructions and its progress, masked", async () => {
    const { client, call } = await serve(revision);
    expect(client.getInstructions()).toBe("Sign in with [secret]");
    // The client's own callback misses progress that arrives together with the result.
    const received = vi.spyOn(client.transport, "onmessage");
    expect(await call("read_steps", {}, { onprogress() {} })).toBe("done");
    const [first, second, result] = received.mock.calls.map(([message]) => message);
    expect([first.params, second.params]).toEqual(
      [1, 2].map((progress) => ({ progress, total: 2, message: "at [secret]", progressToken: result.id })),
    );
    expect(await call("read_steps")).toBe("silent");
  });

  it("cancels a running mutation, never starts a queued one, and keeps the server", async () => {
    const { world, call, cancellable, notes, noted } = await serve(revision);
    const pid = await call("read_pid");
    const cancelRunning = cancellable("write", { label: "running", ms: 40_000 });
    const cancelQueued = cancellable("write", { label: "queued" });
    await noted("start running");
    cancelQueued();
    cancelRunning();
    expect(await call("write", { label: "next" })).toBe("next");
    expect(notes()).toEqual(["start running", "cancelled running", "start next", "end next"]);
    expect(await call("read_pid")).toBe(pid);
    expect(world.read(".local/state/envgate/audit/audit.jsonl").match(/"outcome":"CANCELLED"/g)).toHaveLength(2);
  });

  it("announces a changed list of tools, also when a restart undoes the change", async () => {
    const { client, call } = await serve(revision);
    const changed = vi.fn();
    client.setNotificationHandler(ToolListChangedNotificationSchema, changed);
    const names = async () => (await client.listTools()).tools.map(({ name }) => name);
    expect(client.getServerCapabilities().tools).toEqual({ listChanged: true });
    const before = await names();
    await call("write_grow");
    await vi.waitFor(() => expect(changed).toHaveBeenCalledTimes(1));
    expect(await names()).toEqual([...before, "read_new"]);
    expect(await call("read_new")).toBe("new");
    await call("write_crash");
    expect(await names()).toEqual(before);
    expect(changed).toHaveBeenCalledTimes(2);
  });
});

describe("a server that hangs in a read", () => {
  it.each(["read_block", "read_never"])("is restarted after %s times out", async (tool) => {
    const { call } = await serve("2025-06-18", 2);
    const pid = await call("read_pid");
    expect(await call(tool)).toMatch(/^TIMEOUT.*may retry/);
    expect(await call("read_pid")).toMatch(/^\d+$/);
    expect(isAlive(Number(pid))).toBe(false);
  });

  it("is restarted when the agent cancels the read first", async () => {
    const { call, cancellable, noted } = await serve("2025-06-18", 2);
    const pid = Number(await call("read_pid"));
    const cancel = cancellable("read_block");
    await noted("blocked");
    cancel();
    await vi.waitFor(() => expect(isAlive(pid)).toBe(false), 20_000);
    await vi.waitFor(async () => expect(await call("read_pid")).toMatch(/^\d+$/), 20_000);
  });

  it("is not restarted until a running mutation has ended", async () => {
    const { call, cancellable, notes } = await serve("2025-06-18", 4);
    const pid = Number(await call("read_pid"));
    const read = call("read_never");
    await new Promise((resolve) => setTimeout(resolve, 2000));
    const cancel = cancellable("write", { label: "slow", ms: 40_000 });
    expect(await read).toMatch(/^TIMEOUT/);
    expect([notes(), isAlive(pid)]).toEqual([["start slow"], true]);
    cancel();
    await vi.waitFor(() => expect(isAlive(pid)).toBe(false), 20_000);
  });
});

it("gives the agent a 2026-07-28 server's results in a form that it knows", async () => {
  const { client, call, world } = await serve("2026-07-28");
  await client.listTools();
  expect(await call("read_result", { content: [], structuredContent: [1, 2] })).toBe("[1,2]");
  expect(await call("read_result", { resultType: "input_required", requestState: "x" })).toMatch(/^INPUT_REQUIRED/);
  expect(world.json(["doctor", "--json"]).checks).toContainEqual(
    expect.objectContaining({ id: "tools.start", status: "pass" }),
  );
});

it("connects the agent to a server of an unknown revision, and gives the cause with the list of tools", async () => {
  const { client } = await serve("2030-01-01");
  await expect(client.listTools()).rejects.toThrow("Unsupported protocol version");
});
