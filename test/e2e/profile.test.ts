import fs from "node:fs";
import { describe, expect, it } from "vitest";
import { fake, makeWorld } from "../support/world";

it("shows settings with their origins, and no value or script", () => {
  const world = makeWorld();
  const file = world.config(
    '[profiles.a]\npass = ["X"]\nenv.A = "PRIVATE"\ntools.t.env.A = "PRIVATE"\ninit_script = "PRIVATE"\nsecrets.B.command = ["op", "PRIVATE"]',
  );
  expect(world.json(["profile", "show", "a", "--json"]).settings).toEqual(
    expect.arrayContaining([
      { key: "pass", value: "X", source: `${file}: profiles.a.pass` },
      { key: "inherit", value: "non-secret", source: "built-in" },
    ]),
  );
  for (const args of [["show", "a"], ["show", "a", "--json"], ["list"], ["list", "--json"]]) {
    expect(world.envgate(["profile", ...args])).toMatchObject({
      status: 0,
      stdout: expect.not.stringContaining("PRIVATE"),
    });
  }
});

describe("init", () => {
  it.each([
    [".venv/bin/activate", "", ". .venv/bin/activate"],
    ["environment.yml", "name: paper\n", "conda activate paper"],
    [".nvmrc", "22", "nvm use"],
    ["Cargo.toml", "", "~/.cargo/bin"],
  ])("fits a project with %s", (file, content, expected) => {
    const world = makeWorld({ PATH: "" });
    world.write(`project/${file}`, content);
    world.envgate(["profile", "init"]);
    expect(world.read("project/envgate.toml")).toContain(expected);
    expect(world.json(["profile", "list", "--json"]).project.approval).toBe("approved");
  });

  it("keeps one project's grants from another", () => {
    const world = makeWorld({ GH_TOKEN: fake() });
    const other = { cwd: world.bin };
    for (const options of [{}, other]) world.envgate(["profile", "init"], options);
    world.envgate(["profile", "pass", "GH_TOKEN"]);
    expect([world.childEnv(), world.childEnv([], other)].map((env) => "GH_TOKEN" in env)).toEqual([true, false]);
  });

  it("overwrites nothing and loosens nothing", () => {
    const world = makeWorld({ OTHER: "x" });
    world.config('default_profile = "delegated"');
    expect(world.envgate(["profile", "init"]).status).toBe(0);
    expect(world.childEnv()).not.toHaveProperty("OTHER");
    world.write("project/envgate.toml", "# mine");
    expect(world.envgate(["profile", "init"]).status).toBe(2);
    expect(world.read("project/envgate.toml")).toBe("# mine");
  });
});

describe("pass", () => {
  it.each([
    "",
    "# a comment",
    '[profiles.other]\npass = ["X"]\n[profiles.default] # why\ndrop = ["Y"]\n',
    '[profiles.default]\r\n# pass = ["Z"]\r\npass = [\r\n  "X", # why\r\n]\r\n',
    '[profiles.default.env]\nA = "pass = ["\n',
    '[profiles]\ndefault = { drop = ["Y"] }\n',
    'profiles.default.drop = ["Y"]\n',
  ])("grants for good, and only adds to %j", (before) => {
    const world = makeWorld({ GH_TOKEN: fake() });
    const file = world.config(before);
    for (const _twice of [1, 2]) expect(world.envgate(["profile", "pass", "GH_TOKEN"]).status).toBe(0);
    expect(world.childEnv()).toHaveProperty("GH_TOKEN");
    const after = world.read(file);
    expect(after.match(/GH_TOKEN/g)).toHaveLength(1);
    expect([...after].reduce((rest, char) => (rest[0] === char ? rest.slice(1) : rest), before)).toBe("");
  });

  it("writes through a link", () => {
    const world = makeWorld();
    const file = world.config("");
    fs.rmSync(file);
    fs.symlinkSync(world.write("dotfiles/envgate.toml", ""), file);
    world.envgate(["profile", "pass", "GH_TOKEN"]);
    expect(world.read("dotfiles/envgate.toml")).toContain("GH_TOKEN");
  });

  it("refuses a value, and a grant that could never hold", () => {
    const world = makeWorld({ GH_TOKEN: fake() });
    const file = world.config('profiles.default.drop = ["X"]');
    for (const word of [world.env.GH_TOKEN, "X", "WEBCODEX_TOKEN"])
      expect(world.envgate(["profile", "pass", word]).status).toBe(2);
    expect(world.read(file)).toBe('profiles.default.drop = ["X"]');
  });
});

it("keeps every grant when profile pass is run many times at once", async () => {
  const world = makeWorld();
  const names = Array.from({ length: 10 }, (_, index) => `NAME_${index}`);
  const results = await Promise.all(names.map((name) => world.start(["profile", "pass", name, "SHARED"]).done));
  expect(results.map(({ status }) => status)).toEqual(names.map(() => 0));
  const granted = world.read(".config/envgate/config.toml").match(/NAME_\d|SHARED/g);
  expect(granted?.sort()).toEqual([...names, "SHARED"]);
});

it("shows the hosts that a secret is sent to", () => {
  const world = makeWorld();
  world.config('profiles.default.secrets.A_KEY = { env = "A_KEY", hosts = ["api.example.com"] }');
  expect(world.envgate(["profile", "show"]).stdout).toMatch(/sent\s+to\s+api\.example\.com/);
});
