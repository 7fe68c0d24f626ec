import { describe, expect, it } from "vitest";
import { recognise } from "../../src/agents/recognise";
import { fake } from "../support/world";
import { planFor } from "./support";

const HOME = "/home/dev";
const key = fake("sk-");

function identify(line, realPath, forced = undefined) {
  const facts = { realPath: () => realPath, isScript: () => false };
  const { recognition, lookalike } = recognise(line.split(" "), forced, facts);
  return { id: recognition?.agent.id, launcher: recognition?.launcher, lookalike };
}

describe("a command name that other programs have too", () => {
  it.each([
    ["goose session", `${HOME}/.local/bin/goose`, "goose"],
    ["goose run -t up", "/opt/homebrew/Cellar/block-goose-cli/1.2.0/bin/goose", "goose"],
    ["pi", "/usr/lib/node_modules/@earendil-works/pi-coding-agent/dist/bundle/cli.js", "pi"],
    ["pi", `${HOME}/app/node_modules/.bin/pi`, "pi"],
    ["cn", "/usr/lib/node_modules/@continuedev/cli/dist/cn.js", "continue"],
    ["droid", "/usr/lib/node_modules/@factory/cli-linux-x64/bin/droid", "droid"],
    ["vibe", `${HOME}/.local/share/uv/tools/mistral-vibe/bin/vibe`, "vibe"],
    ["npx @charmland/crush", undefined, "crush"],
  ])("%s at %s is the agent", (line, path, id) => {
    expect(identify(line, path).id).toBe(id);
  });

  it.each([
    ["goose", `${HOME}/go/bin/goose`, "goose"],
    ["goose", "/opt/homebrew/Cellar/goose/3.24.0/bin/goose", "goose"],
    ["pi 100", "/usr/bin/pi", "pi"],
    ["cn", "/usr/lib/node_modules/other/bin/cn", "continue"],
    ["cline", "/usr/lib/node_modules/other/cline", "cline"],
    ["crush", `${HOME}/.cargo/bin/crush`, "crush"],
    ["vibe", `${HOME}/.local/share/pipx/venvs/other/bin/vibe`, "vibe"],
    ["npx pi", undefined, "pi"],
  ])("%s at %s is another program, and the warning names the agent", (line, path, lookalike) => {
    expect(identify(line, path)).toEqual({ lookalike });
  });

  it.each(["goose up", "goose -v status", "goose -dir db postgres dsn up", "vibe-check", "node pi.js"])(
    "%s gets no key and no warning",
    (line) => {
      const plan = planFor({ command: line.split(" "), env: { OPENAI_API_KEY: key } });
      expect(plan.decision("OPENAI_API_KEY").withheld).toBe(true);
      expect(plan.warnings).toEqual([]);
    },
  );

  it("is the agent, and takes flags, when --agent says so", () => {
    expect(identify("pi -p hi", "/usr/bin/pi", "pi")).toEqual({ id: "pi", launcher: ["pi"] });
  });
});

it.each([
  ["codex-acp", "CODEX_API_KEY"],
  ["pi", "AI_GATEWAY_API_KEY"],
  ["cn", "ANTHROPIC_API_KEY"],
  ["cline", "CLINE_API_KEY"],
  ["droid", "FACTORY_API_KEY"],
  ["auggie", "AUGMENT_SESSION_AUTH"],
  ["crush", "HYPER_API_KEY"],
  ["goose", "GOOSE_PROVIDER__API_KEY"],
  ["kiro-cli", "KIRO_API_KEY"],
  ["openhands", "LLM_API_KEY"],
  ["vibe", "MISTRAL_API_KEY"],
])("%s gets %s, and no other credential", (command, name) => {
  const others = { GH_TOKEN: fake("ghp_", 36), HF_TOKEN: fake("hf_", 34) };
  const plan = planFor({ command: [command], env: { [name]: key, ...others } });
  expect(plan.decision(name).rule).toBe("agent-sign-in");
  for (const other of Object.keys(others)) expect(plan.decision(other).withheld, other).toBe(true);
});

it.each([
  ["droid", ".factory/settings.json", '{"customModels":[{"apiKey":"$GATEWAY_API_KEY"}]}'],
  ["pi", ".pi/agent/models.json", '{"providers":{"own":{"apiKey":"$GATEWAY_API_KEY"}}}'],
  ["vibe", ".vibe/config.toml", '[[providers]]\napi_key_env_var = "GATEWAY_API_KEY"'],
])("%s gets a key that the user's %s names, but not one that a project's names", (command, file, text) => {
  const decisionWith = (folder) =>
    planFor({ command: [command], env: { GATEWAY_API_KEY: key }, files: { [`${folder}/${file}`]: text } }).decision(
      "GATEWAY_API_KEY",
    );
  expect(decisionWith(HOME).rule).toBe("agent-sign-in");
  expect(decisionWith(`${HOME}/app`).withheld).toBe(true);
});

it("keeps Cline out of its hub, and warns a user who chooses the hub", () => {
  expect(planFor({ command: ["cline"] }).decision("CLINE_SESSION_BACKEND_MODE").withheld).toBe(false);
  const chosen = planFor({ command: ["cline"], env: { CLINE_SESSION_BACKEND_MODE: "hub" } });
  expect(chosen.warnings.join()).toContain("in its hub");
});

it("carries Pi's gateway into a separate home, without the command that gives its key", () => {
  const anthropic = { baseUrl: "https://gateway.test" };
  const models = JSON.stringify({ providers: { anthropic: { ...anthropic, apiKey: "!pass show key" } } });
  const files = { [`${HOME}/.pi/agent/models.json`]: models };
  const plan = planFor({ command: ["pi"], settings: { home: "disposable" }, files });
  const { path } = plan.files.find((file) => file.path.endsWith("/.pi/agent/models.json"));
  expect(JSON.parse(plan.file(path))).toEqual({ providers: { anthropic } });
});

it("says that codex-acp is not masked when a variable chooses its provider", () => {
  const env = { OPENAI_API_KEY: key, MODEL_PROVIDER: "gateway" };
  const plan = planFor({ command: ["codex-acp"], settings: { mask: true }, env });
  expect(plan.warnings.join()).toMatch(/not masked.*MODEL_PROVIDER/);
});
