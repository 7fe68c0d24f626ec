// What the broker does with a request that is no model call of the agent's own.
import { buffer } from "node:stream/consumers";
import { describe, expect, it } from "vitest";
import { liveAgent, serve } from "../support/broker";
import { itWith, SANDBOX } from "../support/extras";
import { fake, makeWorld } from "../support/world";

const [KEY, APP_KEY, SECRET] = [fake("sk-"), fake("sk-"), fake("ghp_", 36)];

async function launched(flags, baseUrlAt = (url) => url) {
  const received = [];
  const upstream = await serve(async (request, response) => {
    received.push({ url: request.url, key: request.headers["x-api-key"], body: await buffer(request) });
    response.end("ok");
  });
  const env = { ANTHROPIC_API_KEY: KEY, ANTHROPIC_BASE_URL: baseUrlAt(upstream.url), GH_TOKEN: SECRET };
  const agent = await liveAgent(makeWorld(), "claude", flags, { env });
  async function post(path, body, { type = "application/json", key = agent.env.ANTHROPIC_API_KEY } = {}) {
    const headers = { "x-api-key": key, "content-type": type };
    return (await fetch(agent.env.ANTHROPIC_BASE_URL + path, { method: "POST", body, headers })).status;
  }
  return { ...agent, received, post };
}

describe("a route that envgate does not know", () => {
  it("is masked and forwarded with the agent's own sign-in", async () => {
    const agent = await launched([]);
    expect(await agent.post("/v1/new_route", JSON.stringify({ text: SECRET }))).toBe(200);
    expect(agent.received).toMatchObject([{ url: "/v1/new_route", key: KEY }]);
    expect(JSON.parse(agent.received[0].body).text).toMatch(/^\[envgate:GH_TOKEN#\w+\]$/);
    expect((await agent.end()).stderr).not.toContain("warning");
  });

  it("is refused a brokered key, and named at exit without its ids", async () => {
    const agent = await launched(["--agent-key", "broker"]);
    expect(await agent.post(`/v1/files/${SECRET}/content`, "{}")).toBe(403);
    const { stderr } = await agent.end();
    expect(stderr).toMatch(/POST \/v1\/files\/\*\/content.*--agent-key pass/);
    expect(agent.received).toEqual([]);
  });

  it.each([
    ["query", (url) => `${url}?key=${fake("", 30)}`],
    ["password", (url) => url.replace("//", `//me:${fake("", 30)}@`)],
  ])("is not lent the credential in the %s of a brokered gateway's URL", async (_, baseUrlAt) => {
    const agent = await launched(["--agent-key", "broker"], baseUrlAt);
    expect(await agent.post("/key/generate", "{}", { key: "any" })).toBe(403);
    expect(agent.received).toEqual([]);
    expect(await agent.post("/v1/messages", "{}")).toBe(200);
    await agent.end();
  });

  it("masks an upload that is text, keeps a clean file whole, and refuses a file that holds a secret", async () => {
    const agent = await launched([]);
    const file = Buffer.from([0x89, 0, 0xff, 0xfe, 1, 2, 0, 0x80]);
    const type = "application/octet-stream";
    expect(await agent.post("/v1/files", `token: ${SECRET}\n`, { type: "text/plain" })).toBe(200);
    expect(await agent.post("/v1/files", file, { type })).toBe(200);
    expect(await agent.post("/v1/files", Buffer.concat([file, Buffer.from(SECRET), file]), { type })).toBe(400);
    expect(agent.received).toHaveLength(2);
    expect(String(agent.received[0].body)).toMatch(/^token: \[envgate:GH_TOKEN#\w+\]\n$/);
    expect(agent.received[1].body).toEqual(file);
    await agent.end();
  });
});

describe("a program with its own key", () => {
  it.each([[[]], [["--agent-key", "broker"]], [["-p", "isolated"]]])(
    "is answered, and not lent the agent's, with %j",
    async (flags) => {
      const agent = await launched(flags);
      expect(await agent.post("/v1/messages", "{}", { key: APP_KEY })).toBe(200);
      expect(agent.received).toMatchObject([{ key: APP_KEY }]);
      await agent.end();
    },
  );

  itWith(SANDBOX)("is refused under an allowlist, since that key may be somebody else's", async () => {
    const agent = await launched(["--guard", "--allow-host", "docs.test"]);
    expect(await agent.post("/v1/messages", "{}", { key: APP_KEY })).toBe(401);
    expect(await agent.post("/v1/messages", "{}")).toBe(200);
    expect(agent.received).toMatchObject([{ key: KEY }]);
    await agent.end();
  });
});

describe("the default mask, where it is off", () => {
  it("says so once for an agent that cannot be masked, and every time if the mask was asked for", () => {
    const world = makeWorld();
    world.agent("aider");
    const isSaid = (...flags) => world.envgate(["run", ...flags, "--", "aider"]).stderr.includes("not masked");
    expect([isSaid("-q"), isSaid(), isSaid(), isSaid("--mask")]).toEqual([false, true, false, true]);
  });

  it("still starts the agent if the cache cannot be written", () => {
    const world = makeWorld();
    world.agent("claude");
    const env = { XDG_CACHE_HOME: world.write("a-file", "") };
    const { status, stderr } = world.envgate(["run", "--", "claude"], { env });
    expect([status, stderr]).toEqual([0, expect.stringMatching(/not masked.*XDG_CACHE_HOME/)]);
    expect(world.envgate(["run", "--mask", "--", "claude"], { env }).status).toBe(125);
  });
});
