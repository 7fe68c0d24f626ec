import fs from "node:fs";
import { describe, expect, it } from "vitest";
import { inTerminal } from "../support/terminal";
import { fake, makeWorld } from "../support/world";

const PROJECT = `default_profile = "team"
[profiles.team]
inherit = "all"
pass = ["GH_TOKEN"]
init_script = "touch ~/ran"
secrets.A = { command = ["touch", "ran"] }
`;
const ran = (world) => fs.existsSync(`${world.home}/ran`) || fs.existsSync(`${world.project}/ran`);
const status = (world, ...flags) => world.envgate(["run", ...flags, "true"]).status;

describe("approval", () => {
  it("refuses an unapproved file, shows it, and runs nothing from it", () => {
    const world = makeWorld();
    world.write("project/envgate.toml", PROJECT);
    const refusal = world.envgate(["run", "true"]);
    expect(refusal.status).toBe(125);
    expect(refusal.stderr).toMatch(
      /passes GH_TOKEN.*runs touch ran.*touch ~\/ran.*loosens.*from non-secret to all.*profile trust/s,
    );
    expect(world.envgate(["explain"]).stdout).toContain("run would refuse");
    for (const command of ["show", "list", "refresh"]) world.envgate(["profile", command]);
    expect(ran(world)).toBe(false);
    expect(status(world, "--no-project")).toBe(0);
  });

  it("remembers each approved version at that path, until untrust", () => {
    const world = makeWorld();
    const set = (text) => world.write("project/envgate.toml", text);
    for (const text of ["# one", "# two"]) {
      set(text);
      expect(status(world)).toBe(125);
      expect(world.envgate(["profile", "trust"]).status).toBe(0);
    }
    set("# one");
    expect(status(world)).toBe(0);
    world.write("other/envgate.toml", "# one");
    expect(world.envgate(["run", "true"], { cwd: `${world.home}/other` }).status).toBe(125);
    fs.rmSync(set(""));
    expect(world.envgate(["run", "true"])).toMatchObject({ status: 0, stderr: expect.stringContaining("is gone") });
    world.envgate(["profile", "untrust"]);
    set("# two");
    expect(status(world)).toBe(125);
  });

  it.each([
    ["y", 0],
    ["", 125],
  ])("takes %j at a terminal", async (answer, code) => {
    const world = makeWorld();
    world.write("project/envgate.toml", "");
    const terminal = inTerminal(world, ["run", "true"]);
    await terminal.shows("[y/N]");
    terminal.type(`${answer}\r`);
    expect([await terminal.exitCode, status(world)]).toEqual([code, code]);
  });

  it("shows what a file loosens by naming one of the user's profiles", () => {
    const world = makeWorld();
    world.config('[profiles.mine]\npass = ["GH_TOKEN"]');
    world.write("project/envgate.toml", 'default_profile = "mine"');
    expect(world.envgate(["run", "true"]).stderr).toContain("pass gains GH_TOKEN");
  });

  it("masks secrets in a review, but never code", () => {
    const world = makeWorld();
    const secret = fake();
    world.write(
      "project/envgate.toml",
      `[profiles.a]\nenv.A_TOKEN = "${secret}"\ninit_script = "export B_TOKEN=${secret}\\nPASSWORD='x;evil'\\u001b[2K"`,
    );
    const { stdout } = world.envgate(["profile", "trust"]);
    expect(stdout).toContain("x;evil'\\u{1b}");
    expect(stdout).not.toContain(secret);
  });

  it.each([["trust"], ["untrust"], ["pass", "GH_TOKEN"]])("refuses profile %s inside an agent", (...args) => {
    const world = makeWorld({ CLAUDECODE: "1" });
    world.write("project/envgate.toml", "");
    expect(world.envgate(["profile", ...args])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("inside an agent"),
    });
  });
});

it("chooses the deepest binding, then the project's default, then the user's", () => {
  const world = makeWorld();
  const effective = () => world.json(["profile", "list", "--json"]).effective.name;
  const bind = (name, text) => world.write(`.config/envgate/projects.d/${name}.toml`, text);
  world.config('default_profile = "user"\n[profiles.user]');
  bind("sibling", 'path = "~/proj"\nprofile = "gone"');
  bind("bare", 'path = "/nowhere"');
  expect(effective()).toBe("user");
  world.write("project/envgate.toml", PROJECT);
  expect(effective()).toBe("team");
  bind("outer", 'path = "~"\nprofile = "permissive"');
  expect(effective()).toBe("permissive");
  bind("inner", 'path = "~/project/"\nshell_profile = "shell"');
  expect(effective()).toBe("shell");
  const statuses = world.json(["profile", "list", "--json"]).bindings.map((it) => it.status);
  expect(statuses).toEqual(["not configured", "configured", "configured", "missing"]);
});

it("looks for a project file no higher than the repository's root", () => {
  const world = makeWorld();
  world.write("envgate.toml", PROJECT);
  expect(status(world)).toBe(125);
  world.exec("git", ["init", "-q"]);
  expect(status(world)).toBe(0);
});

it("reads a WebCodex agent.toml and its projects", () => {
  const world = makeWorld();
  const token = fake();
  world.write("init.sh", "export PLAIN=1");
  const flags = [
    "--agent-config",
    world.write(
      "agent.toml",
      `token = "${token}"\nprojects_dir = "~/p.d"\n[policy]\nx = 1
[shell]\npath_prepend = ["/opt/a"]\nenv = { A = "shell", B = "shell" }\ninit_script = "init.sh"
[shell.profiles.shell]\nenv.B = "profile"\ninit_script = 'export C="$A $B"'`,
    ),
  ];
  expect(world.childEnv(flags)).toMatchObject({ PLAIN: "1", B: "shell", PATH: `/opt/a:${world.env.PATH}` });
  world.write("p.d/x.toml", `id = "x"\npath = "${world.project}"\nshell_profile = "shell"\nallow_patch = true`);
  const env = world.childEnv(flags, { env: { GH_TOKEN: fake() } });
  expect([env.C, env.PLAIN, env.GH_TOKEN]).toEqual(["shell profile", undefined, undefined]);
  const shown = world.envgate(["profile", "show", ...flags]).stdout;
  expect(shown).toContain("env.A");
  expect(shown).not.toContain(token);
});
