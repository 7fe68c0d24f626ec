import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { npmProgramShim, npmShim, pnpmShim, yarnGlobalShim, yarnShim } from "../shims.mjs";
import { fake, isAlive, makeWorld, until } from "../world.mjs";

const SCRIPT = "node_modules\\agent\\cli.js";
const AWKWARD = ["two\nlines", '{"a":"b c"}', "%PATH%", "a&b|c^d", "!x!", "", "C:\\a b\\", "é日本", "x".repeat(9000)];

describe("the filter", () => {
  it("withholds a credential, keeps the rest and gives the exit code", async (t) => {
    const world = makeWorld(t, { Gh_Token: fake("ghp_"), EDITOR: "vi", AGENT_EXIT: "7" });
    const { status, stdout, stderr } = await world.envgate(["claude"]);
    assert.equal(status, 7, stderr);
    assert.equal(JSON.parse(stdout).env.EDITOR, "vi");
    assert.ok(!(stdout + stderr).includes(world.env.Gh_Token));
  });

  it("passes a name in any letter case, and drops those that Node would put back", async (t) => {
    const world = makeWorld(t, { GH_TOKEN: fake("ghp_"), USERDOMAIN: "corp" });
    const { env } = await world.report(["--pass", "gh_token", "--drop", "USERNAME,USERDOMAIN", "--", "claude"]);
    assert.deepEqual([env.GH_TOKEN, env.USERNAME, env.USERDOMAIN], [world.env.GH_TOKEN, undefined, undefined]);
  });

  it("finds a command when PATHEXT ends in a semicolon", async (t) => {
    const world = makeWorld(t, { PATHEXT: ".EXE;.CMD;" });
    assert.deepEqual((await world.report(["--", "claude", "a"])).args, ["a"]);
  });

  it("runs a secret's command from the home", async (t) => {
    const world = makeWorld(t);
    const secret = fake();
    world.write("x.cmd", `@echo ${secret}\r\n`);
    world.config("[profiles.default.secrets]\nKEY.command = ['~\\x.cmd']\n");
    assert.equal((await world.report(["--", "claude"])).env.KEY, secret);
  });
});

describe("a package manager's shim", () => {
  for (const [manager, text] of [
    ["npm", npmShim(SCRIPT, "--no-warnings")],
    ["yarn", yarnShim(SCRIPT)],
    ["yarn global", yarnGlobalShim("claude.cmd")],
    ["pnpm", pnpmShim(SCRIPT, "C:\\store")],
  ]) {
    it(`from ${manager} hands on any argument`, async (t) => {
      const world = makeWorld(t, { NODE_PATH: "C:\\own" });
      world.write(`${world.bin}/tool.cmd`, text);
      const { args, env } = await world.report(["--", "tool", ...AWKWARD]);
      assert.deepEqual(args, AWKWARD);
      assert.equal(env.NODE_PATH, manager === "pnpm" ? "C:\\store;C:\\own" : "C:\\own");
    });
  }

  it("for a program hands on any argument", async (t) => {
    const world = makeWorld(t);
    world.write("tool.cmd", npmProgramShim("..\\..\\Test Kit\\node.exe"));
    assert.deepEqual((await world.report(["--", "..\\tool", world.script, ...AWKWARD])).args, AWKWARD);
  });

  it("leaves no agent behind when envgate is killed", async (t) => {
    const agent = await makeWorld(t, { AGENT_STAYS: "1" }).live(["--", "claude"]);
    assert.ok(isAlive(agent.pid));
    agent.child.kill("SIGKILL");
    await until(() => !isAlive(agent.pid));
  });
});

describe("another batch file", () => {
  it("can test its arguments, and gives its exit code", async (t) => {
    const world = makeWorld(t);
    world.write(`${world.bin}/make.cmd`, '@if "%~1"=="build" if "%~2"=="a b" exit 5\r\n@exit 6\r\n');
    const { status, stderr } = await world.envgate(["run", "--", "make", "build", "a b"]);
    assert.equal(status, 5, stderr);
  });

  it("hands on its arguments and the filtered environment", async (t) => {
    const world = makeWorld(t, { GH_TOKEN: fake("ghp_") });
    world.write(`${world.bin}/own.cmd`, `@set OWN=1\r\n@node "%~dp0${SCRIPT}" %*\r\n`);
    const given = ["a b", "a&b", '{"a":"b & c"}', "", "C:\\a b\\"];
    const { args, env } = await world.report(["--", "own", ...given]);
    assert.deepEqual(args, given);
    assert.deepEqual([env.OWN, env.GH_TOKEN, env.ENVGATE_BATCH], ["1", undefined, undefined]);
  });

  it("is ended when envgate is killed", async (t) => {
    const world = makeWorld(t);
    world.write(`${world.bin}/own.cmd`, "@echo off\r\necho {}\r\n:again\r\ngoto again\r\n");
    const { child } = await world.live(["--", "own"]);
    child.kill("SIGKILL");
    // The pipe ends once no process has it open.
    await until(() => child.stdout.readableEnded);
  });

  it("is refused an argument with a line break", async (t) => {
    const world = makeWorld(t);
    world.write(`${world.bin}/own.cmd`, "@echo ran\r\n");
    const { status, stdout, stderr } = await world.envgate(["run", "--", "own", "a\nb"]);
    assert.deepEqual([status, stdout], [125, ""]);
    assert.match(stderr, /line break/);
  });
});
