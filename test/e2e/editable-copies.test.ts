// A real child edits redacted copies.
import fs from "node:fs";
import { expect } from "vitest";
import { itWith, SANDBOX } from "../support/extras";
import { fake, filesUnder, makeWorld } from "../support/world";

const it = itWith(SANDBOX);
const [SECRET, OTHER] = [fake("Zq"), fake("Yw")];
const ENV = `PORT=1\nAPI_TOKEN=${SECRET}\n`;
const UNTIL = 'until_() { for i in $(seq 200); do eval "$1" && return; sleep 0.05; done; exit 9; }';

function project() {
  const world = makeWorld();
  const file = world.write("project/.env", ENV, 0o640);
  const guarded = (script, flags = ["--guard"]) => world.envgate(["run", "-q", ...flags, "--", "sh", "-ec", script]);
  /** The user's script runs outside while the agent's runs inside. */
  function together(user, agent) {
    world.write("project/agent.sh", `${UNTIL}\n${agent}`);
    world.write("user.sh", `${UNTIL}\n${user}`);
    world.exec("sh", ["-c", "sh -e ../user.sh >/dev/null 2>&1 &"]);
    return guarded(". ./agent.sh");
  }
  return { world, file, guarded, together, real: () => fs.readFileSync(file, "utf8") };
}

it("writes an edit to the real file in place, and says nothing", () => {
  const { world, file, guarded, real } = project();
  const { ino, mode } = fs.statSync(file);
  const { stdout, stderr } = guarded("echo DEBUG=1 >>.env; sleep 0.2; cat .env");
  expect([real(), stderr]).toEqual([`${ENV}DEBUG=1\n`, ""]);
  expect(stdout).not.toContain(SECRET);
  expect(fs.statSync(file)).toMatchObject({ ino, mode });
  expect(filesUnder(world.root).filter((it) => fs.readFileSync(it, "utf8").includes(SECRET))).toEqual([file]);
  expect(world.envgate(["explain", "--guard"]).stdout).toMatch(/redacted, writable +~\/project\/\.env/);
});

it("carries changes both ways while the command runs", () => {
  const { together, real } = project();
  const { status, stdout } = together(
    `until_ 'grep -q DEBUG .env'; echo B_TOKEN=${OTHER} >>.env`,
    "echo DEBUG=1 >>.env; until_ 'grep -q B_TOKEN .env'; echo LAST=1 >>.env; cat .env",
  );
  expect([status, real()]).toEqual([0, `${ENV}DEBUG=1\nB_TOKEN=${OTHER}\nLAST=1\n`]);
  expect(stdout).toContain("B_TOKEN=withheld-by-envgate\n");
});

it("keeps an overwritten secret, and saves the agent's version", () => {
  const { guarded, real } = project();
  const { stderr } = guarded("printf 'PORT=2\\nAPI_TOKEN=test\\n' >.env");
  expect(real()).toBe(ENV.replace("PORT=1", "PORT=2"));
  const [, saved] = /^envgate: warning: ~\/project\/\.env: kept API_TOKEN .* cat (\S+)\n$/.exec(stderr);
  expect(fs.readFileSync(saved, "utf8")).toBe("PORT=2\nAPI_TOKEN=test\n");
});

it("names a file that placeholders were copied into", () => {
  const { stderr } = project().guarded("mkdir tree; cp .env tree/.env; echo 1 >other");
  expect(stderr).toMatch(/^envgate: warning: placeholders.* into ~\/project\/tree\/\.env\. [^\n]*\n$/);
});

it("writes nothing through a link that took a folder's place", () => {
  const { world, guarded } = project();
  world.write("project/api/.env", ENV);
  const other = world.write("other/.env", ENV);
  const { stderr } = guarded("mv api moved; ln -s ../other api; echo A=1 >>moved/.env");
  expect(fs.readFileSync(other, "utf8")).toBe(ENV);
  expect(stderr).toContain("api/.env: the last edit was not applied (it was moved)");
});

it("edits a settings file in the sandbox, and never a file that runs outside", () => {
  const { world, guarded } = project();
  const npmrc = world.write("project/.npmrc", `_authToken=${SECRET}\n`);
  const envrc = world.write("project/.envrc", `export A_TOKEN=${SECRET}\n`);
  guarded("echo fund=false >>.npmrc", ["-p", "sandboxed"]);
  expect(fs.readFileSync(npmrc, "utf8")).toBe(`_authToken=${SECRET}\nfund=false\n`);
  expect(guarded("echo true >>.envrc").stderr).toContain("Read-only");
  expect(fs.readFileSync(envrc, "utf8")).toBe(`export A_TOKEN=${SECRET}\n`);
});
