import { expect, it } from "vitest";
import { itWith, LINUX, SANDBOX } from "../support/extras";
import { BIN, fake, makeWorld } from "../support/world";

const ENVGATE = [process.execPath, BIN];
const sandboxIt = itWith(LINUX, SANDBOX);
const oneLine = (text) => text.replace(/\s+/g, " ");

function livedIn() {
  const secrets = { token: fake("ghp_", 36), stripe: fake("sk_live_", 24) };
  const world = makeWorld({ GH_TOKEN: secrets.token, APP_MODE: "dev" });
  world.config('[profiles.work]\ndrop = ["APP_MODE"]');
  world.exec("git", ["init", "--quiet"]);
  world.write("project/.env", `\uFEFFPORT=3000\r\nSTRIPE_KEY=${secrets.stripe}\r\n`);
  world.write("project/api/.env.local", `API_SECRET=${fake()}\n`);
  const inside = (flags, ...args) => ["run", ...flags, "--", ...ENVGATE, "explain", ...args];
  return { world, secrets, inside };
}

for (const [test, flags] of [
  [it, []],
  [it, ["-p", "isolated"]],
  [it, ["--grant", "github"]],
  [it, ["--", ...ENVGATE, "run", "-p", "delegated"]],
  [sandboxIt, ["--guard"]],
  [sandboxIt, ["-p", "sandboxed"]],
]) {
  test(`says inside run ${flags.slice(-2).join(" ")} that the launch withheld a name`, () => {
    const { world, inside } = livedIn();
    expect(world.json(inside(flags, "--json", "GH_TOKEN", "NPM_TOKEN", "PATH")).variables).toMatchObject([
      { name: "GH_TOKEN", rule: "outer-launch", withheld: true },
      { name: "NPM_TOKEN", rule: "not-set", withheld: false },
      { name: "PATH", withheld: false },
    ]);
  });
}

it("gives the remedy for the outer launch, with its profile", () => {
  const { world, inside } = livedIn();
  const text = oneLine(world.envgate(inside(["-p", "work"], "GH_TOKEN", "APP_MODE")).stdout);
  expect(text).toMatch(/^GH_TOKEN was withheld by the launch that you are in \(profile work\)/);
  expect(text).toMatch(/envgate allow github.*envgate allow GH_TOKEN.*APP_MODE was withheld.*drop names it/);
  expect(text).not.toContain("allow APP_MODE");
});

it("records withheld names in bounded space, without their text, and as nothing that looks secret", () => {
  const many = Object.fromEntries(Array.from({ length: 600 }, (_, index) => [`PLAIN_${index}`, "1"]));
  const world = makeWorld({ ...many, ZZ_TOKEN: fake() });
  const env = world.childEnv(["-p", "delegated"]);
  expect(env.ENVGATE_WITHHELD.length).toBeLessThan(3200);
  expect(JSON.stringify(env)).not.toContain("ZZ_TOKEN");
  const inside = makeWorld({ ENVGATE_WITHHELD: env.ENVGATE_WITHHELD });
  expect(inside.json(["explain", "--json", "ZZ_TOKEN"]).variables[0].withheld).toBe(true);
  expect(oneLine(inside.envgate(["explain", "PLAIN_99"]).stdout)).toContain("more names than it could record");
  expect(inside.envgate(["run", "--", "true"])).toMatchObject({ status: 0, stderr: "" });
});

it("carries the profile in its advice", () => {
  const { stdout } = livedIn().world.envgate(["explain", "-p", "work", "GH_TOKEN"]);
  expect(stdout).toMatch(/^GH_TOKEN is withheld.*envgate allow GH_TOKEN\n.*run -p work --pass GH_TOKEN -- COMMAND\n/s);
});

for (const [test, flags, states] of [
  [it, ["--no-mask"], ["readable", "readable", "readable"]],
  [it, [], ["masked", "readable", "masked"]],
  [sandboxIt, ["--guard"], ["redacted", "readable", "redacted"]],
  [sandboxIt, ["--guard", "--pass", "STRIPE_KEY"], ["passed", "readable", "redacted"]],
  [sandboxIt, ["-p", "sandboxed"], ["hidden", "hidden", "hidden"]],
  [sandboxIt, ["-p", "sandboxed", "--pass", "STRIPE_KEY"], ["passed", "hidden", "hidden"]],
]) {
  test(`answers for the keys of .env files as a child finds them, with [${flags.join(" ")}]`, () => {
    const { world, secrets } = livedIn();
    const { variables, warnings } = world.json(["explain", "--json", ...flags, "STRIPE_KEY", "PORT", "API_SECRET"]);
    expect(variables.map(({ files }) => files[0].state)).toEqual(states);
    expect(warnings).toEqual([]);
    const { stdout, status } = world.envgate(["run", ...flags, "--", "cat", ".env"]);
    expect(status).toBe(0);
    expect([stdout.includes(secrets.stripe), stdout.includes("3000")]).toEqual(
      variables.slice(0, 2).map(({ withheld }) => !withheld),
    );
  });
}

it("does not repeat a .env file's secret that is given as a name", () => {
  const { world } = livedIn();
  const secret = fake("x");
  world.write("project/.env", `DB_PASSWORD=${secret}\n`);
  expect(world.envgate(["explain", secret]).stdout).toMatch(/^\[secret\] is not set/);
});

it("warns of a --pass that does nothing, and repeats no pasted value", () => {
  const { world, secrets } = livedIn();
  const warningsOf = (name) => world.envgate(["run", "-q", "--set", "OWN=1", "--pass", name, "--", "true"]).stderr;
  expect(warningsOf("GH_TOKNE")).toContain('--pass GH_TOKNE does nothing: it is not set. Did you mean "GH_TOKEN"?');
  expect(warningsOf("STRIPE_KY")).toContain('"STRIPE_KEY"');
  expect(warningsOf("GH_TOKEN,STRIPE_KEY,OWN,NOTHING_*")).toBe("");
  for (const value of [secrets.token, "hunter2", fake().toUpperCase(), `AKIA${"Q".repeat(16)}`]) {
    const warning = warningsOf(value);
    expect(warning).toContain("not shown");
    expect(warning).not.toContain(value);
  }
  const nested = world.envgate(["run", "-q", "--", ...ENVGATE, "run", "--pass", "GH_TOKEN", "--", "true"]);
  expect(nested.stderr).toContain("an outer launch withheld GH_TOKEN");
});

sandboxIt("does not warn of a --pass that keeps a key in a guarded settings file", () => {
  const { world } = livedIn();
  world.write(".npmrc", `_authToken=${fake()}\n`);
  const warningsOf = (name) => world.json(["explain", "--json", "--guard", "--pass", name]).warnings;
  expect(warningsOf("_authToken")).toEqual([]);
  expect(warningsOf("_authToke")).toHaveLength(1);
});

it("says that an agent is signed out only if it is", () => {
  const world = makeWorld();
  world.agent("claude");
  const signIn = JSON.stringify({ claudeAiOauth: { accessToken: fake() } });
  const flags = ["-p", "isolated", "--home", "persistent"];
  const launch = () => world.envgate(["run", ...flags, "--", "claude"]);
  expect(launch().stderr).toContain("claude starts without a key. Sign in when it starts, or export ANTHROPIC_API_KEY");
  world.write(".claude/.credentials.json", signIn);
  const { stdout, stderr } = launch();
  expect(stderr).toContain("stays in your real home, so this launch is signed out");
  world.write(`${JSON.parse(stdout).env.HOME}/.claude/.credentials.json`, signIn);
  expect(launch()).toMatchObject({ status: 0, stderr: "" });
});

it("folds what envgate sets unless --all is given, within 80 columns", () => {
  const world = makeWorld({ [`${"VERY_LONG_".repeat(6)}TOKEN`]: fake() });
  const [folded, all] = [[], ["--all"]].map((more) => world.envgate(["explain", "-p", "isolated", ...more]).stdout);
  expect(folded).toMatch(/^The command gets no credential; 1 variable withheld.*\d+ redirected/s);
  for (const name of ["XDG_CONFIG_HOME", "ENVGATE_LAUNCH"]) {
    expect(all).toContain(name);
    expect(folded).not.toContain(name);
  }
  expect((folded + all).split("\n").filter((line) => line.length > 80)).toEqual([]);
});
