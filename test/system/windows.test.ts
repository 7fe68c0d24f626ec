// The Windows rules that can be tested as data. test/windows runs the rest under Wine.
import { spawn } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { codexBrief } from "../../src/agents/codex/brief";
import { systemSettingsOf } from "../../src/agents/qwen/models";
import { samePath, tilde } from "../../src/base/host";
import { restoreDashes } from "../../src/commands/lost-dashes";
import { buildProgram } from "../../src/commands/program";
import { approvalOf, approve } from "../../src/config/approvals";
import { powershellAssignments } from "../../src/credentials/shell/powershell";
import { shimFiles } from "../../src/setup/shim-scripts";
import { inSpellingOf, printWindowsEnv } from "../../src/snapshot/windows-shell";
import { parseNpmShim } from "../../src/system/npm-shim";
import { throughCmd } from "../../src/system/windows";
import { findExtra, itWith, LINUX } from "../support/extras";
import { BIN, fake, isAlive, makeWorld, ROOT } from "../support/world";
import { npmShim, pnpmShim, yarnShim } from "../windows/shims.mjs";

const WINDOWS = { platform: "win32", home: "C:\\Users\\Dev", cwd: "C:\\app", env: new Map() };

describe("a package manager's shim", () => {
  it("gives its script, Node's flags and pnpm's NODE_PATH", () => {
    const node = { path: "C:\\bin\\node.exe", flags: [] };
    expect(parseNpmShim("C:\\bin\\a.cmd", npmShim("a\\cli.js", "--no-warnings=DEP0040"))).toEqual({
      target: "C:\\bin\\a\\cli.js",
      node: { ...node, flags: ["--no-warnings=DEP0040"] },
    });
    expect(parseNpmShim("C:\\bin\\a.cmd", pnpmShim("..\\a.js", "C:\\x;C:\\y"))).toEqual({
      target: "C:\\a.js",
      node,
      nodePath: "C:\\x;C:\\y",
    });
  });

  it.each([
    ["sets a variable", `@SET MODE=1\r\n${npmShim("a.js")}`],
    ["adds an argument", yarnShim("a.js").replaceAll("%*", "--yes %*")],
    ["has another interpreter", npmShim("a.py").replaceAll("node", "python")],
    ["runs two scripts", yarnShim("a.js").replace("a.js", "b.js")],
    ["runs nothing", "@echo off\r\n"],
  ])("is left to cmd.exe if it %s", (_, text) => expect(parseNpmShim("C:\\a.cmd", text)).toBeUndefined());
});

it("has a batch file's process tree ended, while it is whole, once the runner's parent is gone", async () => {
  const world = makeWorld();
  const batch = ["/bin/sh", "-c", "echo $$ >started; exec sleep 60"];
  const killer = ["/bin/sh", "-c", 'kill "$0" && echo "$0" >killed'];
  const env = { ...world.env, ENVGATE_BATCH: JSON.stringify({ command: batch, killer, renamed: [] }) };
  const runner = [process.execPath, path.join(ROOT, "bin/run-batch.js")];
  const parent = spawn("/bin/sh", ["-c", '"$@"; exit', "sh", ...runner], { cwd: world.project, env, stdio: "ignore" });
  await vi.waitFor(() => expect(world.read("project/started")).toMatch(/\n/), 30_000);
  expect(isAlive(Number(world.read("project/started")))).toBe(true);
  parent.kill("SIGKILL");
  await vi.waitFor(() => expect(world.read("project/killed")).toBe(world.read("project/started")), 30_000);
});

it("shortens the home in any letter case", () => {
  const host = { platform: "win32", home: "C:\\Users\\Dev" };
  expect(["c:\\users\\dev\\App", "C:\\Users\\Devon"].map((it) => tilde(host, it))).toEqual([
    "~\\App",
    "C:\\Users\\Devon",
  ]);
});

it.each([
  ["Café", "CAFÉ", true],
  ["straße", "strasse", false],
  ["sık", "sik", false],
])("takes the folders %s and %s for one: %s", (a, b, expected) => {
  expect(samePath({ platform: "win32" }, `C:\\${a}`, `c:/${b}`)).toBe(expected);
});

itWith(LINUX)("shares an approval between two spellings only if they lead to one folder", () => {
  const world = makeWorld();
  const host = { platform: "win32", home: ".", env: new Map() };
  const bytes = Buffer.from("");
  const [approved, other] = ["app", "APP"].map((name) => world.write(`${name}/envgate.toml`, bytes));
  fs.symlinkSync("app", `${world.home}/App`);
  // On Linux, the Windows path of the state is one name in the working directory.
  const before = process.cwd();
  process.chdir(world.project);
  onTestFinished(() => process.chdir(before));
  approve(host, approved, bytes);
  expect(approvalOf(host, `${world.home}/App/envgate.toml`, bytes)).toBe("approved");
  expect(approvalOf(host, other, bytes)).toBe("new");
});

it("leaves cmd.exe no variable's name in %NAME:a=b%", () => {
  expect(throughCmd("C:\\x.cmd", ["C:%KEY:a=b%"]).at(-1)).toBe('""C:\\x.cmd" ^^^"C:^^^%KEY^^^:a=b^^^%^^^""');
});

it("reads Qwen's system settings from ProgramData", () => {
  const read = (file) =>
    file === "C:\\ProgramData\\qwen-code\\settings.json" ? '{"tools":{"exclude":["a"]}}' : undefined;
  expect(systemSettingsOf({ host: { platform: "win32", env: new Map() }, read })).toEqual({
    tools: { exclude: ["a"] },
  });
});

it.each([
  [{}, "C:\\ProgramData"],
  [{ PROGRAMDATA: "D:\\Data" }, "D:\\Data"],
])("keeps the instructions of Codex's system configuration with %j", (env, folder) => {
  const files = {
    [`${folder}\\OpenAI\\Codex\\config.toml`]: 'developer_instructions = "From the administrator."',
    "/etc/codex/config.toml": 'developer_instructions = "From any user of the drive."',
  };
  const host = { ...WINDOWS, env: new Map(Object.entries(env)) };
  const { args } = codexBrief.setUp({ host, args: [], read: (file) => files[file] }, { text: "Brief." });
  expect(args.join(" ")).toContain("From the administrator.");
});

it("has Node print what init_script leaves, and takes a name in capitals for the same name", () => {
  const world = makeWorld();
  const { stdout } = world.exec("sh", ["-c", `export A='b\nc'; ${printWindowsEnv(process.execPath)}`]);
  expect(stdout.split("\0")).toContain("A=b\nc");
  expect([...inSpellingOf({ Path: "a" }, new Map(Object.entries({ PATH: "b", New: "c" }))).keys()]).toEqual([
    "Path",
    "New",
  ]);
});

describe("PowerShell", () => {
  it("has its profile's assignments read", () => {
    const profile = `$env:A = "1"; $Env:B='2'\n# $env:NO = "x"\n<#\n$env:NOR = "x"\n#>\n$env:GONE = $null
      Set-Item -Path Env:C -Value 3\n[Environment]::SetEnvironmentVariable("D", "4", "User")`;
    expect(Object.fromEntries(powershellAssignments(profile))).toEqual({ A: "1", B: "2", C: "3", D: "4" });
  });

  it.each([
    ["doctor --json claude --model x", "doctor --json -- claude --model x"],
    ["explain --agent claude A claude --model x", "explain --agent claude A -- claude --model x"],
    ["doctor claude --json -p isolated", "doctor claude --json -p isolated"],
    ["doctor --jsno claude", "doctor --jsno claude"],
    ["explain A --jsno", "explain A --jsno"],
  ])("%s is read as %s", (given, read) => expect(restoreDashes(buildProgram(), given.split(" ")).join(" ")).toBe(read));

  itWith("pwsh")("inside a launch, goes from setup's shim to the agent's script and not its batch file", () => {
    const world = makeWorld({ ENVGATE_LAUNCH: "0".repeat(16), ENVGATE_AGENT: "claude" });
    const program = world.write("npm/claude.cmd", "#!/bin/sh\necho batch\n", 0o755);
    const target = { command: "claude", program, node: process.execPath, envgate: BIN };
    const shim = world.write("claude.ps1", new Map(shimFiles(WINDOWS, target)).get("claude.ps1"));
    const env = { POWERSHELL_TELEMETRY_OPTOUT: "1" };
    const run = () => world.exec(findExtra("pwsh"), ["-NoProfile", "-Command", `& '${shim}' -p 'a&b'`], { env }).stdout;
    expect(run()).toBe("batch\n");
    world.write("npm/claude.ps1", "$args -join '|'");
    expect(run()).toBe("-p|a&b\n");
  });

  itWith("pwsh")("can pass a list, and a command with options, through a script like npm's", () => {
    const world = makeWorld({ A_TOKEN: fake(), B_TOKEN: fake(), POWERSHELL_TELEMETRY_OPTOUT: "1" });
    world.agent("claude");
    world.write("project/envgate.ps1", `& '${process.execPath}' '${BIN}' $args\nexit $LASTEXITCODE\n`);
    const lines = [
      "./envgate.ps1 run --pass A_TOKEN,B_TOKEN -- claude",
      "./envgate.ps1 doctor --json -- claude --model x",
    ];
    const { stdout, stderr } = world.exec(findExtra("pwsh"), ["-NoProfile", "-Command", lines.join("; '';")]);
    for (const expected of [world.env.A_TOKEN, world.env.B_TOKEN, '"checks"'])
      expect(stdout, stderr).toContain(expected);
  });
});
