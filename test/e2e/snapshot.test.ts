import fs from "node:fs";
import path from "node:path";
import { describe, expect, it, vi } from "vitest";
import { itWith } from "../support/extras";
import { fake, filesUnder, isAlive, makeWorld, PRINT_ENV } from "../support/world";

/** A world whose default profile has this script, and counts its runs. */
function scripted(script, more = "", variables = {}) {
  const world = makeWorld(variables);
  const setScript = (text) => world.config(`[profiles.default]\ninit_script = '''\necho >>~/runs\n${text}'''\n${more}`);
  setScript(script);
  return { ...world, setScript, runs: () => world.read("runs").length, cache: path.join(world.home, ".cache") };
}

itWith("python3")("gives two projects that share a profile their own real venv, from a subfolder too", () => {
  const world = makeWorld();
  world.config('[profiles.py]\ninit_script = ". .venv/bin/activate"');
  for (const name of ["one", "two"]) {
    const root = path.dirname(path.dirname(world.write(`${name}/src/main.py`, "")));
    expect(world.exec("python3", ["-m", "venv", "--without-pip", `${root}/.venv`]).status).toBe(0);
    world.write(`.config/envgate/projects.d/${name}.toml`, `path = "~/${name}"\nprofile = "py"`);
    for (const cwd of [`${root}/src`, root]) {
      const result = world.envgate(["run", "python", "-c", "import sys; print(sys.prefix)"], { cwd });
      expect(result.stdout).toBe(`${root}/.venv\n`);
    }
  }
});

it("applies a Cargo-style profile from a subfolder, and starts no shell", () => {
  const world = makeWorld();
  world.exec("git", ["init", "-q"]);
  world.write("project/tools/cargo", '#!/bin/sh\necho "$CARGO_TARGET_DIR"', 0o755);
  world.write("project/src/lib.rs", "");
  world.config('[profiles.default]\nprogram = "no-such-shell"\npath_prepend = ["tools"]\nenv.CARGO_TARGET_DIR = "t"');
  expect(world.envgate(["run", "cargo"], { cwd: `${world.project}/src` }).stdout).toBe("t\n");
});

it("captures exports whole, apart from what the script prints", () => {
  const world = scripted(
    `echo NOISE=1; trap 'echo LATE=1' EXIT; exec >/dev/null\nexport X="one\necho two"; unset TZ`,
    'inherit = "allowlist"',
  );
  expect(world.childEnv([], { env: { TZ: "UTC" } })).toEqual({
    ...world.env,
    X: "one\necho two",
    ENVGATE_LAUNCH: expect.any(String),
    ENVGATE_WITHHELD: expect.any(String),
  });
});

itWith("bash")("starts with no credential and reads no start-up file", () => {
  const secret = fake();
  const world = scripted(
    "env >~/seen",
    `program = "bash"\npass = ["GH_TOKEN"]\nenv = { A = "a", B_TOKEN = "${secret}" }`,
    {
      GH_TOKEN: secret,
      OTHER: "x",
    },
  );
  for (const file of [".bashrc", ".profile"]) world.write(file, "export FROM_RC=1");
  world.childEnv();
  expect(world.read("seen")).toContain("A=a");
  expect(world.read("seen")).not.toMatch(/TOKEN|OTHER|FROM_RC|ENVGATE_INIT/);
});

describe("the cache", () => {
  it("is hit from a new terminal, and rebuilt by each kind of change", () => {
    const world = scripted("export X=1", 'watch = ["lock"]');
    const runsAfter = (change, options?) => {
      change();
      world.childEnv([], options);
      return world.runs();
    };
    expect(runsAfter(() => {})).toBe(1);
    expect(runsAfter(() => {}, { env: { TERM: "other", SHLVL: "3", DISPLAY: ":1" } })).toBe(1);
    expect(runsAfter(() => world.write("project/lock", "a"))).toBe(2);
    expect(runsAfter(() => {}, { env: { PATH: `${world.env.PATH}:/more` } })).toBe(3);
    expect(runsAfter(() => world.setScript("export X=2"))).toBe(4);
    expect(runsAfter(() => world.envgate(["profile", "refresh"]))).toBe(5);
    const damage = (file) => fs.writeFileSync(file, fs.readFileSync(file, "utf8").replace('"2"', '"3"'));
    expect(runsAfter(() => filesUnder(world.cache).forEach(damage))).toBe(6);
    expect(world.childEnv().X).toBe("2");
  });

  it.each(["TMPDIR=$made", "PATH=$made:$PATH"])("is rebuilt when the folder in %s has gone", (assignment) => {
    const world = scripted(`made=$(mktemp -d ~/made.XXXXXX); export ${assignment} LATER=/not/made/yet`);
    const folder = () => world.childEnv()[assignment.split("=")[0]].split(":")[0];
    const first = folder();
    expect([folder(), world.runs()]).toEqual([first, 1]);
    fs.rmdirSync(first);
    expect([fs.existsSync(folder()), world.runs()]).toEqual([true, 2]);
  });

  it("never stores a credential, and runs the script each time that one is passed", () => {
    const secret = fake();
    const world = scripted(`export NPM_TOKEN=${secret} COPY=${secret}`);
    expect(world.childEnv()).not.toHaveProperty("NPM_TOKEN");
    expect(world.envgate(["run", "true"]).stderr).toContain("withheld COPY, NPM_TOKEN");
    for (const runs of [2, 3]) {
      expect(world.childEnv(["--pass", "NPM_TOKEN"]).NPM_TOKEN).toBe(secret);
      expect(world.runs()).toBe(runs);
    }
    const [file] = filesUnder(world.cache);
    expect(fs.readFileSync(file, "utf8")).not.toContain(secret);
    expect([file, path.dirname(file)].map((it) => fs.statSync(it).mode & 0o777)).toEqual([0o600, 0o700]);
  });

  it("never stores a copy of a declared secret", () => {
    const world = scripted('export ARG="$(cat ~/pg)"', 'secrets.PGPASSWORD.file = "~/pg"');
    world.write("pg", "made up words");
    world.childEnv();
    const cached = filesUnder(world.cache).map(world.read).join();
    expect(cached).toContain("ARG");
    expect(cached).not.toContain("made up");
  });

  it("survives launches that start together", async () => {
    const world = scripted("export X=1");
    const results = await Promise.all(Array.from({ length: 8 }, () => world.start(["run", "--", ...PRINT_ENV]).done));
    expect(results.map(({ stdout }) => JSON.parse(stdout).X)).toEqual(Array(8).fill("1"));
    const before = world.runs();
    world.childEnv();
    expect([world.runs(), filesUnder(world.cache).length]).toEqual([before, 1]);
  });
});

describe("a bad script launches nothing", () => {
  it.each([
    ["fails", "echo PRIVATE; echo PRIVATE >&2; false; export X=1", "", "exited with 1"],
    ["reads its input", "read line # PRIVATE", "", "exited with 1"],
    ["exits early", "exit 0 # PRIVATE", "", "ended before"],
    ["has no program", "true # PRIVATE", 'program = "no-such-shell"', "no-such-shell was not found"],
  ])("when it %s", (_, script, more, cause) => {
    const world = scripted(script, more);
    const { status, stdout, stderr } = world.envgate(["run", "echo", "ran"]);
    expect({ status, stdout }).toEqual({ status: 125, stdout: "" });
    expect(stderr).toMatch(new RegExp(`profile default in ${world.project}: .*${cause}`));
    expect(stderr).not.toContain("PRIVATE");
  });

  it.each([
    ["outlives its time", "init_timeout = 1", undefined],
    ["is interrupted", "", "SIGINT"],
  ])("and leaves no process when it %s", async (_, more, signal) => {
    const world = scripted("sleep 60 & echo $! >~/pid; wait", more);
    const { child, done } = world.start(["run", "true"]);
    await vi.waitFor(() => expect(world.read("pid")).toMatch(/\n/), 10_000);
    if (signal) child.kill(signal);
    expect(await done).toMatchObject(
      signal ? { signal } : { status: 125, stderr: expect.stringContaining("within 1 s") },
    );
    await vi.waitFor(() => expect(isAlive(Number(world.read("pid")))).toBe(false), 10_000);
  });
});
