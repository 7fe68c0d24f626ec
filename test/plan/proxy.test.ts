import { expect, it } from "vitest";
import { Secret } from "../../src/base/secret";
import { swapPlaceholders } from "../../src/protections/proxy/forward/swap";
import { userProxyFor } from "../../src/protections/proxy/user-proxy";
import { fake } from "../support/world";
import { planFor } from "./support";

const key = fake();
const running = { proxy: { origin: "http://127.0.0.1:4000", nonce: "n", pathNonce: "p" } };
const brokered = ({ env, ...more } = {}) =>
  planFor({
    settings: { agent_key: "broker", mask: false },
    env: { ANTHROPIC_API_KEY: key, ...env },
    resources: { running },
    ...more,
  });

it("gives the agent a placeholder and the broker's address, and the broker the key", () => {
  const plan = brokered();
  expect(plan.env).toMatchObject({
    ANTHROPIC_API_KEY: "envgate-placeholder-n0",
    ANTHROPIC_BASE_URL: "http://127.0.0.1:4000/p0",
  });
  const [route] = plan.own("proxy").keys;
  expect([route.baseUrl, route.key.reveal()]).toEqual(["https://api.anthropic.com", key]);
  expect(JSON.stringify([plan.env, plan.command, plan.decisions, plan.agent])).not.toContain(key);
});

it("withholds a key that it has no recipe for, and says so", () => {
  const plan = brokered({ command: ["aider"] });
  expect(plan.decision("ANTHROPIC_API_KEY")).toMatchObject({ action: "drop", withheld: true });
  expect(plan.env.ANTHROPIC_API_KEY).toBeUndefined();
  expect(plan.warnings.join()).toContain("no recipe for aider");
});

it("goes through the user's proxy, and keeps the agent's loopback traffic out of it", () => {
  const proxyOf = (plan) => userProxyFor(plan.own("proxy").client.host, new URL("https://api.anthropic.com"));
  const plan = brokered({ env: { HTTPS_PROXY: "proxy.test:3128", NO_PROXY: "corp.test" } });
  expect(proxyOf(plan)).toBe("http://proxy.test:3128");
  expect(plan.env.NO_PROXY).toBe("corp.test,127.0.0.1");
  const exempt = brokered({ env: { HTTPS_PROXY: "proxy.test:3128", NO_PROXY: ".anthropic.com" } });
  expect(proxyOf(exempt)).toBeUndefined();
});

it("does not take the second placeholder for the start of the eleventh", () => {
  const held = [1, 10].map((index) => ({ placeholder: `nonce${index}`, value: new Secret(`key-${index}-end`) }));
  const { headers, used } = swapPlaceholders({ authorization: "Bearer nonce10" }, held, () => true);
  expect([headers.authorization, used]).toEqual(["Bearer key-10-end", [held[1]]]);
});

it("refuses a base URL that is not HTTP", () => {
  expect(brokered({ env: { ANTHROPIC_BASE_URL: "ftp://a.test" } }).refused).toEqual([
    expect.stringContaining("not an HTTP(S) URL"),
  ]);
});

it.each([
  ["APP_BASE_URL", true],
  ["OPENAI_BASE_URL", true],
  ["ANTHROPIC_BASE_URL", false],
])("with %s under secrets, brokers Claude's key: %s", (name, isBrokered) => {
  const plan = brokered({ settings: { agent_key: "broker", secrets: { [name]: { env: "URL" } } } });
  expect(plan.agent.keys.length > 0).toBe(isBrokered);
});

it("warns of Claude's managed settings only where the user has some to lose", () => {
  const files = { "/home/dev/.claude/remote-settings.json": '{"permissions":{}}' };
  expect(brokered({ files }).warnings).toEqual([expect.stringContaining("managed settings")]);
  expect(brokered({ files, env: { ANTHROPIC_BASE_URL: "https://gateway.test" } }).warnings).toEqual([]);
  expect(brokered().warnings).toEqual([]);
});

it("sends Codex's key where Codex would, whatever OPENAI_BASE_URL says", () => {
  const plan = brokered({ command: ["codex"], env: { OPENAI_API_KEY: key, OPENAI_BASE_URL: "https://other.test/v1" } });
  expect(plan.own("proxy").keys[0].baseUrl).toBe("https://api.openai.com/v1");
  expect(plan.warnings.join()).toContain("Codex ignores OPENAI_BASE_URL");
});
