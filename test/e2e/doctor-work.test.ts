import { randomBytes, randomUUID } from "node:crypto";
import { parse } from "smol-toml";
import { describe, expect, it } from "vitest";
import { itWith, SANDBOX } from "../support/extras";
import { fake, makeWorld, ROOT } from "../support/world";

const SECRET = fake();
const json = JSON.stringify;
const guarded = itWith(SANDBOX);

function setUp(files = {}, env = {}, git = []) {
  const world = makeWorld(env);
  for (const name of ["claude", "codex", "gemini", "opencode"]) world.agent(name);
  for (const [name, text] of Object.entries(files)) world.write(name, text);
  for (const args of git.length > 0 ? ["init -q", ...git] : []) world.exec("git", args.split(" "));
  return world;
}

function check(world, id, flags = "", agent = "claude", env = {}) {
  const args = [
    "doctor",
    "--json",
    "--skip",
    "roundtrip,sandbox,agent.version,tools",
    ...flags.split(" ").filter(Boolean),
  ];
  const { stdout, stderr } = world.envgate([...args, "--", agent], { env });
  expect(stdout + stderr).not.toContain(SECRET);
  return JSON.parse(stdout).checks.find((it) => it.id === id);
}

/** The check warns, and passes once the doctor is asked about the command that its remedy names. */
function expectMended(world, id, flags, expected, agent = "claude") {
  // In CI a remedy names flags, and not envgate allow.
  const { status, remedy } = check(world, id, flags, agent, { CI: "1" });
  expect([status, remedy.split("\n").at(-1)]).toEqual(["warn", `envgate run ${expected} -- ${agent}`]);
  expect(check(world, id, expected, agent).status).toBe("pass");
}

it("names envgate allow outside CI, and passes once that is run", () => {
  const files = { "project/.npmrc": `//npm.example.test/:_authToken=\${MY_TOKEN}\n` };
  const world = setUp(files, { MY_TOKEN: SECRET });
  const command = check(world, "work.registry").remedy.split("\n").at(-1);
  expect(command).toBe("envgate allow MY_TOKEN");
  world.envgate(command.split(" ").slice(1));
  expect(check(world, "work.registry").status).toBe("pass");
});

describe("agent.sign-in", () => {
  const SUBSCRIPTION = { ".claude/.credentials.json": json({ claudeAiOauth: {} }) };
  it.each([
    ["nothing", "warn", {}, {}, ""],
    ["a subscription", "pass", SUBSCRIPTION, {}, "--agent-key drop"],
    ["a subscription behind the mask", "pass", SUBSCRIPTION, {}, "--mask"],
    ["a subscription left in the real home", "warn", SUBSCRIPTION, {}, "-p isolated --mask"],
    ["only the mask's route", "warn", {}, {}, "--mask"],
    ["a brokered key", "pass", {}, { ANTHROPIC_API_KEY: SECRET }, "--mask"],
    ["a key helper", "pass", { ".claude/settings.json": json({ apiKeyHelper: "x" }) }, {}, ""],
    ["the project's key helper", "pass", { "project/.claude/settings.json": json({ apiKeyHelper: "x" }) }, {}, ""],
    ["a cloud", "skip", {}, { CLAUDE_CODE_USE_BEDROCK: "1" }, ""],
  ])("with %s is a %s", (_, status, files, env, flags) => {
    expect(check(setUp(files, env), "agent.sign-in", flags).status).toBe(status);
  });

  it("names the flag that gives a withheld key", () => {
    const world = setUp({}, { ANTHROPIC_API_KEY: SECRET });
    expectMended(world, "agent.sign-in", "-p delegated --agent-key drop", "-p delegated --agent-key pass");
  });

  it("says nothing of an agent that may use a keychain", () => {
    expect(check(setUp(), "agent.sign-in", "", "gemini")).toBeUndefined();
  });

  guarded("knows that the guard hides a keyring", () => {
    const world = setUp({ ".codex/config.toml": 'cli_auth_credentials_store = "keyring"' });
    expectMended(world, "agent.sign-in", "--guard", "--mask --no-guard", "codex");
  });
});

describe("work.mcp", () => {
  const ENV = { TRACKER_TOKEN: SECRET, TRACKER_HOST: "tracker.example.com" };
  const reference = (name) => `\${${name}}`;
  const claudes = (entry) => ({ ".claude.json": json({ mcpServers: { "my.tracker": entry } }) });
  const linesOf = ({ remedy }) => remedy.split("\n").slice(1).join("\n");
  const secrets = { TRACKER_TOKEN: { env: "TRACKER_TOKEN" } };

  it.each([
    ["a variable's fallback", { env: { PGPASSWORD: reference("UNSET:-opensesame") } }],
    ["a password's fallback", { args: [reference("DB_PASSWORD:-opensesame")] }],
    ["a flag's fallback", { args: ["--token", reference("UNSET:-opensesame")] }],
    ["a value that ends in a plain variable", { env: { APP_SECRET: `opensesame${reference("TRACKER_HOST")}` } }],
    ["--pat", { args: ["--pat=opensesame"] }],
  ])("does not print a secret in %s", (_, { args, env }) => {
    const entry = { command: "srv", args, env: { ...env, TRACKER_TOKEN: reference("TRACKER_TOKEN") } };
    const { remedy } = check(setUp(claudes(entry), ENV), "work.mcp");
    expect(remedy).toContain("# First export ");
    expect(remedy).not.toContain("opensesame");
  });

  it.each([
    [
      "claude",
      "project/.mcp.json",
      json({ mcpServers: { t: { command: "srv", env: { TRACKER_TOKEN: reference("TRACKER_TOKEN") } } } }),
    ],
    ["codex", ".codex/config.toml", '[mcp_servers.t]\ncommand = "srv"\nenv_vars = ["TRACKER_TOKEN"]'],
    [
      "opencode",
      "project/opencode.jsonc",
      '\uFEFF// mine\r\n{"mcp":{"t":{"command":["srv"],"environment":{"TRACKER_TOKEN":"{env:TRACKER_TOKEN}"}}}}',
    ],
  ])("gives the gate's lines for %s", (agent, file, text) => {
    const world = setUp({ [file]: text }, ENV);
    const lines = linesOf(check(world, "work.mcp", "-p delegated", agent));
    expect(parse(lines)).toEqual({
      profiles: { delegated: { tools: { t: { command: ["srv"], allow: ["*"], secrets } } } },
    });
    world.config(lines);
    expect(check(world, "work.mcp", "-p delegated", agent).status).toBe("pass");
  });

  it("gives lines that start the server with its secret, which the agent never gets", () => {
    const script = `printf '%s\\n' "$1" "$2" "$AUTH" "$HOST" > "$HOME/got"; exec node ${ROOT}/test/support/tool-server.mjs`;
    const args = [`--token=${reference("TRACKER_TOKEN")}`, "it's $(plain)"];
    const env = { AUTH: `Bearer ${reference("TRACKER_TOKEN")}`, HOST: reference("TRACKER_HOST") };
    const world = setUp(claudes({ command: "srv", args, env }), ENV);
    world.script("srv", script);
    world.config(linesOf(check(world, "work.mcp")));
    const client = `
      const { command, args } = JSON.parse(process.argv[2].replace("--mcp-config=", "")).mcpServers["my-tracker"];
      const helper = require("child_process").spawn(command, args, { stdio: ["pipe", "pipe", "inherit"] });
      const send = (id, method, params) => helper.stdin.write(JSON.stringify({ jsonrpc: "2.0", id, method, params }) + "\\n");
      send(1, "initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "t", version: "1" } });
      send(2, "tools/list", {});
      helper.stdout.on("data", (data) => {
        if (!String(data).includes("inputSchema")) return;
        console.log(JSON.stringify(process.env));
        helper.stdin.end();
      });`;
    world.write(`${world.bin}/claude`, `#!${process.execPath}\n${client}`);
    expect(json(world.json(["run", "--no-mask", "--", "claude"]))).not.toContain(SECRET);
    expect(world.read("got")).toBe(`--token=${SECRET}\nit's $(plain)\nBearer ${SECRET}\ntracker.example.com\n`);
  });

  it("prints no secret that is written in the entry", () => {
    const entry = {
      command: "docker",
      args: ["run", "-e", "TRACKER_TOKEN", "--api-key", "hunter2"],
      env: { B_TOKEN: `x${SECRET}` },
    };
    const lines = linesOf(check(setUp(claudes(entry), ENV), "work.mcp"));
    expect(lines).not.toContain("hunter2");
    expect(Object.keys(parse(lines).profiles.default.tools["my-tracker"].secrets)).toEqual([
      "TRACKER_TOKEN",
      "B_TOKEN",
      "MCP_MY_TRACKER_SECRET",
    ]);
  });

  it("prints no generated value of the entry, though nothing calls it a secret", () => {
    const values = [16, 20, 24].map((bytes) => randomBytes(bytes).toString("hex")).concat(randomUUID());
    const image = `a/b@sha256:${randomBytes(32).toString("hex")}`;
    const args = [
      "@scope/server@1.2.3",
      values[0],
      "-k",
      values[1],
      `./cfg:${values[2]}`,
      image,
      "-e",
      "TRACKER_TOKEN",
    ];
    const world = setUp(claudes({ command: "docker", args, env: { TEAM: values[3], MODE: "fast" } }), ENV);
    const lines = linesOf(check(world, "work.mcp"));
    expect(values.filter((value) => lines.includes(value))).toEqual([]);
    const tool = parse(lines).profiles.default.tools["my-tracker"];
    expect(tool.command[2]).toContain("@scope/server@1.2.3");
    expect(tool.command[2]).toContain(image);
    expect(tool.env).toEqual({ MODE: "fast" });
  });

  it("binds a remote server's token to its host", () => {
    const headers = { Authorization: `Bearer ${reference("TRACKER_TOKEN")}` };
    const world = setUp(claudes({ type: "http", url: "https://mcp.example.com/v1", headers }), ENV);
    const lines = linesOf(check(world, "work.mcp"));
    expect(parse(lines).profiles.default.secrets.TRACKER_TOKEN.hosts).toEqual(["mcp.example.com"]);
    world.config(lines);
    expect(check(world, "work.mcp").status).toBe("pass");
  });

  it("names --pass for an agent that cannot be given the gate here", () => {
    const settings = json({ mcpServers: { t: { command: "srv", env: { A: "$TRACKER_TOKEN" } } } });
    expectMended(setUp({ ".gemini/settings.json": settings }, ENV), "work.mcp", "", "--pass TRACKER_TOKEN", "gemini");
  });

  it.each([
    ["is switched off", claudes({ command: "srv", disabled: true, args: ["$TRACKER_TOKEN"] }), ""],
    ["is not in a separate home", claudes({ command: "srv", args: ["$TRACKER_TOKEN"] }), "-p isolated"],
    ["is in a broken file", { ".claude.json": "{" }, ""],
  ])("has no row for a server that %s", (_, files, flags) => {
    expect(check(setUp(files, ENV), "work.mcp", flags)).toBeUndefined();
  });

  guarded("warns of a written token only where the guard takes it out", () => {
    const world = setUp(claudes({ command: "srv", env: { TRACKER_TOKEN: SECRET } }));
    expect(check(world, "work.mcp").status).toBe("pass");
    expect(parse(linesOf(check(world, "work.mcp", "--guard"))).profiles.default.tools["my-tracker"].secrets).toEqual(
      secrets,
    );
  });
});

const AGENT = { SSH_AUTH_SOCK: "/no/such/socket" };
const SIGNS = ["config --global commit.gpgsign true", "config --global user.signingkey ~/.ssh/id.pub"];
const SSH_SIGNS = [...SIGNS, "config --global gpg.format ssh"];
const KEY = ["-----BEGIN OPENSSH PRIVATE", `KEY-----\n${btoa("openssh-key-v1\0\0\0\0\x04none\0\0")}`].join(" ");
const HTTPS = "remote add origin https://github.com/me/app.git";
const SSH = "remote add origin git@git.example.com:me/app.git";
const GH = { ".gitconfig": '[credential "https://github.com"]\nhelper = !gh auth git-credential\n' };
const NPM = { "project/package.json": "{}" };
const npmrc = (token) => `@corp:registry=https://npm.example.com/\n//npm.example.com/:_authToken=${token}\n`;
const FROM_VARIABLE = npmrc("$".concat("{NPM_TOKEN}"));

describe("git and registries", () => {
  it.each([
    ["work.git-signing", "", "--grant sign", {}, AGENT, SSH_SIGNS],
    ["work.git-signing", "-p isolated", "-p isolated --grant sign", { ".ssh/id": KEY }, AGENT, SSH_SIGNS],
    ["work.git-signing", "", "--pass GNUPGHOME", {}, { GNUPGHOME: "/keys" }, SIGNS, "-p delegated"],
    ["work.git-remote", "--mask", "--mask --grant ssh", {}, AGENT, [SSH]],
    ["work.git-remote", "", "--grant github", GH, { GH_TOKEN: SECRET }, [HTTPS]],
    [
      "work.git-remote",
      "-p isolated",
      "-p isolated --grant github",
      {},
      {},
      [HTTPS, "config --global credential.helper store"],
    ],
    ["work.registry", "", "--grant npm", { ...NPM, ".npmrc": FROM_VARIABLE }, { NPM_TOKEN: SECRET }, []],
    ["work.registry", "-p isolated", "-p isolated --grant npm", { ...NPM, ".npmrc": npmrc(SECRET) }, {}, []],
    ["work.registry", "", "--pass NPM_TOKEN", { "project/.npmrc": FROM_VARIABLE }, { NPM_TOKEN: SECRET }, []],
    [
      "work.registry",
      "",
      "--pass PIP_INDEX_URL",
      { "project/setup.py": "" },
      { PIP_INDEX_URL: `https://u:${SECRET}@example.com` },
      [],
    ],
    [
      "work.registry",
      "",
      "--pass CARGO_REGISTRIES_A_TOKEN",
      { "project/Cargo.toml": "" },
      { CARGO_REGISTRIES_A_TOKEN: SECRET },
      [],
    ],
  ])("%s under '%s' is mended by %s", (id, flags, expected, files, env, git, profile) => {
    const start = profile ? `${profile} ` : "";
    expectMended(setUp(files, env, git), id, start + flags, start + expected);
  });

  it.each([
    ["work.git-signing", "pass", { ".ssh/id": KEY }, AGENT, SSH_SIGNS],
    ["work.git-signing", "pass", {}, {}, SIGNS],
    ["work.git-signing", undefined, {}, AGENT, [SSH]],
    ["work.git-remote", "pass", { ".ssh/id": KEY }, AGENT, [SSH]],
    [
      "work.git-remote",
      "pass",
      { ...GH, ".config/gh/hosts.yml": "github.com:\n  user: me\n" },
      { GH_TOKEN: SECRET },
      [HTTPS],
    ],
    ["work.git-remote", undefined, {}, { GH_TOKEN: SECRET }, [HTTPS]],
    ["work.registry", "pass", { ...NPM, ".npmrc": npmrc(SECRET) }, {}, []],
    ["work.registry", undefined, { ".npmrc": FROM_VARIABLE }, { NPM_TOKEN: SECRET }, []],
  ])("%s is %s where the filter breaks nothing (%#)", (id, status, files, env, git) => {
    expect(check(setUp(files, env, git), id)?.status).toBe(status);
  });

  guarded("knows what the guard hides, and that the agent can read none of it", () => {
    const files = {
      ...NPM,
      ".npmrc": npmrc(SECRET),
      ".ssh/id": KEY,
      ".zshrc": `export A_TOKEN=${SECRET}`,
      "project/.env": `A_TOKEN=${SECRET}`,
    };
    const world = setUp(files, AGENT, [...SSH_SIGNS, `remote add origin https://me:${SECRET}@github.com/me/app`]);
    expectMended(world, "work.git-signing", "--guard", "--guard --grant sign");
    expectMended(world, "work.git-remote", "--guard", "--guard --grant github");
    expectMended(world, "work.registry", "--guard", "--guard --grant npm");
    for (const id of ["bypass.home", "bypass.shell", "bypass.dotenv"]) expectMended(world, id, "", "--guard");
    expect(["", "--guard"].map((flags) => check(world, "bypass.git", flags).status)).toEqual(["warn", "pass"]);
  });
});

describe("bypass.shim", () => {
  it("warns until a shim comes first on PATH", () => {
    const world = setUp();
    expect(check(world, "bypass.shim", "--mask").remedy).toMatch(/\nenvgate setup --level mask$/);
    world.write(".local/share/envgate/shims/claude", "#!/bin/sh\n# envgate-shim 1\n", 0o755);
    expect(check(world, "bypass.shim").remedy).toContain("Open a new shell");
    world.env.PATH = `${world.home}/.local/share/envgate/shims:${world.env.PATH}`;
    expect(check(world, "bypass.shim").status).toBe("pass");
  });

  it("has no row in CI, or for another command", () => {
    expect([check(setUp({}, { CI: "true" }), "bypass.shim"), check(setUp(), "bypass.shim", "", "sh")]).toEqual([
      undefined,
      undefined,
    ]);
  });
});

it("lets no advice fail a job", () => {
  const world = setUp({}, AGENT, [SSH]);
  expect(world.envgate(["doctor", "--", "claude"]).stdout).toContain("3 warnings");
  const { status, stdout } = world.envgate(["doctor", "--fail-on", "warn", "--", "claude"]);
  expect([status, stdout]).toEqual([0, expect.stringContaining("advice: git cannot sign in")]);
});

it("folds the passes unless --all is given", () => {
  const world = makeWorld();
  expect(world.envgate(["doctor", "--strict"]).stdout).toMatch(
    /^0 failed, 0 warnings, \d+ passed \(--all lists them\)\.\n$/,
  );
  expect(world.envgate(["doctor", "--all"]).stdout).toMatch(/^pass +config\.files/m);
});

it("tells setup to shim an agent whose name other programs share", () => {
  const world = makeWorld();
  world.agent("goose");
  const { remedy } = world.json(["doctor", "--json", "goose"]).checks.find(({ id }) => id === "bypass.shim");
  expect(remedy).toContain("envgate setup --shim goose");
});
