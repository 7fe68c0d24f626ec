// The agents that have no hook or gated tools, and so no part in the other files here.
import { describe, expect } from "vitest";
import { EXTRAS, itWith } from "../support/extras";
import { fake } from "../support/world";
import { expectWorked, foreignLeaks } from "./support/drive";
import { ENVGATE, MACHINE_NEEDS, MODEL_URL, MODULES, OWN_KEY, runInMachine, SEARCH_PATH } from "./support/machine";
import { CODEX_CONFIG } from "./support/recipes";
import { mockVendor } from "./support/vendor";

const it = itWith(...MACHINE_NEEDS, "openssl", `${EXTRAS}/more-agents/ready`);
const PATH = `${SEARCH_PATH}:${EXTRAS}/more-agents/node_modules/.bin`;

const inDotenv = fake("sk_live_");

/** One prompt behind envgate, with the mock standing in for the vendors and a credential in the project's `.env`. */
function drive({ argv, env = {}, files = {}, ...recipe }, flags = [], shell = "env") {
  const mock = mockVendor();
  return runInMachine([...ENVGATE["this Node"], "run", ...flags, "--", ...argv], {
    ...recipe,
    shell,
    timeout: 60_000,
    vendor: mock.vendor,
    watch: { inDotenv },
    env: { PATH, ...mock.env, ...env },
    files: { "home/project/.env": `PORT=4321\nSTRIPE_KEY=${inDotenv}\n`, ...mock.files, ...files },
  });
}

const piWith = (model, env, files = {}) => ({
  argv: ["pi", "--model", model, "-p", "go"],
  env: { PI_OFFLINE: "1", ...env },
  files,
});
const CLAUDE = "anthropic/claude-sonnet-4-5";

const RECIPES = {
  "codex-acp": {
    argv: ["codex-acp"],
    acp: {},
    // The adapter's own copy of Codex is not installed, for its size.
    env: { OPENAI_API_KEY: OWN_KEY, CODEX_PATH: `${MODULES}/.bin/codex` },
    files: { "home/.codex/config.toml": CODEX_CONFIG },
  },
  pi: piWith(CLAUDE, { ANTHROPIC_API_KEY: OWN_KEY }),
  continue: { argv: ["cn", "-p", "go", "--auto"], env: { ANTHROPIC_API_KEY: OWN_KEY } },
};

describe.each(Object.keys(RECIPES))("%s", (agent) => {
  it("starts signed in, and shows the model no key but its own", async () => {
    const run = await drive(RECIPES[agent]);
    expectWorked(run);
    expect(run.toModel).toContain(`ENVGATE_AGENT=${agent}`);
    expect(foreignLeaks(run)).toEqual([]);
  });
});

function expectMasked(run) {
  expectWorked(run);
  expect(run.toModel).toContain("PORT=4321");
  expect(run.leaked).toEqual([]);
}

describe.each(["codex-acp", "pi"])("%s behind the broker", (agent) => {
  it("never holds its key under the isolated profile", async () => {
    const run = await drive(RECIPES[agent], ["--profile", "isolated"]);
    expectWorked(run);
    expect(run.leaked).toEqual([]);
  });

  it("is masked under the guard", async () => {
    expectMasked(await drive(RECIPES[agent], ["--guard"], "env; cat .env"));
  });
});

const piFile = (name, content) => ({ [`home/.pi/agent/${name}`]: JSON.stringify(content) });
const gateway = piFile("models.json", { providers: { anthropic: { baseUrl: `${MODEL_URL}/gateway` } } });
const saved = piFile("auth.json", { anthropic: { type: "api_key", key: OWN_KEY } });

describe.each([
  ["OpenAI's key", "--mask", piWith("openai/gpt-5", { OPENAI_API_KEY: OWN_KEY })],
  ["Google's key", "--mask", piWith("google/gemini-2.5-flash", { GEMINI_API_KEY: OWN_KEY })],
  ["a gateway in models.json", "--mask", piWith(CLAUDE, { ANTHROPIC_API_KEY: OWN_KEY }, gateway)],
  ["a saved key", "--guard", piWith(CLAUDE, { ANTHROPIC_API_KEY: fake("sk-") }, saved)],
])("pi with %s", (_, level, recipe) => {
  it(`is masked under ${level}`, async () => {
    expectMasked(await drive(recipe, [level], "env; cat .env"));
  });
});

it("continue keeps the key in its config.yaml under the guard", async () => {
  const models = [{ name: "m", provider: "anthropic", model: "claude-sonnet-4-5", apiKey: OWN_KEY }];
  const config = JSON.stringify({ name: "own", version: "1.0.0", schema: "v1", models });
  const run = await drive({ argv: RECIPES.continue.argv, files: { "home/.continue/config.yaml": config } }, [
    "--guard",
  ]);
  expectWorked(run);
  expect(foreignLeaks(run)).toEqual([]);
});

// The mock does not speak Augment's protocol, so no command is run.
const session = JSON.stringify({ accessToken: OWN_KEY, tenantURL: `${MODEL_URL}/`, scopes: ["read", "write"] });
describe.each([
  ["its variable", [], { env: { AUGMENT_SESSION_AUTH: session } }],
  ["its saved session under the guard", ["--guard"], { files: { "home/.augment/session.json": session } }],
])("auggie", (how, flags, signIn) => {
  it(`signs in with ${how}`, async () => {
    const run = await drive({ argv: ["auggie", "--print", "go"], ...signIn }, flags);
    expect(run.authenticated, run.output).toBe(true);
  });
});
