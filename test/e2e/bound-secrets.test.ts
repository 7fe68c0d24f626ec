// The proxy with a secret that is bound to hosts. Every name leads to a mock on loopback, through a user's proxy.
import { createHash, randomBytes } from "node:crypto";
import fs from "node:fs";
import zlib from "node:zlib";
import { describe, expect } from "vitest";
import { itWith, NODE_24 } from "../support/extras";
import { tlsHost } from "../support/tls-host";
import { fake, makeWorld } from "../support/world";

const withCurl = itWith("curl");
const SIGNED = 'curl -sS -H "Authorization: Bearer $KEY"';

async function setUp(answer) {
  const key = fake("made-up-");
  const world = makeWorld({ REAL_KEY: key, ENVGATE_QUIET: "1" });
  const host = await tlsHost(world, ["api.example.test", "other.example.test", "a.cdn.example.test"], answer);
  world.config(`[profiles.default.secrets]
KEY = { env = "REAL_KEY", hosts = ["api.example.test", "*.cdn.example.test"] }
`);
  const run = (command, env = {}) => world.start(["run", "--", ...command], { env: { ...host.env, ...env } }).done;
  const sh = (script, env) => run(["sh", "-c", script], env);
  return { key, world, host, run, sh };
}

describe("a secret that is bound to hosts", () => {
  withCurl("goes into the sign-in headers at its hosts, and nowhere else", async () => {
    const { key, host, sh } = await setUp();
    const { stdout, stderr } = await sh(`echo $KEY
      ${SIGNED} -H "X-Api-Key: $KEY" -H "User-Agent: $KEY" -H "X-Amz-Meta-Token: $KEY" -d $KEY https://api.example.test/$KEY
      curl -sS -u me:$KEY https://a.cdn.example.test/
      ${SIGNED} https://other.example.test/
      ${SIGNED} https://api.example.test:8443/`);
    const [placeholder, replies] = stdout.split("\n");
    expect({ replies, stderr }).toEqual({
      replies: "okokokok",
      stderr: expect.stringContaining("KEY in the header user-agent"),
    });
    expect(placeholder).not.toContain(key);
    const [first, basic, ...unbound] = host.requests;
    expect(first.headers).toMatchObject({
      authorization: `Bearer ${key}`,
      "x-api-key": key,
      "user-agent": placeholder,
      "x-amz-meta-token": placeholder,
    });
    expect([first.url, String(first.body)]).toEqual([`/${placeholder}`, placeholder]);
    expect(basic.headers.authorization).toBe(`Basic ${btoa(`me:${key}`)}`);
    expect(unbound.map(({ headers }) => headers.authorization)).toEqual(Array(2).fill(`Bearer ${placeholder}`));
  });

  withCurl("is not sent with a request that names another host", async () => {
    const { host, sh } = await setUp();
    const { stdout } = await sh(`${SIGNED} -H "Host: other.example.test" https://api.example.test/
      ${SIGNED} --request-target https://other.example.test/ https://api.example.test/`);
    expect(stdout).toBe("envgate: this connection is for api.example.test alone\n".repeat(2));
    expect(host.requests).toEqual([]);
  });

  withCurl("goes to each of its hosts over that host's own connection, which is used again", async () => {
    const { host, sh } = await setUp(({ socket }, response) => response.end(`${socket.servername} `));
    const names = ["api.example.test", "a.cdn.example.test"];
    const { stdout } = await sh(`${SIGNED} "https://{${names},${names}}/"`);
    expect(stdout.trim().split(" ")).toEqual([...names, ...names]);
    expect(host.proxy.asked.map(({ target }) => target)).toEqual(names.map((name) => `${name}:443`));
  });

  withCurl("is not carried on by a redirect", async () => {
    const { key, host, sh } = await setUp(({ url, headers }, response) => {
      const location = `https://other.example.test/${headers.authorization.slice("Bearer ".length)}`;
      response.writeHead(url === "/" ? 302 : 200, { location }).end("arrived");
    });
    expect((await sh(`${SIGNED} --location-trusted https://api.example.test/`)).stdout).toBe("arrived");
    expect(host.requests.map((it) => JSON.stringify(it).includes(key))).toEqual([true, false]);
  });

  withCurl("is masked in a reply's status, headers and body, compressed or not", async () => {
    const { key, sh } = await setUp(({ url, headers: { authorization } }, response) => {
      const body = `<${authorization}>`;
      const encoded = { "/gzip": zlib.gzipSync, "/br": zlib.brotliCompressSync }[url]?.(body);
      const headers = { "x-echo": authorization, ...(encoded && { "content-encoding": url.slice(1) }) };
      if (url === "/binary") headers["content-type"] = "application/octet-stream";
      if (url === "/unknown") headers["content-encoding"] = "unknown";
      response.writeHead(200, authorization, { ...headers, "set-cookie": "session=1" }).end(encoded ?? body);
    });
    const { stdout } = await sh(`echo $KEY; ${SIGNED} -i --compressed https://api.example.test/{,gzip,br,binary,unknown}
      curl -sS -i -u me:$KEY https://api.example.test/`);
    const [placeholder] = stdout.split("\n");
    expect(stdout.split(`<Bearer ${placeholder}>`)).toHaveLength(4);
    expect(stdout).toContain(`<Bearer ${"*".repeat(key.length)}>`);
    expect(stdout).toContain("502 envgate: the host's reply has an encoding");
    for (const hidden of [key, btoa(`me:${key}`), "session=1"]) expect(stdout).not.toContain(hidden);
  });

  withCurl("leaves large uploads and downloads intact", async () => {
    const bytes = randomBytes(12 * 2 ** 20);
    const { world, sh } = await setUp((_request, response, body) => {
      response.writeHead(200, {
        "content-type": "application/x-git-upload-pack-result",
        "content-length": body.length,
      });
      response.end(body);
    });
    world.write("project/sent", bytes);
    const { stdout } = await sh(`${SIGNED} -T - -D - -o bound https://api.example.test/ < sent
      curl -sS -T sent -o tunnelled https://other.example.test/`);
    expect(stdout).toContain(`content-length: ${bytes.length}`);
    const hash = (content) => createHash("sha256").update(content).digest("hex");
    for (const name of ["bound", "tunnelled"])
      expect(hash(fs.readFileSync(`${world.project}/${name}`))).toBe(hash(bytes));
  });

  withCurl("is not sent to a host whose certificate the user does not trust", async () => {
    const { host, sh } = await setUp();
    const { stdout } = await sh(`${SIGNED} https://api.example.test/`, { SSL_CERT_FILE: undefined });
    expect(stdout).toMatch(/cannot reach api.example.test \(UNABLE_TO_VERIFY/);
    expect(host.requests).toEqual([]);
  });

  withCurl("goes through the user's proxy with its password, whatever the command's NO_PROXY was", async () => {
    const { host, sh } = await setUp();
    const { stdout } = await sh(`${SIGNED} https://{api,other}.example.test/; echo " $NO_PROXY"`, {
      HTTPS_PROXY: host.proxy.url.replace("//", "//me:p%40ss@"),
      NO_PROXY: "corp.test,b.cdn.example.test",
    });
    expect(stdout).toBe("okok localhost,127.0.0.1,::1,0.0.0.0,corp.test\n");
    const signIn = `Basic ${btoa("me:p@ss")}`;
    expect(host.proxy.asked).toEqual(["api", "other"].map((it) => ({ target: `${it}.example.test:443`, signIn })));
  });

  withCurl("cannot be used without the proxy's password", async () => {
    const { host, sh } = await setUp();
    const { stderr } = await sh(`${SIGNED} -x "http://envgate:wrong@\${HTTPS_PROXY#*@}" https://api.example.test/`);
    expect(stderr).toContain("407");
    expect(host.requests).toEqual([]);
  });

  itWith(NODE_24)("works for Node's fetch", async () => {
    const { key, host, run } = await setUp();
    const script = `fetch("https://api.example.test/", { headers: { authorization: "token " + process.env.KEY } })
      .then((reply) => reply.text()).then(console.log)`;
    expect(await run([NODE_24, "-e", script])).toMatchObject({ stdout: "ok\n", stderr: "" });
    expect(host.requests[0].headers.authorization).toBe(`token ${key}`);
  });

  withCurl("is logged at each use, with no path, query or value", async () => {
    const { key, world, sh } = await setUp();
    await sh(`${SIGNED} "https://api.example.test/a-path?a-query" https://{api,other}.example.test/`);
    const log = world.envgate(["audit", "show", "--details"]).stdout;
    expect(log.match(/(?<= (host|grant) +)\S.*/g)).toEqual([
      "api.example.test",
      "KEY: GET at api.example.test",
      "KEY: GET at api.example.test",
      "other.example.test",
    ]);
    const records = world.envgate(["audit", "show", "--json"]).stdout;
    expect(records).toContain("api.example.test");
    for (const hidden of [key, "a-path", "a-query"]) expect(records).not.toContain(hidden);
  });

  withCurl("still works while other clients stall, flood or speak nonsense", async () => {
    const { world, sh } = await setUp();
    world.write(
      "project/unruly.js",
      `const { port, username, password } = new URL(process.env.HTTPS_PROXY);
      const signIn = "Proxy-Authorization: Basic " + btoa(username + ":" + password) + "\\r\\n\\r\\n";
      const open = (target) => "CONNECT " + target + " HTTP/1.1\\r\\n" + signIn;
      const texts = ["", "CONNECT api", "\\0\\1nonsense", "GET / HTTP/1.1\\r\\n" + "a: b\\r\\n".repeat(1e5),
        open("api.example.test:443"), open("api.example.test:443") + "no TLS at all", open(":::"), open("a:99999"),
        ("GET http://[ HTTP/1.1\\r\\n" + signIn).repeat(1000)];
      const sockets = texts.flatMap((text) => Array.from({ length: 20 }, () => {
        const socket = require("net").connect(port, "127.0.0.1").on("error", () => {});
        socket.write(text);
        return socket;
      }));
      require("child_process").exec(process.argv[2], (error, stdout) => {
        for (const socket of sockets) socket.destroyed || socket.resetAndDestroy();
        console.log(error ?? stdout);
      });`,
    );
    const ask = `${SIGNED} https://api.example.test/`;
    expect(await sh(`node unruly.js '${ask}'; ${ask}`)).toMatchObject({ status: 0, stdout: "ok\nok", stderr: "" });
  });
});
