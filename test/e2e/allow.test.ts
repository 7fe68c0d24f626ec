import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { describe, expect, it } from "vitest";
import { liveAgent } from "../support/broker";
import { fake, makeWorld } from "../support/world";

const passed = (world, name, options) =>
  world.envgate(["run", "-q", "--", "sh", "-c", `printf %s "$${name}"`], options).stdout;

describe("what is stored", () => {
  it("holds for this project's later launches, until it is taken back", () => {
    const secret = fake();
    const world = makeWorld({ A_TOKEN: secret });
    const other = { cwd: `${world.home}/other` };
    fs.mkdirSync(other.cwd);
    expect(world.envgate(["allow", "A_TOKEN"]).status).toBe(0);
    expect([passed(world, "A_TOKEN"), passed(world, "A_TOKEN", other)]).toEqual([secret, ""]);
    expect(world.envgate(["allow"]).stdout).toBe("A_TOKEN (variable)\n");
    expect(world.envgate(["explain", "A_TOKEN"]).stdout).toContain("envgate allow");

    world.envgate(["allow", "--everywhere", "A_TOKEN"]);
    expect(passed(world, "A_TOKEN", other)).toBe(secret);
    world.envgate(["allow", "--remove", "A_TOKEN"]);
    expect([passed(world, "A_TOKEN"), passed(world, "A_TOKEN", other)]).toEqual(["", ""]);
    expect(world.envgate(["audit", "show", "--details"]).stdout).toMatch(/allow +took back A_TOKEN in every project/);
    expect(fs.readdirSync(world.project)).toEqual([]);
  });

  it("never turns an allowlist on, and outlives a path that is removed", () => {
    const world = makeWorld();
    const path = world.write("notes.txt", "a");
    expect(world.envgate(["allow", "docs.example.com", "5432", "@npm", path]).status).toBe(0);
    fs.rmSync(path);
    expect(world.envgate(["run", "--", "true"]).status).toBe(0);
    expect(world.envgate(["allow", "--remove", path]).status).toBe(0);
  });

  it("loses nothing to calls at once", async () => {
    const world = makeWorld();
    const ports = ["1001", "1002", "1003", "1004"];
    await Promise.all(ports.map((port) => world.start(["allow", port]).done));
    expect(world.envgate(["allow"]).stdout.match(/\d+/g).sort()).toEqual(ports);
  });
});

it.each([
  [["DATABSE_URL"], 'Did you mean "DATABASE_URL"'],
  [["gihub"], 'Did you mean "github"'],
  [["./missing"], "does not exist"],
  [["notes.txt"], "envgate allow notes.txt:443, envgate allow ./notes.txt"],
  [["~"], "your home"],
  [["/"], "your home"],
  [["~/.local/state/envgate"], "envgate's own"],
  [["70000"], "no port"],
  [["@npn"], '"@npm"'],
  [["localhost"], "port by port"],
  [["A=b"], "no variable, path"],
  [["--write", "5432"], "--write is for paths"],
  [["--remove", "5432"], "was not allowed"],
])("refuses %j, and stores nothing", (words, message) => {
  const world = makeWorld();
  world.write("project/.env", `DATABASE_URL=postgres://a:${fake()}@db.test/a\n`);
  world.write("project/notes.txt", "a");
  world.write(".local/state/envgate/a", "a");
  const { status, stderr } = world.envgate(["allow", "docs.example.com", ...words]);
  expect([status, stderr]).toEqual([2, expect.stringContaining(message)]);
  expect(world.envgate(["allow"]).stdout).toContain("Nothing is allowed");
});

it("is refused inside an agent", () => {
  const { status, stderr } = makeWorld({ ENVGATE_AGENT: "claude" }).envgate(["allow", "5432"]);
  expect([status, stderr]).toEqual([2, expect.stringContaining("inside an agent")]);
});

describe("a running launch", () => {
  /** What a command of Claude's would find in a variable. */
  const inCommand = ({ env }, name) =>
    execFileSync("/bin/sh", ["-c", `. "$CLAUDE_ENV_FILE"; printf %s "$${name}"`], { env, encoding: "utf8" });

  it("gives Claude's next command a variable as text, and takes it back", async () => {
    const secret = `${fake()}'$(exit 1)`;
    const world = makeWorld({ A_TOKEN: secret, B_TOKEN: fake() });
    const agent = await liveAgent(world, "claude", []);
    expect(inCommand(agent, "A_TOKEN")).toBe("");
    expect(world.envgate(["allow", "A_TOKEN"]).stdout).toContain("A_TOKEN: in effect from its next command");
    expect([inCommand(agent, "A_TOKEN"), inCommand(agent, "B_TOKEN")]).toEqual([secret, ""]);
    world.envgate(["allow", "--remove", "A_TOKEN"]);
    expect(inCommand(agent, "A_TOKEN")).toBe("");
    await agent.end();
  });

  it("lends a grant to Claude's next command, without its token", async () => {
    const token = fake("ghp_", 36);
    const world = makeWorld({ GH_TOKEN: token });
    const agent = await liveAgent(world, "claude", []);
    expect(world.envgate(["allow", "github"]).stdout).toContain("github: in effect from its next command");
    expect(inCommand(agent, "HTTPS_PROXY")).toContain("127.0.0.1");
    expect(inCommand(agent, "GH_TOKEN")).not.toMatch(new RegExp(`^$|${token}`));
    expect(fs.readFileSync(inCommand(agent, "SSL_CERT_FILE"), "utf8")).toContain("BEGIN CERTIFICATE");
    await agent.end();
  });

  it("says how to resume an agent whose commands cannot be reached", async () => {
    const world = makeWorld({ A_TOKEN: fake(), ANTHROPIC_API_KEY: fake() });
    const agent = await liveAgent(world, "opencode", ["--mask"]);
    expect(world.envgate(["allow", "A_TOKEN"]).stdout).toContain("envgate run --mask -- opencode --continue");
    await agent.end();
  });

  it("is not waited for once it has died", async () => {
    const world = makeWorld({ A_TOKEN: fake() });
    const agent = await liveAgent(world, "claude", []);
    agent.child.kill("SIGKILL");
    await agent.end();
    expect(world.envgate(["allow", "A_TOKEN"]).stdout).not.toContain("claude");
  });
});
