// `envgate leaks` on paths, standard input and the staged files.
import { generateKeyPairSync, randomBytes } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { BIN, fake, makeWorld, ROOT } from "../support/world";

const newKey = () =>
  generateKeyPairSync("ec", { namedCurve: "P-384" }).privateKey.export({ type: "pkcs8", format: "pem" });

function repository(files = {}, variables = {}) {
  const world = makeWorld(variables);
  const git = (...args) => world.exec("git", ["-c", "user.name=t", "-c", "user.email=t@example.com", ...args]);
  const put = (more) => Object.entries(more).map(([name, text]) => world.write(`project/${name}`, text));
  git("init", "-b", "main");
  put({ ".gitignore": ".env\nlogs\n", ...files });
  git("add", ".");
  git("commit", "-m", "one");
  function leaks(args, options = {}) {
    const { stdout, stderr, status } = world.envgate(["leaks", "--json", ...args], options);
    const [{ findings, ...check }] = JSON.parse(stdout).checks;
    const said = findings.map(({ file = "", message }) => `${path.basename(file)}: ${message}`);
    return { ...check, said, exitCode: status, output: stdout + stderr };
  }
  return { ...world, git, put, leaks };
}

describe("with paths", () => {
  it("finds the secrets of .env, of a home file and of no known place, as the doctor does", () => {
    const [inProject, inHome, token, key] = [fake("p"), fake("h", 40), fake("ghp_", 36), newKey()];
    const world = repository();
    world.put({ ".env": `DB_PASSWORD=${inProject}\n` });
    world.write(".aws/credentials", `[default]\naws_secret_access_key = ${inHome}\n`);
    const numbered = key.replace(/^(?=.)/gm, "     1\t");
    const log = world.write(
      "a.jsonl",
      [inProject, inHome, token, numbered].map((it) => JSON.stringify({ it })).join("\n"),
    );
    const result = world.leaks([log]);
    expect(result).toMatchObject({ status: "fail", exitCode: 1 });
    expect(result.said).toEqual([
      "a.jsonl: the value of DB_PASSWORD (from .env) is here",
      "a.jsonl: the value of aws_secret_access_key (from ~/.aws/credentials) is here",
      "a.jsonl: a github token is here",
      "a.jsonl: a private key is here",
    ]);
    for (const value of [inProject, inHome, token]) expect(result.output).not.toContain(value);
    const { checks } = JSON.parse(world.envgate(["doctor", "--json", "--leaks", log]).stdout);
    expect(checks).toContainEqual(JSON.parse(result.output).checks[0]);
  });

  it("passes a project whose secrets are only where they belong", () => {
    const [exported, example, key] = [fake("ghp_", 36), fake("e"), newKey()];
    const world = repository(
      {
        ".env.example": `APP_SECRET=${example}\nQUEUE_PASSWORD=queue-pass1\n`,
        "compose.yml": "POSTGRES_PASSWORD: devpass123\n",
        "tests/fixtures/server.key": key,
        "tests/api.test.js": `const token = "${fake("npm_", 36)}";\n`,
        "src/shop.py": 'import sunshine_shop\npassword = "sunshine_shop"\n',
      },
      { GH_TOKEN: exported, ADMIN_PASSWORD: "sunshine_shop" },
    );
    world.put({
      ".env": `GH_TOKEN=${exported}\nAPP_SECRET=${example}\nDB_PASSWORD=devpass123\nCACHE_PASSWORD=marigold\n`,
      "api/.env.local": `STRIPE_KEY=${fake("sk_live_")}\n`,
      "logs/test.log": `${key}\nthe marigold test passed\n`,
      "node_modules/a/index.js": `sign("${fake("ghp_", 36)}")`,
    });
    expect(world.leaks(["."])).toMatchObject({ status: "pass", said: [], exitCode: 0 });
    world.put({ "logs/b.log": "connecting with password=marigold\n", "dist/.env": `GH_TOKEN=${exported}\n` });
    expect(world.leaks(["."]).said).toEqual([
      ".env: the value of GH_TOKEN is here",
      "b.log: the value of CACHE_PASSWORD (from .env) is here",
    ]);
  });

  it.each([
    ["an exported token", (token) => ({ GH_TOKEN: token })],
    ["an unknown token", () => ({})],
  ])("takes no file for the home of %s because it holds nothing else", (_, variablesFor) => {
    const token = fake("ghp_", 36);
    const world = repository({}, variablesFor(token));
    world.put({ "result.txt": token, result: token });
    expect(world.leaks(["."]).said).toHaveLength(2);
  });

  it("only warns of a shape in CI, and can accept a kind of token", () => {
    const world = repository();
    const log = world.write("a.log", Buffer.from(`\uFEFFone\ntoken ${fake("ghp_", 36)}\n`, "utf16le"));
    expect(world.leaks([log])).toMatchObject({ status: "fail", exitCode: 1 });
    expect(world.leaks([log], { env: { CI: "true" } })).toMatchObject({ status: "warn", exitCode: 0 });
    expect(world.leaks([log, "--fail-on", "warn"], { env: { CI: "true" } }).exitCode).toBe(1);
    expect(world.leaks([log, "--ignore", "github-token"])).toMatchObject({ status: "pass", exitCode: 0 });
  });

  it("finds a token after a colour code, and in a copy of .env among the artifacts", () => {
    const world = repository();
    const coloured = `\x1b[01;31m\x1b[K${fake("ghp_", 36)}\x1b[m`;
    for (const input of [coloured, JSON.stringify(coloured)]) expect(world.leaks(["-"], { input }).exitCode).toBe(1);
    const dotenv = `API_SECRET=${fake()}\n`;
    world.put({ ".env": dotenv, "artifacts/.env": dotenv });
    expect(world.leaks(["artifacts"]).exitCode).toBe(1);
  });

  it("passes a browser's key in the bundle, but no secret key under such a name", () => {
    const [browsers, secret] = [fake("AIzaSy", 33), fake("sk_live_")];
    const world = repository();
    world.put({ ".env": `NEXT_PUBLIC_MAPS_KEY=${browsers}\nNEXT_PUBLIC_STRIPE_KEY=${secret}\n` });
    expect([browsers, secret].map((input) => world.leaks(["-"], { input }).exitCode)).toEqual([0, 1]);
  });

  it("warns of a token that is committed in notes", () => {
    expect(repository({ "NOTES.md": `use ${fake("ghp_", 36)}` }).leaks(["."]).status).toBe("warn");
  });

  it("sees no token inside encrypted reasoning, but a long one on a line of a diff", () => {
    const world = repository();
    const noise = (bytes) => randomBytes(bytes).toString("base64").replace(/\W/g, "a");
    const inside = (at) => `gAAAAAB${noise(at)}-${fake("ghp_", 36)}-${noise(300)}`;
    expect(world.leaks(["-"], { input: JSON.stringify([inside(3), inside(300)]) }).status).toBe("pass");
    expect(world.leaks(["-"], { input: JSON.stringify(`a\n+sk-ant-api03-${noise(200)}`) }).status).toBe("fail");
  });

  it("searches standard input", () => {
    const secret = fake();
    const world = repository({}, { API_TOKEN: secret });
    expect(world.leaks(["-"], { input: `a\n${secret}\n` })).toMatchObject({
      said: [": the value of API_TOKEN is in standard input, line 2"],
      exitCode: 1,
    });
    for (const input of ["", "text"]) expect(world.leaks(["-"], { input }).exitCode).toBe(0);
  });

  it.each([["absent"], [""], ["--staged"], ["--staged", "."], ["--scrub", "."], ["--yes"], ["--format", "xml"]])(
    "exits 2 for %j",
    (...args) => {
      const { status, stderr } = makeWorld().envgate(["leaks", ...args]);
      expect([status, stderr]).toEqual([2, expect.stringMatching(/^envgate: .*\n {2}\S.*\n$/)]);
    },
  );
});

describe("--staged", () => {
  it("judges what is staged, and not the working tree", () => {
    const secret = fake("s");
    const world = repository();
    expect(world.leaks(["--staged"]).exitCode).toBe(0);
    world.put({ ".env": `DB_PASSWORD=${secret}\n`, "a b.py": "print(1)\n" });
    world.git("add", ".");
    world.put({ "a b.py": `connect("${secret}")\n` });
    expect(world.leaks(["--staged"]).status).toBe("pass");
    world.git("add", ".");
    world.put({ "a b.py": "print(1)\n" });
    world.git("add", "--force", ".env");
    expect(world.leaks(["--staged"], { cwd: path.dirname(world.put({ "deep/a": "" })[0]) })).toMatchObject({
      said: [".env", "a b.py"].map((name) => `${name}: the value of DB_PASSWORD (from .env) is here`),
      exitCode: 1,
    });
  });

  it("passes made-up values in new examples, and no real one", () => {
    const world = repository();
    const madeUp = "JWT_SECRET=dev-jwt-secret-1234\n";
    world.put({ ".env": madeUp, ".env.example": madeUp, ".env.test": "SECRET_KEY_BASE=test_secret_key_base\n" });
    world.git("add", ".");
    expect(world.leaks(["--staged"]).status).toBe("pass");
    world.put({ "docs/prod.env": `API_SECRET=${fake()}\n` });
    world.git("add", ".");
    expect(world.leaks(["--staged"]).exitCode).toBe(1);
  });

  it("passes what was committed before: in a changed file, a moved one and a merge", () => {
    const line = () => `send("${fake("ghp_", 36)}")\n${"pass\n".repeat(20)}`;
    const [first, second] = [line(), line()];
    const world = repository({ "a.py": first, "b.py": second });
    world.put({ "a.py": `import os\n${first}` });
    world.git("mv", "b.py", "c.py");
    world.git("add", ".");
    expect(world.leaks(["--staged"]).status).toBe("pass");
    world.put({ "a.py": first + second });
    world.git("add", ".");
    expect(world.leaks(["--staged"]).said).toEqual(["a.py: a github token is here"]);
    world.git("checkout", "-b", "other");
    world.git("commit", "-m", "two");
    world.git("checkout", "main");
    world.git("merge", "--no-ff", "--no-commit", "other");
    expect(world.leaks(["--staged"]).status).toBe("pass");
  });

  it("stops `git commit -a` as the hook that it ships", () => {
    const secret = fake();
    const world = repository({ "a.py": "" }, { API_TOKEN: secret });
    const [{ entry }] = parse(fs.readFileSync(path.join(ROOT, ".pre-commit-hooks.yaml"), "utf8"));
    world.script("envgate", `exec ${process.execPath} ${BIN} "$@"`);
    world.write("project/.git/hooks/pre-commit", `#!/bin/sh\n${entry}\n`, 0o755);
    world.put({ "a.py": secret });
    const { status, stderr } = world.git("commit", "-am", "two");
    expect([status, stderr]).toEqual([1, expect.stringContaining("a.py:1: the value of API_TOKEN is here")]);
    world.put({ "a.py": "print(1)" });
    expect(world.git("commit", "-am", "two").status).toBe(0);
  });
});

it.each([
  ["n\n", false],
  ["\n", false],
  ["yes please\n", false],
  ["y\ny\ny\n", true],
  ["", true],
])("takes %j, piped to profile trust, as approval: %s", (input, isApproved) => {
  const world = makeWorld();
  world.write("project/envgate.toml", '[profiles.default]\npass = ["X_TOKEN"]\n');
  expect(world.envgate(["profile", "trust"], { input }).status).toBe(isApproved ? 0 : 1);
  expect(world.envgate(["run", "--", "true"]).status).toBe(isApproved ? 0 : 125);
});

it("logs each launch's level", () => {
  const world = makeWorld({ ANTHROPIC_API_KEY: fake("sk-ant-") });
  world.agent("claude");
  for (const flags of [[], ["--no-mask"]]) world.envgate(["run", ...flags, "--", "claude"]);
  expect(
    world
      .envgate(["audit", "show", "--details"])
      .stdout.match(/level\s+\w+/g)
      .map((it) => it.split(/\s+/)[1]),
  ).toEqual(["mask", "filter"]);
});
