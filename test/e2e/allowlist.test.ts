// The allowlist, in a network of the test's own: it has loopback alone, and every name leads to a mock there.
import { randomBytes } from "node:crypto";
import { describe, expect, it } from "vitest";
import { Authority } from "../../src/protections/proxy/network/authority";
import { EXTRAS_PATH, itWith, SANDBOX } from "../support/extras";
import { BIN, fake, makeWorld } from "../support/world";

const inNamespace = itWith(SANDBOX, "unshare", "nsenter", "ip", "curl");
const NAMES = ["docs.example.test", "other.example.test", "a.corp.test", "api.example.test"];

/** Serves TLS on 443 and plain HTTP on 80 and 5432 while its arguments run, and then prints what it was asked. */
const MOCK = `const asked = [];
const answer = ({ headers, url }, response) => {
  asked.push([headers.host + url, headers.authorization, headers["proxy-authorization"]].filter(Boolean).join(" "));
  if (url === "/large") return require("fs").createReadStream("large").pipe(response);
  response.end("hello from " + headers.host + "\\n");
};
require("https").createServer(JSON.parse(process.argv[1]), answer).listen(443, "127.0.0.1");
for (const port of [80, 5432]) require("http").createServer(answer).listen(port, "127.0.0.1");
require("child_process").execFile(process.execPath, process.argv.slice(2), (error, stdout, stderr) => {
  console.log(JSON.stringify({ status: error?.code ?? 0, stdout, stderr, asked }));
  process.exit();
});`;

function run(world, flags: string[], script: string, env = {}) {
  const authority = new Authority([{ name: "test" }]);
  const leaf = authority.leafFor("*.example.test");
  const hosts = world.write(`${world.tmp}/hosts`, `127.0.0.1 localhost ${NAMES.join(" ")}\n`);
  const SSL_CERT_FILE = world.write("project/ca.pem", authority.certificate);
  const enter = ["-Urnm", "sh", "-ec", 'ip link set lo up; mount --bind "$0" /etc/hosts; exec "$@"', hosts];
  const mock = [process.execPath, "-e", MOCK, JSON.stringify(leaf)];
  const { stdout, stderr } = world.exec(
    "unshare",
    [...enter, ...mock, BIN, "run", ...flags, "--", "sh", "-c", script],
    {
      env: { PATH: EXTRAS_PATH, SSL_CERT_FILE, ...env },
    },
  );
  expect(stderr).toBe("");
  return JSON.parse(stdout);
}

describe.each([["--guard"], ["--profile=sandboxed"]])("the allowlist with %s", (level) => {
  const flags = [level, "--allow-host", "docs.example.test,*.corp.test"];

  inNamespace("lets listed hosts through, explains each refusal and lists them at exit", () => {
    const script = `curl -sS https://docs.example.test/a http://docs.example.test/b
      curl -si https://other.example.test/ http://other.example.test/ https://docs.example.test:8443/ \
        https://a.corp.test/ http://a.corp.test/ | grep ^HTTP | tr -d '\\r'`;
    const { stdout, stderr, asked } = run(makeWorld(), flags, script);
    const unlisted = (host) => `HTTP/1.1 403 envgate: ${host} is not allowed; to allow it: envgate allow ${host}`;
    const isPrivate = expect.stringMatching(
      /403 envgate: a.corp.test has a private address.*envgate allow a.corp.test$/,
    );
    expect(stdout.trim().split("\n")).toEqual([
      ...Array(2).fill("hello from docs.example.test"),
      ...["other.example.test", "other.example.test", "docs.example.test:8443"].map(unlisted),
      ...[isPrivate, isPrivate],
    ]);
    expect(asked).toEqual(["docs.example.test/a", "docs.example.test/b"]);
    expect(stderr).toMatch(/envgate: refused other.example.test, docs.example.test:8443,? (and )?a.corp.test\./);
  });

  inNamespace("leaves a command that ignores the proxy with the allowed hosts and ports alone", () => {
    const script = `for url in https://docs.example.test http://127.0.0.1 http://localhost:5432; do
      curl -s --noproxy '*' $url; echo $?; done; curl -s --noproxy '' http://localhost/`;
    const { stdout, asked } = run(makeWorld(), [...flags, "--allow-port", "5432"], script);
    expect(stdout).toMatch(
      /^hello from docs.example.test\n0\n7\nhello from localhost:5432\n0\nenvgate: localhost is not allowed/,
    );
    expect(asked).toEqual(["docs.example.test/", "localhost:5432/"]);
  });

  inNamespace("allows no host when it is empty", () => {
    const world = makeWorld();
    world.config("[profiles.default]\nnetwork.allow = []\n[profiles.sandboxed]\nnetwork.allow = []");
    const script = "curl -s http://docs.example.test/; curl -s --noproxy '*' http://127.0.0.1/";
    const { stdout, asked } = run(world, [level], script);
    expect(stdout).toMatch(/^envgate: docs.example.test is not allowed/);
    expect(asked).toEqual([]);
  });

  inNamespace("allows a bound secret's host unlisted, and sends the secret only over TLS", () => {
    const KEY = fake();
    const world = makeWorld({ KEY });
    const secrets = 'secrets.KEY = { env = "KEY", hosts = ["api.example.test"] }';
    world.config(`[profiles.default]\n${secrets}\n[profiles.sandboxed]\n${secrets}`);
    const script = `echo $KEY; curl -sS -H "Authorization: $KEY" https://api.example.test/ http://api.example.test/`;
    const { stdout, asked } = run(world, flags, script);
    expect(stdout).not.toContain(KEY);
    expect(asked).toEqual([KEY, stdout.split("\n")[0]].map((it) => `api.example.test/ ${it}`));
  });
});

inNamespace("a large download reaches a slow reader intact", () => {
  const world = makeWorld();
  world.write("project/large", randomBytes(32 * 2 ** 20));
  const script = "curl -sS https://docs.example.test/large | (sleep 0.5; cmp - large) && echo same";
  expect(run(world, ["--guard", "--allow-host", "docs.example.test"], script).stdout).toBe("same\n");
});

inNamespace("a host in NO_PROXY is reached without the user's proxy", () => {
  const env = { HTTPS_PROXY: "http://127.0.0.1:1", NO_PROXY: "docs.example.test" };
  const script = "curl -si https://docs.example.test/ https://other.example.test/";
  const { stdout, asked } = run(makeWorld(), ["--guard", "--allow-host", NAMES.join()], script, env);
  expect(stdout).toContain("502 envgate: cannot reach other.example.test (ECONNREFUSED)");
  expect(asked).toEqual(["docs.example.test/"]);
});

describe("an empty allowlist", () => {
  it("is inherited, is shown, and launches nothing where it cannot be enforced", () => {
    const world = makeWorld();
    world.config('[profiles.default]\nnetwork.allow = []\n[profiles.work]\nextends = "default"');
    const { settings } = world.json(["profile", "show", "work", "--json"]);
    expect(settings.filter(({ value }) => value === "(empty)").map(({ key }) => key)).toEqual(["network.allow"]);
    const { status, stderr } = world.envgate(["run", "-p", "work", "--", "true"]);
    expect(status).toBe(125);
    expect(stderr).toContain("the allowlist needs the guard or the sandbox");
  });

  it.each([
    ["sets it", "[profiles.default]\nnetwork.allow = []", "network.allow = []"],
    ["chooses a profile without it", 'default_profile = "isolated"', "any host can be reached"],
  ])("is in the review of a project's file that %s", (_, file, line) => {
    const world = makeWorld();
    world.config("[profiles.default]\nnetwork.allow = []");
    world.write("project/envgate.toml", file);
    expect(world.envgate(["run", "true"]).stderr).toContain(line);
  });
});

it.each([
  [["--allow-host", "example.test"], "the allowlist needs the guard or the sandbox"],
  [["--guard", "--allow-host", "https://me:a-password@example.test/"], "--allow-host takes a host.\n"],
  [["--guard", "--allow-host", "@nmp"], "@nmp is none"],
  [["--guard", "--allow-host", ""], "--allow-host takes a host"],
  [["--allow-port", "65536"], "--allow-port takes a port from 1 to 65535"],
])("launches nothing with %j", (flags, message) => {
  const { status, stdout, stderr } = makeWorld().envgate(["run", ...flags, "--", "echo", "ran"]);
  expect({ status, stdout }).toEqual({ status: 125, stdout: "" });
  expect(stderr).toContain(message);
});
