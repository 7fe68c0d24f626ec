import fs from "node:fs";
import { expect, it, vi } from "vitest";
import { describeWith, LINUX } from "../support/extras";
import { inTerminal } from "../support/terminal";
import { fake, filesUnder, isAlive, makeWorld } from "../support/world";

it("resolves a command, a file and a variable, and stores none", () => {
  const [a, b, c] = [fake(), fake(), fake()];
  const world = makeWorld({ VAULT_TOKEN: a, READONLY: c });
  world.script("vault", 'echo "$VAULT_TOKEN"');
  const file = world.write("pg", `${b}\r\n`);
  world.config('[profiles.default.secrets]\nA.command = ["vault"]\nB.file = "~/pg"\nC.env = "READONLY"');
  const { VAULT_TOKEN, READONLY, ...kept } = world.env;
  expect(world.childEnv()).toEqual({
    ...kept,
    A: a,
    B: b,
    C: c,
    ENVGATE_LAUNCH: expect.any(String),
    ENVGATE_WITHHELD: expect.any(String),
  });
  const stored = filesUnder(world.home)
    .filter((it) => it !== file)
    .map((it) => fs.readFileSync(it, "utf8"));
  expect(stored.join()).not.toMatch(new RegExp(`${a}|${b}|${c}`));
});

it("resolves none for explain, nor inside an agent", () => {
  const world = makeWorld();
  world.config('[profiles.default.secrets]\nA.command = ["touch", "ran"]');
  expect(world.json(["explain", "--json", "A"]).variables).toMatchObject([{ action: "set", class: "credential" }]);
  expect(world.childEnv(["-p", "default"], { env: { ENVGATE_AGENT: "claude" } })).not.toHaveProperty("A");
  expect(fs.readdirSync(world.project)).toEqual([]);
});

it("gives no browser inside an agent", () => {
  const world = makeWorld({ ENVGATE_AGENT: "claude" });
  expect(world.json(["explain", "--json", "--browser", "claude"])).toMatchObject({
    tools: [],
    warnings: [expect.stringContaining("no browser")],
  });
});

it("lets a source prompt at the terminal", async () => {
  const world = makeWorld();
  world.script("ask", 'printf "PIN? " >&2; read pin; echo "got-$pin"');
  world.config('[profiles.default.secrets]\nA.command = ["ask"]');
  const terminal = inTerminal(world, ["run", "printenv", "A"]);
  await terminal.shows("PIN?");
  terminal.type("42\r");
  await terminal.shows("got-42");
});

describeWith(LINUX)("what a source starts at a terminal", () => {
  function start(ending, script = '"$@"; echo ended; read line') {
    const world = makeWorld();
    world.script("ask", `(sleep 20 & echo $! >~/stray); ${ending}`);
    world.config('[profiles.default.secrets]\nA.command = ["ask"]');
    return { world, terminal: inTerminal(world, ["run", "true"], script) };
  }
  const expectEnded = (world) => vi.waitFor(() => expect(isAlive(Number(world.read("stray")))).toBe(false), 10_000);

  it.each(["exit 1", "exit 0", "yes", "kill $PPID; read x", "sleep 1; kill -9 $PPID; read x"])(
    "is ended after `%s`",
    async (ending) => {
      const { world, terminal } = start(ending);
      await terminal.shows("ended");
      await expectEnded(world);
    },
  );

  it("is ended by Ctrl-C at its prompt", async () => {
    const { world, terminal } = start("echo PIN: >&2; read x", 'trap : INT; "$@"; read line');
    await terminal.shows("PIN:");
    terminal.type("\x03");
    await expectEnded(world);
  });

  it("stays if the source succeeds", async () => {
    const { world, terminal } = start("echo value");
    await terminal.shows("ended");
    expect(isAlive(Number(world.read("stray")))).toBe(true);
  });

  it("is told apart from what the rest of the pipeline starts meanwhile", async () => {
    const after = (file) => `until [ -s ~/${file} ]; do sleep 0.1; done`;
    const script = `"$@" | { ${after("stray")}; (sleep 20 >/dev/null & echo $! >~/other); cat; }; echo ended; read line`;
    const { world, terminal } = start(`${after("other")}; exit 1`, script);
    await terminal.shows("ended");
    await expectEnded(world);
    expect(isAlive(Number(world.read("other")))).toBe(true);
  });
});

it("leaves piped input for the command", () => {
  const world = makeWorld();
  world.config('[profiles.default.secrets]\nA.command = ["sh", "-c", "cat; echo x"]');
  expect(world.envgate(["run", "cat"], { input: "mine" }).stdout).toBe("mine");
});

it.each([
  ['{ command = ["sh", "-c", "echo PRIVATE; echo PRIVATE >&2; exit 3"] }', "exited with 3"],
  ['{ command = ["true"] }', "is empty"],
  ['{ command = ["yes"] }', "printed more than"],
  ['{ command = ["no-such-vault"] }', "was not found"],
  ['{ file = "nothing" }', "does not exist"],
  ['{ env = "UNSET" }', "is not set"],
  ['"PRIVATE"', "never the secret itself"],
  ['{ env = "A", file = "b" }', "exactly one"],
])("launches nothing with the source %s", (source, cause) => {
  const world = makeWorld();
  world.config(`[profiles.default.secrets]\nA = ${source}`);
  const result = world.envgate(["run", "echo", "ran"]);
  expect(result).toMatchObject({ status: 125, stdout: "", stderr: expect.stringContaining(cause) });
  expect(result.stderr).not.toContain("PRIVATE");
});
