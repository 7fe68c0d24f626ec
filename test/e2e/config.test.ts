import { describe, expect, it } from "vitest";
import { fake, makeWorld } from "../support/world";

const WORK = `default_profile = "work"
[profiles.base]
inherit = "allowlist"
pass = ["A"]
env = { X = "base", Y = "base" }
[profiles.work]
extends = "base"
pass = ["B"]
env = { Y = "wörk" }
`;
const utf16 = Buffer.from(`\uFEFF${WORK}`, "utf16le");

it.each([
  ["UTF-8", WORK],
  ["a BOM and CRLF", `\uFEFF${WORK.replaceAll("\n", "\r\n")}`],
  ["UTF-16", utf16],
  ["big-endian UTF-16", Buffer.from(utf16).swap16()],
])("adds lists and merges tables, saved as %s", (_, content) => {
  const world = makeWorld({ A: "a", B: "b", C: "c" });
  world.config(content);
  const { C, ...kept } = world.env;
  expect(world.childEnv()).toEqual({
    ...kept,
    X: "base",
    Y: "wörk",
    ENVGATE_LAUNCH: expect.any(String),
    ENVGATE_WITHHELD: expect.any(String),
  });
});

it("adds a built-in's table to that built-in and what extends it, not to the others", () => {
  const world = makeWorld({ GH_TOKEN: fake() });
  world.config('[profiles.default]\npass = ["GH_TOKEN"]\n[profiles.mine]');
  const passes = (profile) => "GH_TOKEN" in world.childEnv(["-p", profile]);
  expect(["default", "mine", "delegated"].map(passes)).toEqual([true, true, false]);
});

it.each([
  [["-p", "shell"], { ENVGATE_PROFILE: "permissive" }, "shell"],
  [[], { ENVGATE_PROFILE: "permissive", CLAUDECODE: "1" }, "permissive"],
  [[], { CLAUDECODE: "1" }, "delegated"],
  [[], { ENVGATE_AGENT: "codex" }, "delegated"],
  [[], {}, "work"],
])("chooses with %j and %j the profile %s", (flags, env, name) => {
  const world = makeWorld(env);
  world.config(WORK);
  expect(world.json(["explain", "--json", ...flags]).profile.name).toBe(name);
});

it("uses a named file alone, and does not hand its name on", () => {
  const world = makeWorld();
  world.config("not toml");
  const env = world.childEnv([], { env: { ENVGATE_CONFIG: world.write("other.toml", WORK) } });
  expect(env.X).toBe("base");
  expect(env).not.toHaveProperty("ENVGATE_CONFIG");
});

describe("a bad file launches nothing", () => {
  const secret = fake();
  it.each([
    ["bad TOML", `[profiles.a.env]\nA = "${secret}"\nB = ${secret}x`, /line 3, column/],
    ["an unknown key", `[profiles.a]\ndorp = ["${secret}"]`, /profiles.a.dorp is not a known key. Did you mean "drop"/],
    ["a misplaced key", 'drop = ["A"]', /belongs under \[profiles.NAME\]/],
    ["a wrong type", `[profiles.a]\npass = "${secret}"`, /profiles.a.pass must be a list/],
    ["a wrong choice", '[profiles.a]\ninherit = "alowlist"', /Did you mean "allowlist"/],
    ["a list for a table", `[profiles.a]\nenv = ["${secret}"]`, /profiles.a.env must be a table/],
    ["a reserved name", '[profiles.constructor]\ndrop = ["A"]', /reserved name/],
    ["a NUL", '[profiles.a.env]\nA = "\\u0000"', /NUL/],
    ["an unknown profile", 'default_profile = "wrok"\n[profiles.work]', /default_profile: .*Did you mean "work"/],
    ["an unknown parent", '[profiles.a]\nextends = "shel"', /profiles.a.extends: .*Did you mean "shell"/],
    ["a cycle", '[profiles.a]\nextends = "b"\n[profiles.b]\nextends = "a"', /a → b → a/],
    ["Latin-1", Buffer.from('[profiles.a.env]\nA = "é"', "latin1"), /line 2 is not UTF-8/],
    ["more than 1 MiB", "#".repeat(2 ** 20 + 1), /limit of 1 MiB/],
  ])("%s", (_, content, message) => {
    const world = makeWorld();
    const file = world.config(content);
    const { status, stdout, stderr } = world.envgate(["run", "--", "echo", "ran"]);
    expect({ status, stdout }).toEqual({ status: 125, stdout: "" });
    expect(stderr).toMatch(message);
    expect(stderr).toContain(file);
    expect(stderr).not.toContain(secret);
    expect(world.envgate(["explain"]).status).toBe(2);
  });
});
