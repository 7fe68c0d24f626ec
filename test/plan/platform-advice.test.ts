import { describe, expect, it } from "vitest";
import { AGENTS } from "../../src/agents";
import { withLevelAdvice } from "../../src/doctor/bypass/shared";
import { runLine } from "../../src/doctor/run-line";
import { requirePlatform } from "../../src/protections/sandbox/bubblewrap";
import { warned } from "../../src/report/check";
import { runAs } from "../support/platform";
import { fake, makeWorld } from "../support/world";
import { planFor } from "./support";

const LINUX_ONLY = /--guard|sandboxed|sandbox\.[a-z]|--allow-host|\/proc\b/;

/** Every rating, warning, remedy and brief, for each agent, profile and level, signed in and not. */
function adviceOn(platform) {
  const home = platform === "win32" ? "C:\\Users\\dev" : "/home/dev";
  const signedIn = (path) => (path.endsWith(".credentials.json") ? '{"claudeAiOauth":{}}' : undefined);
  const variants = [{}, { read: signedIn }, { settings: { mask: true, brief: true } }];
  const common = { platform, home, env: { GH_TOKEN: fake("ghp_") } };
  const plans = AGENTS.flatMap(({ commands }) =>
    ["default", "delegated", "isolated"].flatMap((profile) =>
      variants.map((variant) => planFor({ ...common, profile, command: commands.slice(0, 1), ...variant })),
    ),
  );
  const texts = plans.flatMap((plan) => [
    ...plan.ratings.map(({ reason }) => reason),
    ...plan.warnings,
    ...plan.refusals.map(({ remedy }) => remedy),
    ...[...plan.contributions.values()].map((it) => JSON.stringify([it.briefLines, it.json])),
  ]);
  return [...new Set(texts)];
}

it("names the guard on Linux", () => {
  expect(adviceOn("linux").filter((text) => text.includes("--guard")).length).toBeGreaterThan(1);
});

describe.each([
  ["darwin", /--mask\.?$/],
  ["win32", /--mask, or run envgate in WSL\.?$/],
])("on %s", (platform, wayOut) => {
  it("no plan names what is refused there", () => {
    expect(adviceOn(platform).filter((text) => LINUX_ONLY.test(text))).toEqual([]);
    expect(planFor({ platform }).rating("sandbox").reason).toMatch(wayOut);
  });

  it.each([true, false])("the guard or the sandbox is refused with a way out (%#)", (isGuard) => {
    const refusal = expect.objectContaining({ remedy: expect.stringMatching(wayOut) });
    expect(() => requirePlatform({ platform }, isGuard)).toThrow(refusal);
  });

  it("an allowlist is refused without advice to add the guard", () => {
    const [{ remedy }] = planFor({ platform, settings: { network: { allow: ["example.com"] } } }).refusals;
    expect(remedy).toMatch(wayOut);
    expect(remedy).not.toContain("--guard");
  });

  it("the doctor offers the mask for a readable file", () => {
    const doctor = { host: { platform }, launch: { facts: { profile: { traits: {} } } } };
    expect(withLevelAdvice(doctor, warned("readable", "Move it.")).runWith).toEqual({ mask: true });
  });

  it.each([[[]], [["run"]]])("the examples of %j --help name nothing that needs Linux", (command) => {
    const [, examples] = runAs(makeWorld(), platform, [...command, "--help"]).stdout.split("Examples:");
    expect(examples).toContain("claude");
    expect(examples).not.toMatch(LINUX_ONLY);
  });
});

describe("on Windows", () => {
  it("no plan says to export a variable", () => {
    const saysExport = (text) => /\bexport\b/i.test(text);
    expect(adviceOn("linux").some(saysExport)).toBe(true);
    expect(adviceOn("win32").filter(saysExport)).toEqual([]);
  });

  it.each([
    ["C:\\ci\\envgate.toml", "C:\\ci\\envgate.toml"],
    ["C:\\Zoë O'Neil\\a.toml", `"C:\\Zoë O'Neil\\a.toml"`],
    ["C:\\it's $5\\a.toml", "'C:\\it''s $5\\a.toml'"],
  ])("the doctor's command spells %s for its shells", (config, spelled) => {
    const doctor = { host: { platform: "win32" }, options: { config } };
    expect(runLine(doctor, { mask: true })).toBe(`envgate run --config ${spelled} --mask -- COMMAND`);
  });

  it.each([
    ["C:\tools", [expect.stringContaining("Write a Windows path in '…'")]],
    ["%USERPROFILE%\\bin", [expect.stringContaining("does not expand %NAME%")]],
    ["C:\\tools", []],
  ])("path_prepend = %j warns only if it cannot name the folder", (folder, expected) => {
    expect(planFor({ platform: "win32", settings: { path_prepend: [folder] } }).warnings).toEqual(expected);
  });
});

describe("on macOS, with credentials in files", () => {
  function exposedWorld() {
    const world = makeWorld({ GH_TOKEN: fake("ghp_", 36) });
    world.agent("claude");
    world.write(".aws/credentials", `[default]\naws_secret_access_key = ${fake()}\n`);
    world.write(".zshrc", `export NPM_TOKEN=${fake("npm_", 36)}\n`);
    world.write("project/.env", `STRIPE_SECRET_KEY=${fake()}\n`);
    return world;
  }

  it.each([
    "doctor --no-mask -- claude",
    "doctor -p isolated -- claude",
    "explain --no-mask -- claude",
    "explain --no-mask STRIPE_SECRET_KEY",
  ])("%s names the mask alone", (command) => {
    const { stdout } = runAs(exposedWorld(), "darwin", command.split(" "));
    expect(stdout).toContain("--mask");
    expect(stdout).not.toMatch(LINUX_ONLY);
  });

  it.each(["--guard", "--profile=sandboxed"])("run %s starts nothing", (flag) => {
    const result = runAs(exposedWorld(), "darwin", ["run", flag, "--", "claude"]);
    expect(result).toMatchObject({ status: 125, stdout: "", stderr: expect.stringContaining("--mask") });
  });
});

it.each([
  [[], "why: envgate explain NAME"],
  [["-p", "delegated"], "why: envgate explain -p delegated NAME"],
])("the notice of run %j names a command that explains the same profile", (flags, hint) => {
  expect(makeWorld({ GH_TOKEN: fake("ghp_") }).envgate(["run", ...flags, "--", "true"]).stderr).toContain(hint);
});
