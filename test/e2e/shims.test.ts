import fs from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { shimFiles } from "../../src/setup/shim-scripts";
import { isShim, shimFolder } from "../../src/system/shims";
import { findExtra, itWith, SANDBOX } from "../support/extras";
import { expectFiltered, setupWorld } from "../support/setup";
import { BIN, fake } from "../support/world";

/** A world with a shim first on PATH, written as setup would have with these parts somewhere else. */
function shimWorld(moved = {}) {
  const world = setupWorld();
  const target = { command: "claude", program: path.join(world.bin, "claude"), node: process.execPath, envgate: BIN };
  const [[, text]] = shimFiles({ platform: "linux" }, { ...target, ...moved });
  world.write(world.shim, text, 0o755);
  world.env.PATH = world.shimPath;
  const claude = (args = [], options = {}) => world.exec(world.shim, args, options);
  const installEnvgate = () => world.script("envgate", `exec '${process.execPath}' '${BIN}' "$@"`);
  return { ...world, claude, installEnvgate, target };
}

it("envgate claude is short for envgate run -- claude", () => {
  expect(expectFiltered(setupWorld().envgate(["claude", "--help", "-p", ""])).args.slice(-3)).toEqual([
    "--help",
    "-p",
    "",
  ]);
});

it("hands on the arguments, the input and the exit code", () => {
  const world = shimWorld();
  world.env.ENVGATE_CONFIG = world.config("[profiles.default]\nmask = false");
  world.script("claude", 'printf "[%s]" "$@"; cat; exit 7');
  expect(world.claude(["a b", "", "*"], { input: "in" })).toMatchObject({ status: 7, stdout: "[a b][][*]in" });
});

describe("no loop", () => {
  it("with copies of the folder and links to it", () => {
    const world = shimWorld();
    const [copy, link] = ["copy", "link"].map((name) => path.join(world.root, name));
    fs.cpSync(world.shims, copy, { recursive: true });
    fs.symlinkSync(world.shims, link);
    world.env.PATH = [link, copy, world.shims, world.env.PATH].join(":");
    expectFiltered(world.claude());
    for (const word of ["claude", world.shim]) expectFiltered(world.envgate(["run", "--", word]));
    expectFiltered(world.envgate(["run", "--agent", "claude", "--", "sh", "-c", "claude"]));
  });

  it.each([
    'exec envgate run -- claude "$@"',
    'envgate run --pass A claude "$@"',
    'exec envgate claude "$@"',
    'exec envgate run -- "$(basename "$0")" "$@"',
    'name=claude\nexec envgate run -- $name "$@"',
  ])("with a hand-made shim: %s", (body) => {
    const world = shimWorld();
    world.installEnvgate();
    const handMade = world.write("mine/claude", `#!/bin/sh\n${body}\n`, 0o755);
    world.env.PATH = `${path.dirname(handMade)}:${world.env.PATH}`;
    expectFiltered(world.exec(handMade, []));
    expectFiltered(world.claude());
  });

  it.each([
    ["exec claude", 0],
    ["claude; exit $?", 125],
  ])("with another tool's wrapper that looks on PATH again: %s", (body, status) => {
    const world = shimWorld();
    const wrapper = world.write("other/claude", `#!/bin/sh\n${body}\n`, 0o755);
    world.env.PATH = `${world.shims}:${path.dirname(wrapper)}:${world.env.PATH}`;
    expect(world.claude().status).toBe(status);
  });

  it("when the agent was removed", () => {
    const world = shimWorld();
    fs.rmSync(world.target.program);
    expect(world.claude([], { env: { PATH: world.shims } })).toMatchObject({
      status: 127,
      stderr: expect.stringContaining("not found"),
    });
  });
});

describe("it survives", () => {
  it("an agent that has moved, and a Node that was removed", () => {
    expectFiltered(shimWorld({ program: "/gone/claude", node: "/gone/node" }).claude());
  });

  it("a PATH with neither the agent nor Node", () => {
    const world = shimWorld();
    world.write(world.target.program, world.read(world.target.program).replace(/^#!.*/, "#!/usr/bin/env node"));
    expectFiltered(world.claude([], { env: { PATH: "/nowhere" } }));
  });

  it("an envgate that was installed again elsewhere", () => {
    const world = shimWorld({ envgate: "/gone/envgate.js" });
    world.installEnvgate();
    expectFiltered(world.claude());
  });
});

it.each([
  ["gone", undefined],
  ["empty", ""],
  ["broken", "syntax error("],
])("starts no agent if envgate is %s", (_, content) => {
  const script = path.join(setupWorld().root, "envgate.js");
  if (content !== undefined) fs.writeFileSync(script, content);
  const world = shimWorld({ envgate: script });
  const result = world.claude([], { env: { PATH: `${world.shims}:${world.bin}` } });
  expect(result).toMatchObject({ stdout: "", stderr: expect.stringContaining("envgate") });
  expect(result.status).toBeGreaterThan(0);
});

describe("inside a launch", () => {
  const STARTS_ITSELF = 'echo "$ENVGATE_LAUNCH $ANTHROPIC_API_KEY"; [ -n "$INNER" ] || INNER=1 claude';
  for (const [flags, test] of [
    [[], it],
    [["--guard"], itWith(SANDBOX)],
    [["-p", "sandboxed"], itWith(SANDBOX)],
  ]) {
    test(`an agent that starts itself keeps its launch and its key: run ${flags.join(" ")}`, () => {
      const world = shimWorld();
      world.script("claude", STARTS_ITSELF);
      const result = world.envgate(["run", ...flags, "--", "claude"], { env: { ANTHROPIC_API_KEY: fake() } });
      expect(result.stdout, result.stderr).toMatch(/^([\da-f]{16} \S+\n)\1$/);
    });
  }

  itWith(SANDBOX)("a guarded shell starts the agent directly, and cannot change the shim", () => {
    const world = shimWorld();
    const before = world.read(world.shim);
    world.script("claude", 'echo "$ENVGATE_LAUNCH"');
    const script = 'echo "$ENVGATE_LAUNCH"; claude; echo changed >>"$1"';
    const result = world.envgate(["run", "--guard", "--", "sh", "-c", script, "sh", world.shim]);
    expect(result.stdout, result.stderr).toMatch(/^([\da-f]{16}\n)\1$/);
    expect(world.read(world.shim)).toBe(before);
  });

  it.each([
    { ENVGATE_LAUNCH: "1" },
    { ENVGATE_LAUNCH: fake("", 16) },
    { ENVGATE_LAUNCH: "1", ENVGATE_AGENT: "claude" },
  ])("a stray variable is not taken for one (%#)", (env) => void expectFiltered(shimWorld().claude([], { env })));
});

itWith(SANDBOX)("an update or a login lasts although the guard is configured, and a prompt stays guarded", () => {
  const world = shimWorld();
  world.write(".config/envgate/config.toml", "[profiles.default]\nguard = true\nbrief = true\n");
  world.script("claude", 'echo "$*$DEPLOY_TOKEN" >>"$HOME/written"; echo ran');
  for (const args of [["update"], ["auth", "login"]]) {
    expect(world.claude(args).stderr).toContain(`claude ${args.join(" ")} runs without the guard`);
  }
  for (const args of [["login"], ["update the docs"], ["-p", "update"]])
    expect(world.claude(args).stdout).toBe("ran\n");
  expect(world.envgate(["run", "--guard", "--", "claude", "update"]).stdout).toBe("ran\n");
  expect(world.read("written")).toBe("update\nauth login\n");
});

itWith(SANDBOX)("an agent tells its version in the home and above it, where the guard has no project", () => {
  const world = shimWorld();
  world.write(".config/envgate/config.toml", "[profiles.default]\nguard = true\n");
  world.script("claude", 'echo "1.0$DEPLOY_TOKEN"');
  for (const cwd of [world.home, "/"]) {
    const result = world.claude(["--version"], { cwd });
    expect(result).toMatchObject({ status: 0, stdout: "1.0\n" });
    expect(result.stderr).toContain("claude --version runs without the guard");
  }
  for (const args of [[], ["--help", "me"]]) expect(world.claude(args, { cwd: "/" }).status).toBe(125);
  const inProject = world.claude(["--version"]);
  expect(inProject.stdout).toBe("1.0\n");
  expect(inProject.stderr).not.toContain("without the guard");
});

describe("for Windows", () => {
  const windows = { platform: "win32", home: "C:\\Users\\A", env: new Map([["LocalAppData", "D:\\Local"]]) };

  it("there are two shims, in which a path stays text", () => {
    const world = setupWorld();
    const target = {
      command: "claude",
      program: "C:\\100%\\claude.cmd",
      node: "C:\\it's\\node.exe",
      envgate: "C:\\e.js",
    };
    const files = shimFiles(windows, target);
    expect(shimFolder(windows)).toBe("D:\\Local\\envgate\\shims");
    expect(files).toEqual([
      ["claude.cmd", expect.stringContaining('set "eg_program=C:\\100%%\\claude.cmd"\r\n')],
      ["claude.ps1", expect.stringContaining("$node = 'C:\\it''s\\node.exe'")],
    ]);
    for (const [name, text] of files) expect(isShim(world.write(name, text))).toBe(true);
  });

  itWith("pwsh")("the PowerShell one launches through envgate", () => {
    const world = shimWorld();
    const script = path.join(world.root, "claude.ps1");
    fs.writeFileSync(script, shimFiles(windows, world.target)[1][1]);
    const result = world.exec(findExtra("pwsh"), ["-NoProfile", "-Command", `& '${script}' -p 'a b'`]);
    expect(expectFiltered(result).args.slice(-2)).toEqual(["-p", "a b"]);
  });
});

it("an update also runs if the configured guard has an allowlist", () => {
  const world = shimWorld();
  world.write(".config/envgate/config.toml", '[profiles.default]\nguard = true\nnetwork.allow = ["@npm"]\n');
  const result = world.claude(["update"]);
  expect(expectFiltered(result).args).toEqual(["update"]);
  expect(result.stderr).toContain("without the guard or its allowlist");
});
