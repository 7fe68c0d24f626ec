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
    assert.deepEqual((await world.report(["--no-mask", "--", "claude", "a"])).args, ["a"]);
  });

  it("runs a secret's command from the home", async (t) => {
    const world = makeWorld(t);
    const secret = fake();
    world.write("x.cmd", `@echo ${secret}\r\n`);
    world.config("[profiles.default.secrets]\nKEY.command = ['~\\x.cmd']\n");
    assert.equal((await world.report(["--", "claude"])).env.KEY, secret);
  });
});

describe("a command that Windows cannot start", () => {
  for (const [word, advice, code = 127] of [
    ["dir", /put cmd \/c before it/],
    ["env", /cmd \/c set/],
    ["build", /write \.\\build/],
    [".\\build.ps1", /put powershell -File before it/],
    [".\\tool.js", /put node before it/, 126],
  ]) {
    it(`${word} is answered with what to type`, async (t) => {
      const world = makeWorld(t);
      for (const name of ["build.cmd", "build.ps1", "tool.js"]) world.write(`Project/${name}`, "@echo ran\r\n");
      const { status, stdout, stderr } = await world.envgate(["run", "--", word]);
      assert.match(stderr, advice);
      assert.deepEqual([status, stdout], [code, ""]);
    });
  }

  it("a script earlier on PATH does not hide the program", async (t) => {
    const world = makeWorld(t);
    world.write("Project/claude.js", "");
    const env = { Path: `${world.project};${world.env.Path}` };
    assert.deepEqual((await world.report(["--no-mask", "--", "claude", "a"], { env })).args, ["a"]);
  });

  it("a secret's command and a tool server get the same advice", async (t) => {
    const world = makeWorld(t);
    world.write("server.ps1", "");
    world.config('[profiles.default.secrets]\nKEY.command = ["type", "key.txt"]\n');
    assert.match((await world.envgate(["claude"])).stderr, /put cmd \/c before it/);
    world.config("[profiles.default.tools.own]\ncommand = ['~\\server.ps1']\nallow = ['*']\n");
    assert.match((await world.envgate(["claude"])).stderr, /put powershell -File before it/);
  });

  it("an init_script with no sh names Git Bash", async (t) => {
    const world = makeWorld(t);
    world.config('[profiles.default]\ninit_script = "true"\n');
    assert.match((await world.envgate(["claude"])).stderr, /program = 'C:\\Program Files\\Git\\bin\\bash\.exe'/);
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

  it("gets NODE_OPTIONS, which envgate's own runner does not obey", async (t) => {
    const world = makeWorld(t);
    world.write(`${world.bin}/own.cmd`, "@echo %NODE_OPTIONS%\r\n@if defined ENVGATE_BATCH_NODE_OPTIONS echo left\r\n");
    const stdout = await world.succeed(["run", "--set", "Node_Options=--require=./absent.js", "--", "own"]);
    assert.equal(stdout.trim(), "--require=./absent.js");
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
