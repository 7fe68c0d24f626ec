import fc from "fast-check";
import { expect, it } from "vitest";
import { filterEnv } from "../../src/index";
import { fake, makeWorld } from "../support/world";

it("tells a variable's whole story", () => {
  const world = makeWorld({ GH_TOKEN: fake() });
  world.config('[profiles.default]\npass = ["GH_TOKEN"]\ndrop = ["GH_*"]');
  const text = world.envgate(["explain", "GH_TOKEN"]).stdout.replace(/\s+/g, " ");
  for (const part of [
    "GH_TOKEN is passed",
    "pass-exact",
    "~/.config/envgate/config.toml: profiles.default.pass",
    "overrules drop-glob",
    "--drop GH_TOKEN",
  ]) {
    expect(text).toContain(part);
  }
});

it("answers for a name that is not set", () => {
  const world = makeWorld();
  expect(world.envgate(["explain", "NPM_TOKEN"]).stdout).toMatch(/NPM_TOKEN is not set.*withheld/);
  expect(world.json(["explain", "--json", "NPM_TOKEN"]).variables).toMatchObject([
    { name: "NPM_TOKEN", rule: "not-set" },
  ]);
});

it("takes an agent's command as the command, and fits 80 columns", () => {
  const world = makeWorld({ ANTHROPIC_API_KEY: fake(), AWS_SECRET_ACCESS_KEY: fake(), "ODD\u001b[2J_TOKEN": fake() });
  const { stdout } = world.envgate(["explain", "claude"]);
  expect(stdout).toMatch(
    /^claude gets 1 credential; 2 variables withheld\.\nMask: .*claude · profile default.*Withheld\n {2}AWS_SECRET.*passed\n {2}ANTHROPIC_API_KEY/s,
  );
  expect(stdout).not.toContain("\u001b");
  expect(stdout.split("\n").filter((line) => line.length > 80)).toEqual([]);
});

const SECRET = fake();
const NAMES = [
  "A",
  "a",
  "APP_DB",
  "GH_TOKEN",
  "ANTHROPIC_API_KEY",
  "X_ADMIN_KEY",
  "PAGER",
  "SSH_AUTH_SOCK",
  "HTTP_PROXY",
];
const name = fc.constantFrom(...NAMES, "WEBCODEX_TOKEN", "GIT_CONFIG_COUNT", "GIT_CONFIG_KEY_0", "GIT_CONFIG_VALUE_0");
const value = fc.oneof(fc.constantFrom("", "1", SECRET, `x://u:${SECRET}@h`, "a\nb"), fc.string());
const patterns = fc.array(fc.constantFrom(...NAMES, "A*", "*_TOKEN"), { maxLength: 2 });
const scenario = fc.record({
  env: fc.dictionary(name, value, { minKeys: 3 }),
  profile: fc.constantFrom("shell", "permissive", "default", "delegated"),
  pass: patterns,
  drop: patterns,
});

it("matches what a real child receives, and never shows a planted secret", () => {
  const world = makeWorld({ PLANTED_TOKEN: SECRET });
  world.agent("claude");
  const property = fc.property(scenario, ({ env, profile, pass, drop }) => {
    world.config(`[profiles.${profile}]\npass = ${JSON.stringify(pass)}\ndrop = ${JSON.stringify(drop)}`);
    const call = (...args) => world.envgate([...args, "-p", profile, "--", "claude"], { env });
    const [json, text, run] = [call("explain", "--json"), call("explain", "--all"), call("run")];
    const received = JSON.parse(run.stdout).env;
    const reaching = JSON.parse(json.stdout).variables.filter((it) => it.action === "keep" || it.action === "set");
    expect(Object.keys(received).sort()).toEqual(reaching.map((it) => it.name).sort());
    for (const it of reaching)
      if (it.action === "keep") expect(received[it.name]).toBe({ ...world.env, ...env }[it.name]);
    expect(json.stdout + json.stderr + text.stdout + text.stderr + run.stderr).not.toContain(SECRET);
  });
  fc.assert(property, { seed: 1, numRuns: 20 });
});

it("keeps a secret out of errors, wherever it is typed by mistake", () => {
  const world = makeWorld({ PLANTED_TOKEN: SECRET });
  const word = fc.constantFrom("-p", "--agent", "--agent-key", "--config", "--pass", "--set", "--", "--json");
  const slip = fc.constantFrom(SECRET, `A=${SECRET}`, `--x=${SECRET}`, `--${SECRET}`);
  const property = fc.property(fc.constantFrom("run", "explain", SECRET), fc.option(word), slip, (...args) => {
    const { stdout, stderr } = world.envgate(args.filter(Boolean));
    // Each of these is answered, with an error or an explanation.
    expect(stdout + stderr).toMatch(/^envgate: |profile default|"version": 1/);
    expect(stdout + stderr).not.toContain(SECRET);
  });
  fc.assert(property, { seed: 2, numRuns: 40 });
});

it("gives each name exactly one decision, whatever the order", () => {
  const property = fc.property(scenario, fc.constantFrom("linux", "win32"), ({ env, ...options }, platform) => {
    const decide = (entries) => filterEnv(Object.fromEntries(entries), { ...options, platform });
    const forwards = decide(Object.entries(env));
    expect(decide(Object.entries(env).reverse())).toEqual(forwards);
    const key = (text) => (platform === "win32" ? text.toUpperCase() : text);
    expect(forwards.decisions.map((it) => key(it.name)).sort()).toEqual([...new Set(Object.keys(env).map(key))].sort());
  });
  fc.assert(property, { seed: 3, numRuns: 500 });
});
