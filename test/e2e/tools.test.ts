import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import path from "node:path";
import readline from "node:readline";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { itWith, SANDBOX } from "../support/extras";
import { gatedAgent, openGate } from "../support/gate";
import { fake, isAlive, makeWorld, ROOT } from "../support/world";

const SECRET = `${fake()}/+`;
const SERVER = path.join(ROOT, "test/support/tool-server.mjs");
const LOG = ".local/state/envgate/audit/audit.jsonl";

function trackerWorld({ profile = "default", more = "", server = SERVER } = {}) {
  const world = makeWorld({ MY_TRACKER: SECRET, GH_TOKEN: fake() });
  const calls = world.write("calls", "");
  world.config(`[profiles.${profile}]\naudit = "on"\n[profiles.${profile}.tools.tracker]
command = ${JSON.stringify([process.execPath, server, calls])}
allow = ["read_*", "write*"]
env.TRACKER_HOST = "example.com"
secrets.TRACKER_TOKEN.env = "MY_TRACKER"\n${more}`);
  return { ...world, calls: () => world.read("calls").split("\n").filter(Boolean) };
}

async function tracker(options?) {
  const world = trackerWorld(options);
  const gate = await openGate(world, [], "tracker");
  const call = async (name, args = {}) => (await gate.client.callTool({ name, arguments: args })).content[0].text;
  return { ...gate, world, call };
}

/** Speaks lines to a helper or to the socket itself. */
function lineTalk(input, output) {
  const lines = readline.createInterface({ input })[Symbol.asyncIterator]();
  return async (message) => {
    output.write(`${typeof message === "string" ? message : JSON.stringify(message)}\n`);
    return JSON.parse((await lines.next()).value);
  };
}

const request = (id, name, args) => ({ jsonrpc: "2.0", id, method: "tools/call", params: { name, arguments: args } });

it("gives the server its secret and the agent none, lists only what is allowed, and leaves no process", async () => {
  const { client, call, env, args, end, world } = await tracker();
  const self = JSON.parse(await call("read_self"));
  expect(self.names.sort()).toEqual(["ENVGATE_HELPER_ID", "HOME", "PATH", "TMPDIR", "TRACKER_HOST", "TRACKER_TOKEN"]);
  expect([self.length, self.cwd.startsWith(world.project)]).toEqual([SECRET.length, false]);
  expect(JSON.stringify([env, args])).not.toContain(SECRET);
  expect(args.join()).not.toContain(env.ENVGATE_CAPABILITY);
  expect((await client.listTools()).tools.map(({ name }) => name)).not.toContain("forbidden");
  expect(await call("forbidden")).toMatch(/^NOT_ALLOWED.*Do not retry/);
  await end();
  expect([world.calls(), isAlive(self.pid)]).toEqual([[], false]);
});

it("leaves no server when envgate is killed", async () => {
  const { call, child } = await tracker();
  const { pid } = JSON.parse(await call("read_self"));
  void call("write", { label: "slow", ms: 50_000 }).catch(() => {});
  child.kill("SIGKILL");
  await vi.waitFor(() => expect(isAlive(pid)).toBe(false), 10_000);
});

it("masks the secret in results and errors", async () => {
  const { call } = await tracker();
  expect(await call("read_echo")).toMatch(/^TRACKER_SAYS \[secret\] \[secret\] \S{0,12}\[secret\]\S{0,4}$/);
  expect(await call("read_throw")).toMatch(/^SERVER_ERROR.*bad token \[secret\]/);
});

it("runs mutations in order and reads at once", async () => {
  const { call, world } = await tracker();
  await Promise.all([call("write", { label: "a", ms: 100 }), call("write", { label: "b" })]);
  expect(world.calls()).toEqual(["start a", "end a", "start b", "end b"]);
  expect((await Promise.all([call("read_wait"), call("read_release")]))[0]).toBe("released");
});

it("logs the attempt first, with an origin and no argument, and does nothing unlogged", async () => {
  const { call, world } = await tracker();
  await call("write", { label: "PRIVATE", url: "https://user:PRIVATE@example.com/PRIVATE?PRIVATE" });
  const about = { server: "tracker", tool: "write", origin: "https://example.com" };
  const records = world
    .read(LOG)
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(records.slice(1)).toMatchObject([
    { event: "call", ...about },
    { event: "result", outcome: "ok", ...about },
  ]);
  expect(world.read(LOG)).not.toContain("PRIVATE");
  expect(world.envgate(["audit", "show", "--details"]).stdout).toMatch(/tracker.*write/);
  fs.truncateSync(path.join(world.home, LOG));
  expect(await call("write", { label: "unlogged" })).toMatch(/^AUDIT_UNAVAILABLE/);
  expect(world.calls()).not.toContain("start unlogged");
});

it("outlives a server that crashes, hangs or says too much", async () => {
  const { call } = await tracker({ more: "timeout = 3" });
  expect(await call("write_crash")).toMatch(/^SERVER_FAILED.*may or may not.*Do not retry/);
  expect(await call("read_wait")).toMatch(/^TIMEOUT.*may retry/);
  expect(await call("write", { label: "slow", ms: 50_000 })).toMatch(/^TIMEOUT.*Do not retry/);
  expect(await call("read_huge")).toMatch(/^TOO_LARGE/);
  expect(await call("write", { label: "fine" })).toBe("fine");
});

it("limits the rate", async () => {
  const { call } = await tracker();
  const answers = await Promise.all(Array.from({ length: 1500 }, () => call("forbidden")));
  expect(answers[0]).toMatch(/^NOT_ALLOWED/);
  expect(answers).toContainEqual(expect.stringMatching(/^RATE_LIMITED.*may retry/));
});

it("answers malformed and oversized messages, which reach no server", async () => {
  const world = trackerWorld();
  const { command, args, env } = (await gatedAgent(world, [], "tracker")).helper;
  const helper = spawn(command, args, { env });
  onTestFinished(() => void helper.kill());
  const ask = lineTalk(helper.stdout, helper.stdin);
  expect((await ask("not json")).error.code).toBe(-32700);
  expect(await ask({ id: 1, method: 5 })).toMatchObject({ id: 1, error: { code: -32600 } });
  expect(await ask({ jsonrpc: "2.0", id: 2, method: "server/discover" })).toMatchObject({ error: { code: -32601 } });
  const huge = request(3, "write", { label: "x".repeat(5 * 2 ** 20) });
  expect(await ask(huge)).toMatchObject({ id: 3, error: { message: expect.stringContaining("TOO_LARGE") } });
  expect(await ask({ jsonrpc: "2.0", id: {}, method: "ping" })).toMatchObject({ id: null, error: { code: -32600 } });
  helper.stdin.end();
  expect(await once(helper, "exit")).toEqual([0, null]);
  expect(world.calls()).toEqual([]);
});

describe("the capability", () => {
  async function present(agent, capability) {
    const socket = net.connect(agent.helper.args[1]).on("error", () => {});
    onTestFinished(() => void socket.destroy());
    const ask = lineTalk(socket, socket);
    const answer = await ask(`mcp\n${JSON.stringify({ server: "tracker", capability })}`);
    return { ...answer, ask, hangUp: () => once(socket.end(), "close") };
  }

  it("is good once, and again only while a connection is live", async () => {
    const agent = await gatedAgent(trackerWorld(), [], "tracker");
    const { ENVGATE_CAPABILITY: capability } = agent.env;
    expect(fs.statSync(agent.helper.args[1]).mode & 0o777).toBe(0o600);
    expect((await present(agent, fake())).error).toContain("wrong");
    const live = [await present(agent, capability), await present(agent, capability)];
    expect(live.map(({ error }) => error)).toEqual([undefined, undefined]);
    for (const { hangUp } of live) await hangUp();
    expect((await present(agent, capability)).error).toContain("replay");
  });

  it("is exchanged for one that resumes the session, where a repeated id is not run twice", async () => {
    const world = trackerWorld();
    const agent = await gatedAgent(world, [], "tracker");
    const first = await present(agent, agent.env.ENVGATE_CAPABILITY);
    const answer = await first.ask(request(7, "write", { label: "a" }));
    await first.hangUp();
    const second = await present(agent, first.reconnect);
    expect(await second.ask(request(7, "write", { label: "a" }))).toEqual(answer);
    expect(JSON.stringify(await second.ask(request(7, "write", { label: "b" })))).toContain("REPEATED_ID");
    expect(world.calls()).toEqual(["start a", "end a"]);
    expect(world.read(LOG).match(/(?<="outcome":")\w+/g)).toEqual(["ok", "repeated", "REPEATED_ID"]);
    expect((await present(agent, first.reconnect)).error).toContain("wrong");
  });

  it("expires with the launch", async () => {
    const world = trackerWorld();
    const { helper, end } = await gatedAgent(world, [], "tracker");
    await end();
    const result = world.exec(helper.command, helper.args, {
      env: helper.env,
      input: `${JSON.stringify(request(1, "write"))}\n`,
    });
    expect(result).toMatchObject({ status: 1, stderr: expect.stringContaining("launch has ended") });
  });
});

it("is explained and checked", () => {
  const world = trackerWorld();
  expect(world.envgate(["explain", "claude"]).stdout).toMatch(
    /tracker +allows read_\*, write\*; holds TRACKER_TOKEN.*tools +advisory/s,
  );
  const status = (it) => it.json(["doctor", "--json"]).checks.find(({ id }) => id === "tools.start").status;
  expect(status(world)).toBe("pass");
  world.config('[profiles.default.tools.a]\ncommand = ["false"]\nallow = ["*"]');
  expect(status(world)).toBe("fail");
});

it.each([
  ["gemini", [], "only from its home"],
  ["amp", [], "does not know how"],
  ["kimi", ["--home", "disposable"], "untested"],
])("says when %s cannot be set up, or is untested", (agent, flags, text) => {
  const world = trackerWorld();
  expect(world.envgate(["run", ...flags, world.agent(agent)])).toMatchObject({
    status: 0,
    stderr: expect.stringContaining(text),
  });
});

it("keeps Hermes' own servers in a persistent home, and drops an earlier launch's", () => {
  const world = trackerWorld();
  const hermes = (script) => world.envgate(["run", "--home", "persistent", world.script("hermes", script)]).stdout;
  hermes(`printf '  mine:\\n    command: x\\nmodel: m\\n' >>"$HERMES_HOME/config.yaml"`);
  expect(hermes('cat "$HERMES_HOME/config.yaml"')).toMatch(
    /^mcp_servers:\n {2}mine:\n {4}command: x\n {2}tracker: \{.*\$\{ENVGATE_CAPABILITY\}.*\nmodel: m\n$/,
  );
});

itWith(SANDBOX)("refuses, in the sandbox, a server that the agent could rewrite", () => {
  const world = makeWorld();
  const server = world.write("project/server.js", "");
  world.config(`[profiles.sandboxed.tools.a]\ncommand = ["node", "${server}"]\nallow = ["*"]`);
  const result = world.envgate(["run", "-p", "sandboxed", world.agent("claude")]);
  expect(result).toMatchObject({ status: 125, stderr: expect.stringContaining("the agent can change it") });
});
