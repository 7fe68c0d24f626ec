import fs from "node:fs";
import { expect, it } from "vitest";
import { liveAgent, serve } from "../support/broker";
import { fake, makeWorld } from "../support/world";

const LOG = ".local/state/envgate/audit/audit.jsonl";

it("records a launch, its requests and its exit, with no value, argument or query", async () => {
  const upstream = await serve();
  const world = makeWorld({
    ANTHROPIC_API_KEY: fake(),
    ANTHROPIC_BASE_URL: upstream.url,
    GH_TOKEN: fake(),
    NPM_TOKEN: fake(),
  });
  const { env, end } = await liveAgent(world, "claude", ["-p", "isolated", "--pass", "NPM_TOKEN"]);
  const post = () =>
    fetch(`${env.ANTHROPIC_BASE_URL}/v1/messages?PRIVATE`, {
      method: "POST",
      body: "PRIVATE",
      headers: { "x-api-key": env.ANTHROPIC_API_KEY },
    });
  await (await post()).text();
  await end();
  const text = world.read(LOG);
  expect(
    text
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line)),
  ).toMatchObject([
    {
      event: "launch",
      launch: env.ENVGATE_LAUNCH,
      agent: "claude",
      passed: ["NPM_TOKEN"],
      brokered: ["ANTHROPIC_API_KEY"],
      withheld: ["GH_TOKEN"],
    },
    { event: "request", route: "POST /v1/messages" },
    { event: "response", status: 200 },
    { event: "exit", code: 0 },
  ]);
  expect(text).not.toMatch(new RegExp(`PRIVATE|${world.env.ANTHROPIC_API_KEY}|${world.env.NPM_TOKEN}`));
});

it.each([
  ["required", 125, "", /AUDIT_UNAVAILABLE/],
  ["on", 0, "ran\n", /not logged/],
  ["off", 0, "ran\n", /^$/],
])("with audit %s and no way to write, exits %i", (mode, status, stdout, stderr) => {
  const world = makeWorld();
  world.config(`profiles.default.audit = "${mode}"`);
  world.write(".local/state/envgate/audit", "a file in the way");
  expect(world.envgate(["run", "echo", "ran"])).toMatchObject({
    status,
    stdout,
    stderr: expect.stringMatching(stderr),
  });
});

it("forwards no request that it cannot log", async () => {
  const upstream = await serve();
  const world = makeWorld({ ANTHROPIC_API_KEY: fake(), ANTHROPIC_BASE_URL: upstream.url });
  const { env } = await liveAgent(world, "claude", ["-p", "isolated"]);
  fs.truncateSync(`${world.home}/${LOG}`);
  const response = await fetch(`${env.ANTHROPIC_BASE_URL}/v1/messages`, {
    method: "POST",
    headers: { "x-api-key": env.ANTHROPIC_API_KEY },
  });
  expect(await response.text()).toContain("AUDIT_UNAVAILABLE");
  expect(upstream.requests).toEqual([]);
});
