import { expect, it } from "vitest";
import { fake, makeWorld } from "../support/world";

const SECRET = fake();
const base64 = (text) => Buffer.from(text).toString("base64");

function doctor(world, flags, options = {}) {
  const { stdout, stderr, status } = world.envgate(["doctor", "--skip", "bypass,roundtrip", ...flags], options);
  expect(stdout + stderr).not.toContain(SECRET);
  return { stdout, status };
}

function check(world, id, flags) {
  const { stdout, status } = doctor(world, ["--json", ...flags]);
  return { ...JSON.parse(stdout).checks.find((it) => it.id === id), exitCode: status };
}

it("says in the text report where a leak is, and which file was not searched", () => {
  const world = makeWorld({ MY_TOKEN: SECRET });
  world.write("project/out/a.log", `one\n${SECRET}\n`);
  world.write("project/out/archive", Buffer.from("1f8b0800", "hex"));
  const { stdout } = doctor(world, ["--leaks", "out"]);
  expect(stdout).toContain("out/a.log:2: the value of MY_TOKEN is here");
  expect(stdout).toContain("out/archive: not searched: it is damaged");
});

it("names a file once when the message already does", () => {
  const world = makeWorld();
  world.config("x =");
  expect(doctor(world, []).stdout.match(/config\.toml/g)).toHaveLength(1);
});

it.each(["text", "json", "sarif", "junit", "github"])(
  "masks a secret in a folder's or variable's name: %s",
  (format) => {
    const world = makeWorld({ MY_TOKEN: SECRET, [`X${SECRET}_TOKEN`]: fake() });
    world.write(`${SECRET}/envgate.toml`, "");
    const { stdout } = doctor(world, ["--ambient", "--format", format], { cwd: `${world.home}/${SECRET}` });
    expect(stdout).toContain("MY_TOKEN");
  },
);

it.each(["leak.environment", "leak.ambient"])("fails %s when --skip hides why nothing can be judged", (id) => {
  const world = makeWorld({ MY_TOKEN: SECRET });
  world.write("project/envgate.toml", "x =");
  expect(check(world, id, ["--ambient", "--skip", "config"])).toMatchObject({ status: "fail", exitCode: 1 });
  expect(check(world, id, ["--ambient"])).toMatchObject({ status: "skip", exitCode: 1 });
});

it("does not call a credential granted because the profile inherits it", () => {
  const world = makeWorld({ MY_TOKEN: SECRET, NPM_TOKEN: fake() });
  const { summary } = check(world, "leak.ambient", ["--ambient", "-p", "permissive", "--pass", "NPM_TOKEN"]);
  expect(summary).toMatch(/; granted: NPM_TOKEN; inherited: MY_TOKEN$/);
});

it("finds a secret in the name of a path that was given, as by --leaks out/*", () => {
  const world = makeWorld({ MY_TOKEN: SECRET });
  const file = world.write(`project/out/${SECRET}.log`, "clean");
  expect(check(world, "leak.artefacts", ["--leaks", file])).toMatchObject({ status: "fail", exitCode: 1 });
});

it.each([
  ["MY_TOKEN", base64(SECRET)],
  ["MY_TOKEN", base64(JSON.stringify({ user: "deploy", password: SECRET })).replace(/.{40}/g, "$&\n")],
  ["DOCKER_AUTH_CONFIG", JSON.stringify({ auths: { "example.com": { auth: base64(`deploy:${SECRET}`) } } })],
])("finds what a base64 credential decodes to (%#)", (name, value) => {
  const world = makeWorld({ [name]: value });
  world.write("project/leaky.log", `using ${SECRET}`);
  world.write("project/clean.log", '{"user":"deploy"} example.com');
  expect(check(world, "leak.artefacts", ["--leaks", "leaky.log"]).status).toBe("fail");
  expect(check(world, "leak.artefacts", ["--leaks", "clean.log"]).status).toBe("pass");
});

function remoteCheck(world, body) {
  world.script("far", body);
  const { stdout } = world.envgate(["doctor", "--json", "--remote", "far"]);
  expect(stdout).not.toContain(SECRET);
  return JSON.parse(stdout).checks.find((it) => it.id === "roundtrip.remote");
}

it("names a remote connection string that holds a password", () => {
  const variables = `CONN='Server=x;Password=${SECRET}' EMPTY='Server=x;Password=;'`;
  const { findings } = remoteCheck(makeWorld(), `exec env ${variables} "$@"`);
  expect(findings.map((it) => it.variable)).toEqual(["CONN"]);
});

it("does not blame the connection for a flood", () => {
  const { summary } = remoteCheck(makeWorld(), "echo 'Connection reset by peer' >&2; exec yes");
  expect(summary).toMatch(/printed more than \d+ KiB$/);
});

it.each([
  ['secrets.NPM_TOKEN = { env = "RO" }', /fail/],
  [`env.NPM_TOKEN = "${SECRET}"`, /fail/],
  ['secrets.NPM_TOKEN = { file = "~/token" }', /fail/],
  ['secrets.NPM_TOKEN = { command = ["cat", "../token"] }', /warn|fail/],
  ['init_script = "export NPM_TOKEN=$(cat ~/token)"\npass = ["NPM_TOKEN"]', /fail|warn/],
])("never passes a log that holds the profile's credential (%#)", (setting, status) => {
  const world = makeWorld({ MY_TOKEN: fake(), RO: SECRET });
  world.config(`[profiles.default]\n${setting}`);
  world.write("token", SECRET);
  world.write("project/a.log", SECRET);
  for (const _ of ["cold", "cached"])
    expect(check(world, "leak.artefacts", ["--leaks", "a.log"]).status).toMatch(status);
});
