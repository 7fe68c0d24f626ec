import http from "node:http";
import { describe, expect, it, onTestFinished } from "vitest";
import { itWith } from "../support/extras";
import { freePort, LOGIN_SHELL, startSshd } from "../support/sshd";
import { fake, makeWorld } from "../support/world";

async function doctor(world, id, flags) {
  const { stdout, stderr, status } = await world.start(["doctor", "--json", "--strict", ...flags]).done;
  return { ...JSON.parse(stdout).checks.find((check) => check.id === id), exitCode: status, output: stdout + stderr };
}

const remote = (world, prefix, ...flags) => doctor(world, "roundtrip.remote", ["--remote", prefix, ...flags]);
const variables = ({ findings }) => findings.map(({ variable }) => variable);
const failure = (text) => ({ status: "fail", exitCode: 1, summary: expect.stringContaining(text) });

describe("through a real sshd", () => {
  const itWithSsh = itWith("sshd", "ssh", "ssh-keygen", LOGIN_SHELL);

  itWithSsh("passes, and reports the latency", async () => {
    const world = makeWorld();
    const row = await remote(world, await startSshd(world));
    expect(row).toMatchObject({ status: "pass", exitCode: 0, summary: expect.stringMatching(/\d+ ms/) });
  });

  itWithSsh("names the remote credentials, unless they are ignored", async () => {
    const world = makeWorld();
    const prefix = await startSshd(world, { remoteEnv: `NPM_TOKEN=${fake()} MAX_TOKENS=4096` });
    const row = await remote(world, prefix);
    expect([row.status, variables(row)]).toEqual(["warn", ["NPM_TOKEN"]]);
    expect((await remote(world, prefix, "--ignore", "NPM_TOKEN")).status).toBe("pass");
  });

  itWithSsh("lets SendEnv carry no credential", async () => {
    const secret = fake();
    const world = makeWorld({ APP_TOKEN: secret, APP_COLOUR: "green" });
    const server = `ForceCommand env >${world.home}/arrived; exec sh`;
    const row = await remote(world, await startSshd(world, { server, client: "SendEnv APP_*" }));
    expect(world.read("arrived")).toContain("APP_COLOUR=green");
    expect(world.read("arrived")).not.toContain(secret);
    expect([row.status, variables(row)]).toEqual(["warn", ["APP_TOKEN"]]);
  });

  for (const [cause, settings] of Object.entries({
    "asks for a password": { server: "PubkeyAuthentication no\nPasswordAuthentication yes" },
    "key is unknown": { client: "UserKnownHostsFile /dev/null" },
    "printed more than": { server: "ForceCommand yes" },
  })) {
    itWithSsh(`fails with "${cause}"`, async () => {
      const world = makeWorld();
      expect(await remote(world, await startSshd(world, settings))).toMatchObject(failure(cause));
    });
  }
});

describe("through any prefix", () => {
  it("sends no value in either direction, not even a line of one", async () => {
    const [local, far, line] = [fake(), fake(), fake("TOKEN_")];
    const world = makeWorld({ LOCAL_TOKEN: local });
    const farEnv = `FAR_TOKEN=${far} DB=postgres://app:${far}@db NOTE='one\n${line}=\ntwo'`;
    world.script("hop", `echo "$LOCAL_TOKEN" >~/sign-in; tee ~/sent | env -i ${farEnv} "$@" 2>&1 | tee ~/received`);
    expect(variables(await remote(world, "hop"))).toEqual(["DB", "FAR_TOKEN"]);
    expect(world.read("sign-in")).toContain(local);
    for (const value of [local, far, line]) expect(world.read("sent") + world.read("received")).not.toContain(value);
  });

  it("splits the prefix into words, and expands nothing", async () => {
    const world = makeWorld();
    world.script("hop", `printf '%s\\n' "$@" >~/args; exec sh`);
    expect((await remote(world, `hop 'a b'c "d \\"e" f\\ g "" $HOME ~ * ; $(id)`)).status).toBe("pass");
    expect(world.read("args")).toBe('a bc\nd "e\nf g\n\n$HOME\n~\n*\n;\n$(id)\nsh\n');
  });

  it("withholds a credential that the prefix names, and refuses one that it holds", async () => {
    const secret = fake();
    const world = makeWorld({ APP_TOKEN: secret });
    world.script("hop", "env >~/given; exec sh");
    expect(variables(await remote(world, "hop -e APP_TOKEN"))).toEqual(["APP_TOKEN"]);
    expect(world.read("given")).not.toContain(secret);
    expect(await remote(world, `hop -e X=${secret}`)).toMatchObject(failure("holds the value of APP_TOKEN"));
  });

  it.each([
    ["hop", "exec cat", "did not come back"],
    ["hop", "exec sleep 100", "within 15 s"],
    ["hop 'open", "", "quote"],
    ["absent", "", "not found"],
    [" ", "", "no command"],
  ])("fails for %j running %j", async (prefix, body, cause) => {
    const world = makeWorld();
    world.script("hop", body);
    expect(await remote(world, prefix)).toMatchObject(failure(cause));
  });
});

describe("through WebCodex", () => {
  const MARKER = "webcodex-doctor-ok";
  const token = fake("wc_");

  async function serve(answer) {
    const requests = [];
    const server = http.createServer(async (request, response) => {
      const body = JSON.parse(Buffer.concat(await request.toArray()));
      requests.push({ url: request.url, authorization: request.headers.authorization, body });
      answer(response);
    });
    await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
    onTestFinished(() => void server.close().closeAllConnections());
    return { url: `http://127.0.0.1:${server.address().port}`, requests };
  }

  const reply = (status, body) => serve((response) => response.writeHead(status).end(JSON.stringify(body)));

  function call(url, content = `${token}\n`) {
    const world = makeWorld();
    const flags = ["--server-url", url, "--user-token-file", world.write("token", content), "--project", "agent:a:b"];
    return doctor(world, "roundtrip.webcodex", flags);
  }

  it.each([{ exit_code: 0, stdout: MARKER }, { stdout_tail: MARKER }])("passes on %j", async (output) => {
    const { url, requests } = await reply(200, { success: true, output });
    expect(await call(`${url.replace("127.0.0.1", "localhost")}/`)).toMatchObject({ status: "pass", exitCode: 0 });
    const body = { tool: "run_shell", params: { project: "agent:a:b", command: `printf ${MARKER}` } };
    expect(requests).toEqual([{ url: "/api/tools/call", authorization: `Bearer ${token}`, body }]);
  });

  it.each([
    ["wrong token", 401, { error: "Unauthorized" }],
    ["missing scope", 403, { error: "insufficient_scope" }],
    ["offline", 400, { success: false, error: "", output: { failure_kind: "agent_offline" } }],
    ["timeout", 400, { success: false, error: "", output: { failure_kind: "timeout" } }],
    ["failed: unknown project", 400, { success: false, error: "unknown project", output: null }],
    ["rejected the request", 400, { status: 400, error: "missing field" }],
    ["wrong marker", 200, { success: true, output: { exit_code: 0, stdout: "other" } }],
    ["exit code 3", 200, { success: true, output: { exit_code: 3, stdout: MARKER } }],
    ["unexpected reply", 502, "<html>"],
    ["more than 1 MiB", 200, { padding: "x".repeat(2 ** 21) }],
  ])("tells apart: %s", async (cause, status, body) => {
    expect(await call((await reply(status, body)).url)).toMatchObject(failure(cause));
  });

  it("gives up on a reply that never ends", async () => {
    const { url } = await serve((response) => response.write("{"));
    expect(await call(url)).toMatchObject(failure("within 20 s"));
  });

  it("repeats neither the token nor an escape from the server", async () => {
    const error = `invalid ${token} ${btoa(token)} ${token.slice(0, 12)} \u001b[2J`;
    const { summary } = await call((await reply(400, { status: 400, error })).url);
    expect(summary).toBe("the server rejected the request (400): invalid … … … …");
  });

  it("follows no redirect", async () => {
    const other = await reply(200, {});
    const { url } = await serve((response) => response.writeHead(307, { location: other.url }).end());
    expect(await call(url)).toMatchObject(failure("redirect"));
    expect(other.requests).toEqual([]);
  });

  it("sends nothing for a bad URL or token file", async () => {
    const { url, requests } = await reply(200, {});
    // This address is not loopback by name, yet could only ever reach the server above.
    expect(await call(url.replace("127.0.0.1", "0.0.0.0"))).toMatchObject(failure("only to loopback"));
    expect(await call(url.replace("//", "//me:pw@"))).toMatchObject(failure("holds a login"));
    expect(await call(url, "")).toMatchObject(failure("empty"));
    expect(await call(url, `${token}\nX-Other: 1`)).toMatchObject(failure("single token"));
    expect(requests).toEqual([]);
  });

  it("fails when nothing listens", async () => {
    expect(await call(`http://127.0.0.1:${await freePort()}`)).toMatchObject(failure("ECONNREFUSED"));
  });
});
