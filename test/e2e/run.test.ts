import fs from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { itWith, LINUX } from "../support/extras";
import { BIN, fake, makeWorld } from "../support/world";

it("gives an agent its own key and no other, and names what it withheld", () => {
  const world = makeWorld({ ANTHROPIC_API_KEY: fake(), THEME: "dark" });
  world.agent("claude");
  const result = world.envgate(["run", "--no-mask", "claude", "-p", "hi"], {
    env: { GH_TOKEN: fake(), SSH_AUTH_SOCK: "/s" },
  });
  expect(JSON.parse(result.stdout)).toEqual({
    args: ["-p", "hi"],
    env: {
      ...world.env,
      CLAUDE_CODE_DISABLE_AGENT_VIEW: "1",
      CLAUDE_ENV_FILE: expect.stringContaining("/.cache/envgate/launches/"),
      ENVGATE_AGENT: "claude",
      ENVGATE_LAUNCH: expect.stringMatching(/^\w{16}$/),
      ENVGATE_WITHHELD: expect.any(String),
    },
  });
  expect(result.stderr).toMatch(/^envgate: withheld GH_TOKEN, SSH_AUTH_SOCK .*explain.*envgate allow NAME\)\n$/);
});

it.each([
  [["-q"], {}],
  [[], { ENVGATE_QUIET: "1" }],
])("is quiet with %j %j", (flags, env) => {
  expect(makeWorld({ GH_TOKEN: fake(), ...env }).envgate(["run", ...flags, "true"])).toMatchObject({
    stdout: "",
    stderr: "",
  });
});

it("takes --pass, --drop, --set and ENVGATE_PASS_ENV", () => {
  const world = makeWorld({ A_TOKEN: "a", B_TOKEN: "b", C_TOKEN: "c" });
  const env = { ENVGATE_PASS_ENV: "C_TOKEN", GONE_1: "x" };
  expect(world.childEnv(["--pass", "A_TOKEN,B_TOKEN", "--drop", "GONE_*", "--set", "X=a=b"], { env })).toEqual({
    ...world.env,
    X: "a=b",
    ENVGATE_LAUNCH: expect.any(String),
    ENVGATE_WITHHELD: expect.any(String),
  });
});

it("refuses a --pass that drop overrules", () => {
  const world = makeWorld({ GH_TOKEN: fake() });
  world.config('[profiles.default]\ndrop = ["GH_TOKEN"]');
  expect(world.envgate(["run", "--pass", "GH_TOKEN", "true"])).toMatchObject({
    status: 125,
    stderr: expect.stringContaining("profiles.default.drop"),
  });
});

it("recognises an agent through a link, and a wrapper only with --agent", () => {
  const world = makeWorld({ ANTHROPIC_API_KEY: fake() });
  fs.symlinkSync(world.agent("claude"), path.join(world.bin, "ai"));
  world.agent("claude-wrapper");
  expect(world.json(["run", "ai"]).env).toHaveProperty("ANTHROPIC_API_KEY");
  const lookalike = world.envgate(["run", "claude-wrapper"]);
  expect(JSON.parse(lookalike.stdout).env).not.toHaveProperty("ANTHROPIC_API_KEY");
  expect(lookalike.stderr).toContain("--agent claude");
  expect(world.json(["run", "--agent", "claude", "claude-wrapper"]).env).toHaveProperty("ANTHROPIC_API_KEY");
});

it("takes the sign-in from the user's agent settings, never the project's", () => {
  const world = makeWorld({ GATEWAY_KEY: fake(), OPENAI_API_KEY: fake(), AWS_SESSION_TOKEN: fake() });
  const credentials = (agent) =>
    Object.keys(world.json(["run", world.agent(agent)]).env).filter((it) => /KEY|TOKEN/.test(it));
  const bedrock = '{"env":{"CLAUDE_CODE_USE_BEDROCK":"1"}}';
  world.write(".codex/config.toml", 'model_provider = "g"\nmodel_providers.g.env_key = "GATEWAY_KEY"');
  world.write("project/.claude/settings.json", bedrock);
  expect(credentials("codex")).toEqual(["GATEWAY_KEY"]);
  expect(credentials("claude")).toEqual([]);
  world.write(".claude/settings.json", bedrock);
  expect(credentials("claude")).toEqual(["AWS_SESSION_TOKEN"]);
});

it("warns when a withheld value travels inside a passed one", () => {
  const secret = fake();
  const world = makeWorld({ GH_TOKEN: secret, ANTHROPIC_CUSTOM_HEADERS: `X-Repo: ${secret}` });
  expect(world.envgate(["run", world.agent("claude")]).stderr).toContain("holds the value of the withheld GH_TOKEN");
});

it("prints no value under NODE_DEBUG", () => {
  const world = makeWorld({ GH_TOKEN: fake(), NODE_DEBUG: "child_process" });
  expect(world.envgate(["run", "--pass", "GH_TOKEN", "true"])).toMatchObject({ status: 0, stderr: "" });
});

it("recognises the program on the child's PATH, not envgate's", () => {
  const world = makeWorld({ ANTHROPIC_API_KEY: fake() });
  fs.symlinkSync(world.agent("claude"), path.join(world.bin, "ai"));
  world.agent("other/ai");
  expect(world.json(["run", "--set", `PATH=${world.bin}/other`, "ai"]).env).not.toHaveProperty("ANTHROPIC_API_KEY");
});

it("refuses a configuration that is a link to nothing", () => {
  const world = makeWorld();
  const file = world.config("");
  fs.rmSync(file);
  fs.symlinkSync("/nowhere", file);
  expect(world.envgate(["run", "true"])).toMatchObject({
    status: 125,
    stderr: expect.stringContaining("link to nothing"),
  });
});

describe("roads back", () => {
  it.each([
    ["gemini", ""],
    ["qwen", "withheld-by-envgate"],
  ])("presets what %s would load from .env", (agent, filler) => {
    const world = makeWorld({ GH_TOKEN: fake() });
    world.write(".env", `not a pair\nGH_TOKEN=${fake()}\nNPM_TOKEN=${fake()}\nPORT=1`);
    const { env } = world.json(["run", world.agent(agent)]);
    expect([env.GH_TOKEN, env.NPM_TOKEN, env.PORT]).toEqual([filler, filler, undefined]);
  });

  it.each([
    ["codex", ".bashrc"],
    ["codex", ".secrets"],
    ["codex", ".bashrc.d/keys"],
    ["codex", ".codex/.env"],
  ])("says that %s gets a name again from %s", (agent, file) => {
    // With bash, Codex's shell would unset it.
    const world = makeWorld({ GH_TOKEN: fake(), SHELL: "/bin/sh" });
    world.agent(agent);
    world.write(".bashrc", "[ -f ~/.secrets ] && . ~/.secrets");
    world.write(file, `export GH_TOKEN="${fake()}"\n`);
    expect(world.envgate(["run", "-q", agent]).stderr).toContain(`~/${file} sets GH_TOKEN again`);
    expect(world.envgate(["explain", agent]).stdout).toContain(`~/${file} sets GH_TOKEN again`);
  });
});

describe("bad input", () => {
  it.each([
    [["run"], 125, "no command"],
    [["run", "--nope", "true"], 125, "unknown option"],
    [["run", "--set", "A", "true"], 125, "NAME=VALUE"],
    [["run", "--agent", "cluade", "true"], 125, 'Did you mean "claude"'],
    [["run", "--config", "missing.toml", "true"], 125, "does not exist"],
    [["run", "--", "no-such-program"], 127, "not found"],
    [["run", "--", "/"], 126, "not executable"],
    [["explain", "--agent-key", "x"], 2, "pass"],
    [["rnu"], 2, "run"],
  ])("%j exits %i", (args, status, message) => {
    const result = makeWorld().envgate(args);
    expect(result).toMatchObject({ status, stdout: "", stderr: expect.stringContaining(message) });
    expect(result.stderr).not.toMatch(/\n\s+at /);
  });

  it("reports a script whose interpreter is missing", () => {
    const world = makeWorld();
    expect(world.envgate(["run", world.write("x", "#!/no/such\n", 0o755)]).status).toBe(127);
  });

  itWith(LINUX)("withholds a value, and refuses an argument, that Node would corrupt", () => {
    const world = makeWorld({ GOOD: "\uFFFD" });
    const shell = (line) => world.exec("sh", ["-c", line, "sh", BIN]);
    const result = shell(`BAD="$(printf 'a\\377')" "$1" run -- env`);
    expect(result.stdout).toContain("GOOD=\uFFFD");
    expect(result.stdout).not.toContain("BAD");
    expect(result.stderr).toContain("BAD: it is not UTF-8");
    expect(shell(`"$1" run -- echo "$(printf 'a\\377')"`).status).toBe(125);
  });
});

it("warns when an agent keeps its key and loses its gateway's URL", () => {
  const gateway = `https://sam:${fake()}@example.com`;
  const world = makeWorld({ ANTHROPIC_API_KEY: fake(), ANTHROPIC_BASE_URL: gateway, SHOP_BASE_URL: gateway });
  world.agent("claude");
  const warned = (...flags) =>
    world.envgate(["run", "--no-mask", ...flags, "--", "claude"]).stderr.match(/\w+(?= is withheld, so)/g);
  for (const flags of [[], ["--pass", "ANTHROPIC_API_KEY"], ["--pass", "ANTHROPIC_*"]])
    expect(warned(...flags)).toEqual(["ANTHROPIC_BASE_URL"]);
  expect(warned("--pass", "ANTHROPIC_BASE_URL")).toBeNull();
  expect(warned("--agent-key", "drop")).toBeNull();
});
