import fs from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { findExtra, itWith, SANDBOX } from "../support/extras";
import { agentReport, expectFiltered, setupWorld } from "../support/setup";
import { inTerminal } from "../support/terminal";

const CONFIG = ".config/envgate/config.toml";
const PROFILE = ".config/powershell/Microsoft.PowerShell_profile.ps1";

describe("a new shell", () => {
  const posix = (bin) => `PATH='${bin}':$PATH`;
  const cases = [
    ["bash", ["-ic"], ".bashrc", posix],
    ["bash", ["-lc"], ".bash_profile", posix],
    ["zsh", ["-ic"], "zdot/.zshrc", posix],
    ["zsh", ["-lc"], "zdot/.zprofile", posix],
    ["fish", ["-ic"], ".config/fish/config.fish", (bin) => `set -gx PATH '${bin}' $PATH`],
    ["pwsh", ["-NonInteractive", "-Command"], PROFILE, (bin) => `$env:PATH = '${bin}:' + $env:PATH`],
  ];
  for (const [shell, flags, file, prepend] of cases) {
    itWith(shell)(`${shell} ${flags.at(-1)} filters plain claude after setup, and not after --undo`, () => {
      const world = setupWorld();
      world.env.SHELL = findExtra(shell);
      world.write(".zshenv", "ZDOTDIR=$HOME/zdot\n");
      world.write(file, prepend(world.bin));
      const plainClaude = () => world.exec(findExtra(shell), [...flags, "claude 'a b'"]);
      world.setup();
      expect(expectFiltered(plainClaude()).args.at(-1)).toBe("a b");
      world.setup(["--undo"]);
      expect(agentReport(plainClaude()).env.DEPLOY_TOKEN).toBe(world.env.DEPLOY_TOKEN);
      expect(world.read(file)).toBe(prepend(world.bin));
    });
  }

  for (const [shell, file, completer] of [
    ["bash", ".bashrc", "complete -p envgate"],
    ["zsh", ".zshrc", "echo $_comps[envgate] envgate"],
  ]) {
    itWith(shell)(`${shell} has completions, and keeps the shim first after a change of PATH`, () => {
      const world = setupWorld();
      world.env.SHELL = findExtra(shell);
      world.write(file, shell === "zsh" ? "autoload -U compinit; compinit -u -D\n" : "");
      world.setup();
      const input = `PATH='${world.bin}':$PATH\nclaude\n${completer}\nfalse\necho status $?\n`;
      const result = world.exec(findExtra(shell), ["-i", "-s"], { input, detached: true });
      expectFiltered(result);
      expect(result.stdout).toMatch(/_envgate\w* envgate\n.*status 1/s);
    });
  }
});

describe("the user's files", () => {
  const text = '# mine\ndefault_profile = "work"\n\n[profiles.work] # here\nmask = false # why\npass = ["A"]';
  const savedAs = {
    "with no last line break": (it) => Buffer.from(it),
    "with a BOM and CRLF": (it) => Buffer.from(`\uFEFF${it}\n`.replaceAll("\n", "\r\n")),
    "with mixed line endings": (it) => Buffer.from(it.replace("\n", "\r\n")),
    "as UTF-16": (it) => Buffer.from(`\uFEFF${it}`.replaceAll("\n", "\r\n"), "utf16le"),
  };
  it.each(Object.entries(savedAs))("saved %s get the level once, and come back byte for byte", (_, encode) => {
    const world = setupWorld();
    world.write(CONFIG, encode(text), 0o640);
    world.write(PROFILE, encode("# é\n$a = 1"));
    world.write(".bashrc", Buffer.from("# caf\xe9\r\nA=1", "latin1"), 0o666);
    const before = world.snapshot();
    world.setup(["--level", "mask"]);
    const shown = JSON.parse(world.envgate(["profile", "show", "--json"]).stdout);
    expect(shown.name).toBe("work");
    expect(shown.settings).toContainEqual(expect.objectContaining({ key: "mask", value: true }));
    expect(fs.readFileSync(path.join(world.home, CONFIG)).includes(encode("mask = true # why").subarray(4, -2))).toBe(
      true,
    );
    const installed = world.snapshot();
    expect(world.setup([])).toContain("Already set up");
    expect(world.snapshot()).toEqual(installed);
    world.setup(["--level", "filter"]);
    world.setup(["--undo"]);
    expect(world.snapshot()).toEqual(before);
  });

  it("that did not exist are removed again, with their folders", () => {
    const world = setupWorld();
    world.env.SHELL = "/usr/bin/fish";
    const before = world.snapshot();
    world.setup();
    expect(world.read(".config/fish/config.fish")).toContain("init.fish");
    world.setup(["--undo"]);
    expect(world.snapshot()).toEqual(before);
    expect(world.setup(["--undo"])).toContain("nothing");
  });

  it("keep the edits that were made since", () => {
    const world = setupWorld();
    world.write(".bashrc", "A=1");
    world.setup(["--level", "mask"]);
    world.write(".bashrc", `# top\n${world.read(".bashrc")}B=2\n`);
    world.write(CONFIG, `# top\n${world.read(CONFIG)}pass = ["B"]\n`);
    world.setup(["--undo"]);
    expect(world.read(".bashrc")).toBe("# top\nA=1\nB=2\n");
    expect(world.read(CONFIG)).toBe('# top\n[profiles.default]\npass = ["B"]\n');
  });

  it("are edited through a link, once", () => {
    const world = setupWorld();
    const real = world.write("dotfiles/rc", "A=1\n");
    for (const name of [".bashrc", ".bash_profile"]) fs.symlinkSync(real, path.join(world.home, name));
    const before = world.snapshot();
    world.setup();
    expect(world.read("dotfiles/rc").match(/>>> envgate/g)).toHaveLength(1);
    expect(fs.readlinkSync(path.join(world.home, ".bashrc"))).toBe(real);
    world.setup(["--undo"]);
    expect(world.snapshot()).toEqual(before);
  });

  it.each([
    ["is read-only", "A=1\n", 0o444],
    ["says that another tool writes it", "# DO NOT EDIT: generated\n"],
    ["is managed by chezmoi", "A=1\n", 0o644, ".local/share/chezmoi/private_dot_bashrc.tmpl"],
    ["has an envgate block that was edited", "# >>> envgate setup >>>\nA=1\n"],
  ])("are left alone if one %s, with a line that works", (reason, content, mode = 0o644, source = undefined) => {
    const world = setupWorld();
    world.write(".bashrc", content, mode);
    if (source) world.write(source, content);
    const output = world.setup();
    expect(world.read(".bashrc")).toBe(content);
    expect(output).toContain(`~/.bashrc ${reason}`);
    expect(output).toContain("Not finished");
    expectFiltered(world.exec("/bin/sh", ["-c", `${/^ {2}if .*/m.exec(output)[0]}; claude`]));
  });

  it("are pointed out if an alias goes round the shim", () => {
    const world = setupWorld();
    world.write(".bashrc", 'alias claude="/opt/claude/claude"\n');
    expect(world.setup()).toContain("~/.bashrc has an alias");
  });
});

describe("nothing is changed", () => {
  it.each([
    ["no terminal", [], () => {}],
    ["no agent", ["--yes"], (world) => fs.rmSync(path.join(world.bin, "claude"))],
    ["inside an agent", ["--yes"], (world) => Object.assign(world.env, { ENVGATE_AGENT: "claude" })],
    ["config.toml", ["--yes"], (world) => world.write(CONFIG, "[profiles")],
    ["newer envgate", ["--undo", "--yes"], (world) => world.write(".local/share/envgate/setup.json", '{"version":2}')],
    ["guard does not work", ["--yes", "--level", "guard"], (world) => Object.assign(world.env, { PATH: world.bin })],
  ])("and the error says %s", (cause, args, prepare) => {
    const world = setupWorld();
    prepare(world);
    const before = world.snapshot();
    expect(world.envgate(["setup", ...args])).toMatchObject({ status: 2, stderr: expect.stringContaining(cause) });
    expect(world.snapshot()).toEqual(before);
  });

  it("if the answer is no, or a file changes before the yes", async () => {
    const world = setupWorld();
    world.write(".bashrc", "A=1\n");
    for (const [answer, message] of [
      ["n", "Nothing was changed"],
      ["y", "has just changed"],
    ]) {
      const terminal = inTerminal(world, ["setup", "--level", "filter"]);
      await terminal.shows("[y/N]");
      world.write(".bashrc", `A=${answer}\n`);
      const before = world.snapshot();
      terminal.type(`${answer}\r`);
      await terminal.shows(message);
      expect(world.snapshot()).toEqual(before);
    }
  });
});

describe("the level that is offered", () => {
  itWith(SANDBOX)("is the guard where that works", () => {
    const world = setupWorld();
    world.setup([]);
    expect(world.read(CONFIG)).toBe("[profiles.default]\nguard = true\nbrief = true\n");
  });

  it("is the mask where the guard does not", () => {
    const world = setupWorld();
    expect(world.setup([], { env: { PATH: world.bin } })).toContain("The guard does not work here");
    expect(world.read(CONFIG)).toBe("[profiles.default]\nmask = true\nbrief = true\n");
  });

  it("is not one that the user turned off", () => {
    const world = setupWorld();
    world.write(CONFIG, "[profiles.default]\nguard = false\nbrief = false\n");
    world.setup([]);
    expect(world.read(CONFIG)).toBe("[profiles.default]\nmask = true\nguard = false\nbrief = false\n");
  });
});

it.each(["", "setup", "run", "explain", "doctor", "profile", "scan", "audit"])(
  "%s --help has examples, in 80 columns",
  (name) => {
    const { stdout } = setupWorld().envgate([name, "--help"].filter(Boolean));
    expect(stdout).toContain("\nExamples:\n  envgate ");
    expect(stdout.split("\n").filter((line) => line.length > 80)).toEqual([]);
    if (name === "run") expect(stdout).toMatch(/\nProtection:\n( .*\n)* {2}--guard/);
  },
);

describe("a command that other programs have too", () => {
  function worldWith(command, file) {
    const world = setupWorld();
    world.write(file, "#!/bin/sh\n", 0o755);
    fs.mkdirSync(path.join(world.home, "links"));
    fs.symlinkSync(path.join(world.home, file), path.join(world.home, "links", command));
    const env = { PATH: `${path.join(world.home, "links")}:${world.env.PATH}` };
    const setup = (...flags) => world.setup(["--level", "filter", ...flags], { env }).replace(/\s+/g, " ");
    return { setup, shims: () => fs.readdirSync(world.shims).filter((name) => ["claude", command].includes(name)) };
  }

  it("gets no shim where the agent is never installed", () => {
    const { setup, shims } = worldWith("goose", "go/bin/goose");
    expect(setup()).toContain("goose gets no shim: it is another program");
    expect(shims()).toEqual(["claude"]);
  });

  it("gets one in the agent's package", () => {
    const { setup, shims } = worldWith("cn", "lib/node_modules/@continuedev/cli/cn.js");
    setup();
    expect(shims()).toEqual(["claude", "cn"]);
  });

  it("elsewhere gets one when the user says so, and keeps it", () => {
    const { setup, shims } = worldWith("goose", ".local/bin/goose");
    expect(setup()).toContain("add --shim goose");
    expect(shims()).toEqual(["claude"]);
    setup("--shim", "goose");
    expect(shims()).toEqual(["claude", "goose"]);
    expect(setup()).toContain("Agents: claude, goose");
  });
});
