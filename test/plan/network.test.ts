// The allowlist's rules as data. Nothing here makes a connection.
import { describe, expect, it } from "vitest";
import { addressObstacle } from "../../src/protections/proxy/network/addresses";
import { reachOf } from "../../src/protections/proxy/network/allowlist";
import { ConnectionLog } from "../../src/protections/proxy/network/connection-log";
import { checkedLookup } from "../../src/protections/proxy/network/destination";
import { parsePattern, parseTarget } from "../../src/protections/proxy/network/host-pattern";
import { planFor, sandboxFacts } from "./support";

const words = (text: string) => text.trim().split(/\s+/);

function confined(network, more = {}) {
  const resources = { running: { network: { port: 4000, password: "p" }, proxy: { origin: "http://127.0.0.1:4001" } } };
  return planFor({ profile: "sandboxed", settings: { network }, resources, ...sandboxFacts(), ...more });
}

const reach = (plan, target: string) => reachOf(plan.own("network").allowlist, parseTarget(target, 443));

describe("a host", () => {
  it.each([
    ["Docs.Example.COM.", "docs.example.com"],
    ["bücher.example", "xn--bcher-kva.example"],
    ["0x7f.1", "127.0.0.1"],
    ["[0:0::1]:80", "[::1]"],
  ])("%s is %s", (text, name) => expect(parsePattern(text)?.name).toBe(name));

  it.each([
    "",
    "a b",
    "a\r\nb",
    ...words("* *. a.*.b *a.b a..b -a a:0 a:65536 a: a/b http://a u@a *.1.2.3.4 ::1 a%41"),
  ])("%j is malformed", (text) => expect(parsePattern(text)).toBeUndefined());
});

describe("an address", () => {
  const obstacles = (text: string) => ["public", "private"].map((it) => addressObstacle(parseTarget(text, 1).name, it));

  it.each(
    words(`169.254.169.254 2852039166 0xa9fea9fe 0251.0376.0251.0376 169.254.43518 169.254.0.1. [fe80::1] [FEBF::1]
    [::ffff:169.254.169.254] [::ffff:a9fe:a9fe] [::169.254.169.254] [::ffff:0:a9fe:a9fe] [64:ff9b::a9fe:a9fe]
    [2002:a9fe:a9fe::1] [fd00:ec2::254] 100.100.100.200`),
  )("%s is never reached", (text) => expect(obstacles(text)).toEqual(["link-local", "link-local"]));

  it.each(
    words(`127.0.0.1 127.1 2130706433 0 10.1.2.3 172.16.0.1 172.31.255.255 192.168.1.1 100.64.0.1 224.0.0.1 [::] [::1]
    255.255.255.255 [fc00::1] [fd12::1] [::ffff:127.0.0.1] [64:ff9b::10.0.0.1] [2002:c0a8:101::]`),
  )("%s is reached by an exact entry alone", (text) => expect(obstacles(text)).toEqual(["private", undefined]));

  it.each(words("203.0.113.7 172.32.0.1 169.255.0.1 [2001:db8::1] [::ffff:203.0.113.7] [64:ff9b::203.0.113.7]"))(
    "%s is public",
    (text) => expect(obstacles(text)).toEqual([undefined, undefined]),
  );

  it("is dialled only if it passed the check", () => {
    function dialled(...addresses) {
      const resolve = (_name, _options, done) =>
        done(
          null,
          addresses.map((address) => ({ address })),
        );
      let result: unknown;
      checkedLookup({ name: "a.test", port: 443, reach: "public" }, resolve)("a.test", { all: true }, (error, all) => {
        result = error?.message ?? all.map(({ address }) => address);
      });
      return result;
    }
    expect(dialled("10.0.0.1", "203.0.113.7", "fe80::1%eth0")).toEqual(["203.0.113.7"]);
    expect(dialled("fe80::1%eth0")).toContain("a.test has a link-local address");
  });
});

describe("the allowlist", () => {
  it.each([
    ["docs.test", "private"],
    ["docs.test:80", "private"],
    ["docs.test:22", undefined],
    ["a.docs.test", undefined],
    ["a.b.corp.test", "public"],
    ["corp.test", undefined],
    ["evilcorp.test", undefined],
    ["git.corp.test:22", "private"],
    ["registry.npmjs.org", "private"],
    ["pypi.org", undefined],
    ["api.anthropic.com", "private"],
    ["api.openai.com", undefined],
    ["localhost:5432", "private"],
    ["localhost:5433", undefined],
  ])("gives %s the reach %s", (target, expected) => {
    const plan = confined({ allow: ["docs.test", "*.corp.test", "git.corp.test:22", "@npm"], ports: [5432] });
    expect(reach(plan, target)).toBe(expected);
  });

  it("forwards the proxy's port, the broker's, the user's and a local model's", () => {
    const env = { ANTHROPIC_API_KEY: "made-up", ANTHROPIC_BASE_URL: "http://localhost:11434" };
    const plan = confined({ allow: ["localhost:6379"], ports: [5432], publish: [3000] }, { env });
    expect(plan.access).toMatchObject({ ports: [4000, 5432, 6379, 11434, 4001], publishedPorts: [3000] });
    expect(plan.env).toMatchObject({ HTTPS_PROXY: "http://envgate:p@127.0.0.1:4000", NODE_USE_ENV_PROXY: "1" });
    expect(plan.env.SSL_CERT_FILE).toBeUndefined();
    expect(plan.rating("network").strength).toBe("enforced");
  });

  it("has the user's gateway, and not a project's", () => {
    const settings = (url) => JSON.stringify({ env: { ANTHROPIC_BASE_URL: url } });
    const files = {
      "/home/dev/.claude/settings.json": settings("https://gateway.test:8443/a"),
      "/home/dev/app/.claude/settings.json": settings("https://project.test"),
    };
    const plan = confined({ allow: ["@go"] }, { files });
    expect([reach(plan, "gateway.test:8443"), reach(plan, "project.test")]).toEqual(["private", undefined]);
  });

  it.each([
    [{ allow: ["localhost"] }, {}, "localhost is allowed port by port."],
    [{ allow: ["0xa9fea9fe"] }, {}, "169.254.169.254 is link-local, and is never reached."],
    [{ allow: ["@go"], ports: [80], publish: [80] }, {}, "port 80 is both allowed and published."],
    [{ allow: ["@go"] }, { ALL_PROXY: "socks5://proxy.test" }, expect.stringContaining("is not an HTTP(S) URL")],
  ])("refuses %j with %j", (network, env, message) => expect(confined(network, { env }).refused).toEqual([message]));

  it("is on when it is empty, and then has the agent's own hosts alone", () => {
    const plan = confined({ allow: [] });
    expect([reach(plan, "docs.test"), reach(plan, "api.anthropic.com")]).toEqual([undefined, "private"]);
    expect(plan.rating("network").strength).toBe("enforced");
  });

  it("is off if it is not set", () => {
    const plan = confined({ ports: [5432] });
    expect([plan.own("network"), plan.env.HTTPS_PROXY, plan.rating("network").strength]).toEqual([
      undefined,
      undefined,
      "off",
    ]);
  });
});

it("logs a flood of hosts and uses within bounds, and counts the rest", () => {
  const events = [];
  const log = new ConnectionLog({ attempt: (it) => events.push(it), note: (it) => events.push(it) });
  for (let index = 0; index < 10_000; index++) {
    log.host(`h${index}.test`, false);
    log.use("github", "github.com", "GET", true);
  }
  log.host("late.test", true);
  log.close();
  expect(events).toHaveLength(2503);
  expect(events.slice(-3)).toEqual([
    { event: "host", host: "late.test", allowed: true },
    { event: "unlogged", what: "refused hosts", count: 9500 },
    { event: "unlogged", what: "uses of github", count: 8000 },
  ]);
  expect(log.refusedLine().length).toBeLessThan(200);
});
