import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import fs from "node:fs";
import { describe, it } from "node:test";
import { fake, KIT, makeWorld } from "../world.mjs";
import { zipOf } from "../zip.mjs";

const PROJECT_FILE = '[profiles.default.env]\nFROM_PROJECT = "1"\n';
const sha256 = (text) => createHash("sha256").update(text).digest("hex");

describe("explain and doctor", () => {
  it("explain says that a credential is withheld, and shows no value", async (t) => {
    const world = makeWorld(t, { GH_TOKEN: fake("ghp_") });
    const stdout = await world.succeed(["explain", "--json", "--", "claude"]);
    assert.equal(JSON.parse(stdout).variables.find(({ name }) => name === "GH_TOKEN").action, "drop");
    assert.ok(!stdout.includes(world.env.GH_TOKEN));
  });

  it("the doctor finds credentials in PowerShell's profile and in Windows' places", async (t) => {
    const world = makeWorld(t);
    const token = fake("ghp_");
    const profile = Buffer.from(`\uFEFF$env:DEPLOY_TOKEN = "${token}"\r\n`, "utf16le");
    world.write("Documents/WindowsPowerShell/Microsoft.PowerShell_profile.ps1", profile);
    const check = async (id) => {
      const { stdout } = await world.envgate(["doctor", "--json"]);
      assert.ok(!stdout.includes(token));
      return JSON.stringify(JSON.parse(stdout).checks.find((it) => it.id === id));
    };
    assert.match(await check("bypass.shell"), /"warn".*PowerShell_profile\.ps1: DEPLOY_TOKEN/);
    world.write("AppData/Roaming/GitHub CLI/hosts.yml", `github.com:\n  oauth_token: ${token}\n`);
    world.write("AppData/Roaming/gcloud/application_default_credentials.json", `{"refresh_token":"${fake()}"}`);
    world.write("AppData/Roaming/postgresql/pgpass.conf", `db:5432:*:me:${fake()}\n`);
    world.write("_netrc", `machine a.test login me password ${fake()}\n`);
    const home = await check("bypass.home");
    for (const name of ["hosts.yml", "default_credentials", "pgpass.conf", "_netrc"])
      assert.ok(home.includes(name), home);
  });
});

describe("doctor --leaks", () => {
  it("finds a credential in a UTF-16 log and in a zip, and shows no value", async (t) => {
    const world = makeWorld(t, { GH_TOKEN: fake("ghp_") });
    const token = world.env.GH_TOKEN;
    world.write("Project/logs/build log.txt", Buffer.from(`\uFEFFstart\r\n${token}\r\n`, "utf16le"));
    world.write("Project/logs/out.zip", zipOf("in\\a.log", `start\r\n${token}\r\n`));
    world.write("Project/clean.log", "start\r\n");
    const { status, stdout } = await world.envgate(["doctor", "--leaks", ".\\logs\\"]);
    assert.equal(status, 1);
    assert.match(stdout, /build log\.txt:2: the value of GH_TOKEN/);
    assert.match(stdout, /out\.zip: the value of GH_TOKEN is in in\\a\.log/);
    assert.ok(!stdout.includes(token));
    await world.succeed(["doctor", "--leaks", "clean.log"]);
  });
});

describe("profile", () => {
  it("init writes a profile that launches, with a venv and an .nvmrc", async (t) => {
    const world = makeWorld(t);
    world.write("Project/.venv/Scripts/activate", "");
    world.write("Project/.nvmrc", "22\n");
    assert.match(await world.succeed(["profile", "init"]), /for a Python venv\./);
    const { env } = await world.report(["--", "claude"]);
    assert.equal(env.Path.split(";")[0], `${world.project}\\.venv\\Scripts`);
    assert.match(await world.succeed(["profile", "list"]), /Project-\w{4}/);
  });

  it("an approval holds in any letter case, and for that content alone", async (t) => {
    const world = makeWorld(t);
    const elsewhere = { cwd: world.project.toLowerCase() };
    world.write("Project/envgate.toml", PROJECT_FILE);
    assert.match((await world.envgate(["claude"])).stderr, /not approved/);
    await world.succeed(["profile", "trust"]);
    assert.equal((await world.report(["--", "claude"], elsewhere)).env.FROM_PROJECT, "1");
    world.write("Project/envgate.toml", `${PROJECT_FILE}MORE = "1"\n`);
    assert.equal((await world.envgate(["claude"], elsewhere)).status, 125);
  });

  it("an approval of version 0.1 opens, and is withdrawn, under another spelling", async (t) => {
    const world = makeWorld(t);
    const path = world.write("Project/envgate.toml", PROJECT_FILE).toLowerCase();
    const record = JSON.stringify({ version: 1, path, approved: new Date().toISOString() });
    world.write(`${world.state}/approvals/${sha256(path)}/${sha256(PROJECT_FILE)}.json`, record);
    assert.equal((await world.report(["--", "claude"])).env.FROM_PROJECT, "1");
    await world.succeed(["profile", "untrust"]);
    assert.match((await world.envgate(["claude"], { cwd: world.project.toLowerCase() })).stderr, /not approved/);
  });
});

describe("the guard and the sandbox", () => {
  for (const [command, status, advice] of [
    ["run --guard -- claude", 125, /use --mask/],
    ["run -p sandboxed -- claude", 125, /-p isolated with --mask/],
    ["run --allow-host a.test -- claude", 125, /Use --mask/],
    ["setup --level guard --yes", 2, /Use --level mask/],
  ]) {
    it(`${command} is refused with what works here`, async (t) => {
      const result = await makeWorld(t).envgate(command.split(" "));
      assert.deepEqual([result.status, result.stdout], [status, ""]);
      assert.match(result.stderr, advice);
    });
  }

  it("explain --guard offers commands that work, with a name quoted for these shells", async (t) => {
    const world = makeWorld(t, { "A(B)_TOKEN": fake("ghp_") });
    const { stdout } = await world.envgate(["explain", "--guard", "A(B)_TOKEN"]);
    assert.match(stdout, /envgate run --mask --pass "A\(B\)_TOKEN"/);
    assert.doesNotMatch(stdout, /envgate run --guard/);
  });

  it("the doctor does not send anyone to set up the guard", async (t) => {
    const { stdout } = await makeWorld(t).envgate(["doctor", "--guard", "--", "claude"]);
    assert.match(stdout, /envgate setup/);
    assert.doesNotMatch(stdout, /--level guard/);
  });
});

describe("setup", () => {
  it("writes a shim that filters, and --undo removes it", async (t) => {
    const world = makeWorld(t, { GH_TOKEN: fake("ghp_") });
    const shims = `${world.env.LOCALAPPDATA}\\envgate\\shims`;
    await world.succeed(["setup", "--yes", "--level", "mask"]);
    assert.ok(world.read("Documents/PowerShell/Microsoft.PowerShell_profile.ps1").includes("envgate"));
    assert.match(world.read(`${shims}/claude.ps1`), /envgate-shim/);

    const options = { env: { Path: `${shims};${world.env.Path}` }, windowsVerbatimArguments: true };
    const { stdout, stderr } = await world.start(world.env.ComSpec, ['/d /c claude "a b"'], options).end();
    assert.match(stdout, /^\{/, stderr);
    const { args, env } = JSON.parse(stdout);
    assert.deepEqual([args.at(-1), env.ENVGATE_AGENT, env.GH_TOKEN], ["a b", "claude", undefined]);

    await world.succeed(["setup", "--undo", "--yes"]);
    assert.ok(!fs.existsSync(`${shims}\\claude.cmd`));
  });

  it("writes a batch shim that finds envgate and the agent in a home whose name is not ASCII", async (t) => {
    const world = makeWorld(t);
    const installed = `${world.bin}\\node_modules\\envgate`;
    await fs.promises.cp(`${KIT}\\envgate`, installed, { recursive: true });
    world.write(`${world.bin}/claude.cmd`, "@echo agent %ENVGATE_LAUNCH%\r\n");
    const setup = [`${installed}\\bin\\envgate.js`, "setup", "--yes", "--level", "filter"];
    assert.equal((await world.start(process.execPath, setup).end()).status, 0);

    const Path = `${world.state}\\shims;${world.env.Path}`;
    const claude = (env) => world.start(world.env.ComSpec, ["/d", "/c", "claude"], { env: { Path, ...env } }).end();
    const outside = await claude({});
    assert.match(outside.stdout, /^agent [0-9a-f]{16}/, outside.stderr);
    const launch = { ENVGATE_LAUNCH: "0".repeat(16), ENVGATE_AGENT: "claude", USERPROFILE: "C:\\separate" };
    assert.match((await claude(launch)).stdout, /^agent 0{16}/);
  });

  it("leaves alone a profile that the execution policy stops, and says how to allow it", async (t) => {
    const world = makeWorld(t);
    const profile = `C:\\${fake()}\\profile.ps1`;
    const setupUnder = (policy) => {
      world.write(`${world.bin}/powershell.cmd`, `@echo ${policy}\r\n@echo ${profile}\r\n`);
      return world.succeed(["setup", "--yes"]);
    };
    const stdout = await setupUnder("Restricted");
    assert.match(stdout, /Set-ExecutionPolicy -Scope CurrentUser RemoteSigned.*Not finished/s);
    assert.doesNotMatch(stdout, /Turn it off|does not work here/);
    assert.ok(!fs.existsSync(profile));
    assert.match(await setupUnder("RemoteSigned"), /Done\./);
    assert.match(world.read(profile), /envgate setup/);
  });
});
