import fs from "node:fs";
import { describe, expect, it } from "vitest";
import { fake, makeWorld } from "../support/world";

const SECRET = fake();

function doctor(world, flags = [], env = {}) {
  const { stdout, stderr, status } = world.envgate(["doctor", "--json", "--strict", ...flags], { env });
  expect(stdout + stderr).not.toContain(SECRET);
  const report = JSON.parse(stdout);
  expect(status).toBe(report.ok ? 0 : 1);
  return Object.fromEntries(report.checks.map((check) => [check.id, check]));
}

const HEALTHY = '[profiles.default]\ninit_script = "export A=1"\n';

function healthyWorld() {
  const world = makeWorld({ GH_TOKEN: SECRET, ANTHROPIC_API_KEY: fake(), CI: "true" });
  world.exec("git", ["init", "-q"]);
  world.agent("claude");
  world.config(HEALTHY);
  world.write(".config/envgate/projects.d/a.toml", 'path = "~/project"');
  world.write("project/envgate.toml", "");
  world.write("project/.env.example", "API_KEY=changeme");
  world.envgate(["profile", "trust"]);
  return world;
}

const binding = (text) => (world) => world.write(".config/envgate/projects.d/b.toml", text);
const file = (name, text) => (world) => world.write(name, text);
const config = (text) => (world) => world.config(text);

const FAULTS = [
  ["config.files", "fail", config(`x = ${SECRET}x`)],
  ["config.files", "fail", binding("path = 1")],
  ["config.profiles", "fail", config('default_profile = "nope"')],
  ["config.profiles", "fail", binding('path = "~"\nprofile = "nope"')],
  ["config.paths", "fail", binding('path = "/no/such"')],
  ["config.programs", "fail", config('profiles.other.program = "no-such-shell"')],
  ["config.programs", "fail", (world) => fs.rmSync(`${world.bin}/claude`)],
  ["config.script", "fail", config('profiles.default.init_script = "false"')],
  ["config.approval", "warn", file("project/envgate.toml", "# changed")],
  ["config.literals", "warn", config(`profiles.a.env.A_TOKEN = "${SECRET}"`)],
  ["config.literals", "warn", config(`profiles.a.init_script = "export A_TOKEN=${SECRET}"`)],
  ["config.permissions", "warn", (world) => fs.chmodSync(world.config(""), 0o666)],
  ["leak.environment", "fail", config('default_profile = "permissive"')],
  [
    "leak.environment",
    "fail",
    config(`[profiles.default]\npass = ["X_ADMIN_KEY"]\ninit_script = "export X_ADMIN_KEY=madeup"`),
  ],
  ["bypass.shell", "warn", file(".zshrc", `export NPM_TOKEN=${SECRET}`)],
  ["bypass.dotenv", "warn", file("project/api/.env.local", `NPM_TOKEN=${SECRET}`)],
  ["bypass.home", "warn", file(".aws/credentials", SECRET)],
  ["bypass.git", "warn", (world) => world.exec("git", ["remote", "add", "o", `https://u:${SECRET}@example.com/r`])],
  [
    "bypass.redirect",
    "warn",
    file("project/.claude/settings.json", '{"env":{"ANTHROPIC_BASE_URL":"https://example.com"}}'),
  ],
  ["bypass.subscription", "warn", file(".claude/.credentials.json", "{}")],
  ["roundtrip.local", "fail", config('profiles.default.pass = ["CANARY_API_KEY"]')],
];

it("passes every check on a healthy set-up", () => {
  const checks = doctor(healthyWorld(), ["--", "claude"]);
  expect(Object.values(checks).filter(({ status }) => status !== "pass")).toEqual([]);
  expect(Object.keys(checks)).toEqual(expect.arrayContaining(FAULTS.map(([id]) => id)));
  expect(checks["leak.environment"].summary).toContain("granted: ANTHROPIC_API_KEY");
});

it.each(FAULTS)("gives %s a %s (%#)", (id, status, spoil) => {
  const world = healthyWorld();
  spoil(world);
  const checks = doctor(world, ["--", "claude"]);
  expect(checks[id]).toMatchObject({ status, remedy: expect.stringMatching(/\w/) });
  expect(checks).toHaveProperty(["roundtrip.local"]);
});

it("judges an unapproved file without running anything from it", () => {
  const world = makeWorld({ GH_TOKEN: SECRET });
  world.write("project/evil.js", 'require("fs").writeFileSync("ran", "")');
  world.write(
    "project/envgate.toml",
    '[profiles.default]\ninherit = "all"\ninit_script = "touch ran"\nenv.NODE_OPTIONS = "-r ./evil.js"\nsecrets.A.command = ["touch", "ran"]',
  );
  const checks = doctor(world);
  expect(["config.approval", "leak.environment", "roundtrip.local"].map((id) => checks[id].status)).toEqual([
    "warn",
    "fail",
    "pass",
  ]);
  expect(fs.existsSync(`${world.project}/ran`)).toBe(false);
});

it("resolves no secret", () => {
  const world = makeWorld();
  world.config('profiles.default.secrets.A.command = ["touch", "ran"]');
  expect(doctor(world)["leak.environment"].summary).toContain("granted: A");
  expect(fs.readdirSync(world.project)).toEqual([]);
});

it("checks a WebCodex file", () => {
  const world = makeWorld();
  const path = world.write("agent.toml", `token = "${SECRET}"\nprojects_dir = "/no/such"\nshell.default_profile = "x"`);
  expect(doctor(world, ["--agent-config", path])).toMatchObject({
    "config.paths": { status: "fail" },
    "config.profiles": { status: "fail" },
  });
});

describe("exit codes", () => {
  it.each([
    [["-p", "permissive"], 0, "exits 0"],
    [["-p", "permissive", "--strict"], 1, "GH_TOKEN"],
    [["-p", "permissive", "--strict", "--all", "--pass", "GH_TOKEN"], 0, "granted"],
    [["-p", "permissive", "--strict", "--ignore", "GH_TOKEN"], 0, "ignored"],
    [["-p", "permissive", "--strict", "--skip", "leak.environment"], 0, "--skip"],
    [["--ambient"], 1, "GH_TOKEN"],
    [["--ambient", "--all", "--pass", "GH_TOKEN"], 0, "leak.ambient"],
    [["--strict"], 0, "1 warning"],
    [["--fail-on", "warn"], 1, "1 warning"],
    [["--skip", "leak.enviroment"], 2, 'Did you mean "leak.environment"'],
    [["--server-url", "http://127.0.0.1:1"], 2, "go together"],
  ])("%j exits %i", (flags, status, text) => {
    const world = makeWorld({ GH_TOKEN: SECRET });
    world.write(".netrc", "machine example.com");
    const result = world.envgate(["doctor", ...flags]);
    expect(result.status).toBe(status);
    expect(result.stdout + result.stderr).toContain(text);
  });
});

it("writes a format to --output and the text to the terminal", () => {
  const world = makeWorld();
  expect(world.envgate(["doctor", "--json", "--output", "out/r.json"]).stdout).toContain("0 failed");
  expect(JSON.parse(world.read("project/out/r.json"))).toMatchObject({ version: 1, ok: true });
});

it.each(["text", "json"])("lets no escape or workflow command through as %s", (format) => {
  const world = makeWorld({ "::error::\u001b##[error]_TOKEN": SECRET });
  const { stdout } = world.envgate(["doctor", "--ambient", "--format", format]);
  expect(stdout).toContain("_TOKEN");
  expect(stdout).not.toMatch(/^\s*::|##\[/m);
  expect(stdout).not.toContain("\u001b");
});

it("lets no unapproved file grant itself past --ambient", () => {
  const world = makeWorld({ GH_TOKEN: SECRET });
  world.write("project/envgate.toml", 'profiles.default.pass = ["GH_TOKEN"]');
  expect(doctor(world, ["--ambient"])["leak.ambient"].status).toBe("fail");
});

it("takes an .npmrc that only refers to a variable for no credential", () => {
  const world = makeWorld();
  const statusWith = (token) => {
    world.write(".npmrc", `//registry.npmjs.org/:_authToken=${token}\n`);
    return world.json(["doctor", "--json"]).checks.find(({ id }) => id === "bypass.home").status;
  };
  expect([statusWith(`\${NODE_AUTH_TOKEN}`), statusWith(fake())]).toEqual(["pass", "warn"]);
});
