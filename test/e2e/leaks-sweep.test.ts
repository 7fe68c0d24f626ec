// `envgate leaks` with no path, and `--scrub`.
import { spawn } from "node:child_process";
import { generateKeyPairSync } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import sqlite from "node-sqlite3-wasm";
import { describe, expect, it, onTestFinished } from "vitest";
import { Filler } from "../../src/leaks/scrub/filler";
import { serializeRecord } from "../../src/protections/audit/record";
import { itWith, LINUX } from "../support/extras";
import { BIN, fake, filesUnder, makeWorld } from "../support/world";

const CONVERSATION = ".claude/projects/-shop/a.jsonl";
const DATABASE = ".local/share/opencode/opencode.db";

const jsonLines = (...records) => records.map((it) => `${JSON.stringify(it)}\n`).join("");
const day = (number) => `2025-03-0${number}T12:00:00.000Z`;

/** A home whose project `shop`, which is not the working directory, has a .env file. */
function laptop() {
  const [password, token] = [fake("pw"), fake("ghp_", 36)];
  const world = makeWorld();
  const cwd = path.dirname(world.write("shop/.env", `DB_PASSWORD=${password}\n`));
  const record = (content, timestamp = day(1)) => ({ cwd, timestamp, message: { content } });
  function sweep(...args) {
    const { stdout, stderr, status } = world.envgate(["leaks", "--json", ...args]);
    const [check] = JSON.parse(stdout).checks;
    for (const value of [password, token]) expect(stdout + stderr).not.toContain(value);
    return { ...check, exitCode: status, stderr, titles: check.findings.flatMap((it) => it.secret?.title ?? []) };
  }
  return { ...world, password, token, shop: cwd, record, sweep };
}

function withDatabase(file, work) {
  const database = new sqlite.Database(file);
  database.exec("PRAGMA locking_mode = EXCLUSIVE");
  try {
    return work(database);
  } finally {
    database.close();
  }
}

/** As a killed agent leaves it: the last rows are only in the write-ahead log. */
function writeDatabase(world, texts) {
  const file = world.write(DATABASE, "");
  const source = world.write("source.db", "");
  withDatabase(source, (database) => {
    database.exec(`PRAGMA journal_mode = WAL; CREATE TABLE session (directory); CREATE TABLE account (access_token);
      CREATE TABLE part (time_created, data); CREATE VIRTUAL TABLE words USING fts5(data)`);
    database.run("INSERT INTO session VALUES (?)", world.shop);
    database.run("INSERT INTO account VALUES (?)", fake("gho_", 36));
    for (const text of texts) {
      database.run("INSERT INTO part VALUES (?, ?)", [Date.parse(day(2)), JSON.stringify({ text })]);
      database.run("INSERT INTO words VALUES (?)", text);
    }
    for (const ending of ["", "-wal"]) fs.copyFileSync(source + ending, file + ending);
  });
  return file;
}

const contentsOf = (folder) => Object.fromEntries(filesUnder(folder).map((it) => [it, fs.readFileSync(it, "latin1")]));

describe("the sweep", () => {
  it("lists each secret with its place, its agents, its times and its count, and changes nothing", () => {
    const world = laptop();
    const { password, token, record } = world;
    expect(world.sweep()).toMatchObject({ status: "pass", exitCode: 0 });
    world.write(CONVERSATION, jsonLines(record(password), record("text"), record(`${password} ${password}`, day(3))));
    world.write("moved/sessions/2025/a.jsonl", jsonLines(record(token, day(4))));
    world.env.CODEX_HOME = `${world.home}/moved`;
    writeDatabase(world, [`DB_PASSWORD=${password}`]);
    const before = contentsOf(world.root);
    const { findings, exitCode } = world.sweep();
    expect(exitCode).toBe(1);
    expect(findings.map(({ secret }) => secret)).toMatchObject([
      {
        title: "DB_PASSWORD",
        keptIn: ["~/shop/.env"],
        seenBy: [
          { agent: "claude", count: 2, files: 1, first: day(1), last: day(3), masked: "never" },
          { agent: "opencode", first: day(2) },
        ],
      },
      { title: "a github token", keptIn: [], seenBy: [{ agent: "codex", count: 1, last: day(4) }] },
    ]);
    expect(world.envgate(["leaks"]).stdout).toMatch(
      /^DB_PASSWORD\n {2}kept in +~\/shop\/.env\n {2}seen by +claude, 2 times/m,
    );
    expect(contentsOf(world.root)).toEqual(before);
  });

  it("finds a secret wherever a database's pages cut it", () => {
    const world = laptop();
    const texts = Array.from(
      { length: 410 },
      (_, index) => `${"a ".repeat(2500 + 5 * index)}${world.token} ${"b".repeat(5000)}`,
    );
    writeDatabase(world, texts);
    expect(world.sweep().findings).toMatchObject([{ secret: { seenBy: [{ count: 2 * texts.length }] } }]);
  });

  it("names a conversation that is cut short, and a link that leads elsewhere", () => {
    const world = laptop();
    world.write(".gemini/tmp/shop/chats/a.json", '{"messages": ["te');
    const folder = path.dirname(world.write(CONVERSATION, "{}\n"));
    fs.symlinkSync("a.jsonl", `${folder}/latest`);
    fs.symlinkSync(world.shop, `${folder}/moved`);
    const { status, findings } = world.sweep();
    expect([status, findings.map(({ file }) => path.basename(file))]).toEqual(["warn", ["moved", "a.json"]]);
  });

  it("takes no transcript for the place where a secret is kept", () => {
    const world = laptop();
    const cwd = path.dirname(world.write(CONVERSATION, jsonLines(world.record(world.token))));
    expect(world.envgate(["leaks"], { cwd }).stdout).toMatch(/kept in +no place/);
  });

  it("searches envgate's own homes for agents, and the histories in projects", () => {
    const world = laptop();
    const state = ".local/state/envgate";
    world.write(`${state}/profiles/v1/work/home/${CONVERSATION}`, jsonLines(world.record(world.token)));
    world.write(`${state}/guard/v1/codex-0a1b/folders/sessions/a.jsonl`, jsonLines(world.record(world.token)));
    world.write("shop/.aider.chat.history.md", world.token);
    const agents = world.sweep().findings[0].secret.seenBy.map(({ agent }) => agent);
    expect(agents.sort()).toEqual(["aider", "claude", "codex"]);
  });

  it.each([
    ["always", "claude", [day(1)], day(1)],
    ["sometimes", "claude", [day(1), day(2)], day(2)],
    ["sometimes", "claude", [day(1)], day(3)],
    ["never", "codex", [day(1)], day(1)],
  ])("says that the mask held %s, for a launch of %s (%#)", (masked, agent, times, changedAt) => {
    const world = laptop();
    const file = world.write(CONVERSATION, jsonLines(...times.map((time) => world.record(world.password, time))));
    fs.utimesSync(file, new Date(changedAt), new Date(changedAt));
    const events = [
      { event: "launch", agent, folder: world.shop },
      { event: "mask", names: ["DB_PASSWORD"] },
    ];
    const lines = events.map(
      (event, index) => serializeRecord({ ...event, launch: "a", time: day(1) }, index + 1, "").line,
    );
    world.write(".local/state/envgate/audit/audit.jsonl", lines.join(""));
    expect(world.sweep().findings[0].secret.seenBy).toMatchObject([{ masked }]);
  });
});

describe("--scrub", () => {
  it("asks first, and takes only a yes", () => {
    const world = laptop();
    const text = jsonLines(world.record(world.password));
    world.write(CONVERSATION, text);
    const statusOf = (input, env = {}) => world.envgate(["leaks", "--scrub"], { input, env }).status;
    expect([statusOf(""), statusOf("n\n"), statusOf("y\n", { CLAUDECODE: "1" })]).toEqual([2, 1, 2]);
    expect(world.read(CONVERSATION)).toBe(text);
    const { status, stdout } = world.envgate(["leaks", "--scrub"], { input: "y\n" });
    expect([status, stdout]).toEqual([0, expect.stringContaining("no substitute for rotating")]);
  });

  it("leaves each file as it was but for its secrets: its length, mode, time and other names", () => {
    const world = laptop();
    const { password, token, record } = world;
    const key = generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export({ type: "pkcs8", format: "pem" });
    world.write(".ssh/id_ecdsa", key);
    const contents = [`é ${password}\n`, JSON.stringify({ token }), btoa(password), key.replace(/^(?=.)/gm, "1\t")];
    const text = jsonLines(...contents.map((it) => record(it)), record("kept"));
    const file = world.write(CONVERSATION, text, 0o640);
    fs.linkSync(file, file.replace("a.jsonl", "b.jsonl"));
    fs.utimesSync(file, 1e9, 1e9);
    expect(world.sweep("--scrub", "--yes").exitCode).toBe(0);
    const scrubbed = world.read(CONVERSATION);
    for (const value of [password, token, ...key.split("\n").slice(1, -2)]) expect(scrubbed).not.toContain(value);
    const records = scrubbed.trim().split("\n").map(JSON.parse);
    expect(records[0].message.content).toBe(`é ${"REDACTED".padEnd(password.length, "x")}\n`);
    expect(JSON.parse(records[1].message.content).token).toMatch(/^REDACTED/);
    expect(records.at(-1)).toEqual(record("kept"));
    expect(fs.statSync(file)).toMatchObject({ size: Buffer.byteLength(text), mode: 0o100640, mtimeMs: 1e12, nlink: 2 });
    expect(fs.readdirSync(path.dirname(file))).toEqual(["a.jsonl", "b.jsonl"]);
    expect(world.sweep()).toMatchObject({ status: "pass", exitCode: 0 });
    expect(world.read("shop/.env")).toContain(password);
  });

  it("keeps JSON valid at any depth, whatever the secret and its neighbours are", () => {
    const textOf = (characters) => fc.string({ unit: fc.constantFrom(...characters), maxLength: 5 });
    const [beside, edge] = [textOf("\\\"'/%ntu0a é😀\n"), textOf("\\\"'/nt0a é😀\n")];
    const property = fc.property(beside, edge, edge, beside, (before, start, end, after) => {
      const secret = `${start}Zq7Xw9Kp3z${end}`.trim();
      const json = JSON.stringify(JSON.stringify(before + secret + after));
      const scrubbed = new Filler([{ texts: [secret], words: [] }]).apply(Buffer.from(json));
      // The search itself misses a few secrets whose edge joins a backslash beside it, in JSON inside JSON.
      fc.pre(scrubbed !== undefined);
      expect(JSON.parse(JSON.parse(scrubbed.toString()))).not.toContain("Zq7Xw9Kp3z");
    });
    fc.assert(property, { numRuns: 1000, seed: 1 });
  });

  it("turns thinking that it has changed into text, since its signature no longer fits", () => {
    const world = laptop();
    const thought = (thinking) => ({ type: "thinking", thinking, signature: "signed" });
    world.write(CONVERSATION, jsonLines(world.record([thought(world.token), thought("other")])));
    world.sweep("--scrub", "--yes");
    expect(JSON.parse(world.read(CONVERSATION)).message.content).toEqual([
      { type: "text", text: expect.stringMatching(/^REDACTED/) },
      thought("other"),
    ]);
  });

  it("scrubs a database with its log and its index, and keeps its other rows and its sign-in", () => {
    const world = laptop();
    const file = writeDatabase(world, [`saw ${world.password}`, "other"]);
    expect(world.sweep("--scrub", "--yes").exitCode).toBe(0);
    expect(Object.keys(contentsOf(path.dirname(file)))).toEqual([file]);
    expect(fs.readFileSync(file, "latin1")).not.toContain(world.password);
    withDatabase(file, (database) => {
      expect(database.all("SELECT data FROM part").map(({ data }) => JSON.parse(data).text)).toEqual([
        expect.stringMatching(/^saw REDACTED/),
        "other",
      ]);
      expect(database.get("SELECT access_token FROM account").access_token).toMatch(/^gho_/);
      expect(database.all("SELECT data FROM words('other')")).toHaveLength(1);
      expect(database.get("PRAGMA journal_mode")).toEqual({ journal_mode: "wal" });
    });
    expect(world.sweep().status).toBe("pass");
  });

  it("keeps unique rows apart, fires no trigger, and reaches a token in a deleted row", () => {
    const world = laptop();
    const [other, deleted] = [fake("ghp_", 36), fake("npm_", 36)];
    const file = world.write(DATABASE, "");
    withDatabase(file, (database) => {
      database.exec(`PRAGMA secure_delete = 0; CREATE TABLE part (data UNIQUE ON CONFLICT REPLACE, changes DEFAULT 0);
        CREATE TRIGGER counts AFTER UPDATE OF data ON part BEGIN UPDATE part SET changes = changes + 1; END`);
      for (const token of [world.token, deleted, other])
        database.run("INSERT INTO part (data) VALUES (?)", `a ${token} b`);
      database.exec("DELETE FROM part WHERE rowid = 2");
    });
    expect(world.sweep("--scrub", "--yes")).toMatchObject({ exitCode: 0, titles: { length: 3 } });
    expect(fs.readFileSync(file, "latin1")).not.toContain(deleted);
    withDatabase(file, (database) => {
      expect(database.all("SELECT changes FROM part")).toEqual([{ changes: 0 }, { changes: 0 }]);
      expect(database.all("SELECT name FROM sqlite_schema WHERE type = 'trigger'")).toEqual([{ name: "counts" }]);
    });
  });

  it("takes a token out of a transcript that has it only in base64", () => {
    const world = laptop();
    world.write(CONVERSATION, jsonLines(world.record(world.token)));
    world.write(".codex/sessions/b.jsonl", jsonLines(world.record(btoa(`x:${world.token}`))));
    expect(world.sweep("--scrub", "--yes").exitCode).toBe(0);
    expect(world.read(".codex/sessions/b.jsonl")).toContain("REDACTED");
  });

  it("changes no file of the user's that a link leads to, and no sign-in", () => {
    const world = laptop();
    world.write("shop/notes.txt", `use ${world.password}`);
    world.write("other/a.jsonl", jsonLines(world.record(world.token)));
    world.write(".cursor/projects/a/mcp-auth.json", JSON.stringify({ token: world.token }));
    const links = { ".claude/plans": "shop", ".local/state/envgate/profiles/v1/a/home/.claude/projects": "other" };
    for (const [link, target] of Object.entries(links)) {
      fs.mkdirSync(path.dirname(`${world.home}/${link}`), { recursive: true });
      fs.symlinkSync(`${world.home}/${target}`, `${world.home}/${link}`);
    }
    const before = contentsOf(world.root);
    expect(world.envgate(["leaks", "--scrub", "--yes"], { cwd: world.shop }).stdout).toContain("a link leads to it");
    expect(contentsOf(world.root)).toEqual(before);
  });

  it("names what is damaged, and never changes it", () => {
    const world = laptop();
    const line = jsonLines(world.record(world.token));
    world.write(CONVERSATION, line + line.slice(0, 20));
    world.write(".codex/sessions/b.jsonl", `${line}{"a\n${line}`);
    world.write(".codex/state_5.sqlite", `SQLite format 3\0${"\x01".repeat(200)} ${world.token}`);
    const before = contentsOf(world.root);
    const { findings, stderr, exitCode } = world.sweep("--scrub", "--yes");
    const unsearched = findings.filter(({ message }) => message.startsWith("not searched"));
    expect(unsearched.map(({ file }) => path.basename(file))).toEqual(["a.jsonl", "state_5.sqlite"]);
    expect(stderr.match(/^ {2}~.*damaged/gm)).toHaveLength(3);
    expect([exitCode, contentsOf(world.root)]).toEqual([1, before]);
  });

  itWith(LINUX)("leaves the files that are in use", () => {
    const world = laptop();
    const text = jsonLines(world.record(world.token));
    const held = [".codex/sessions/open.jsonl", ".claude/projects/-shop/session-1.jsonl"];
    for (const file of [...held, CONVERSATION]) world.write(file, text);
    const agent = spawn("sleep", ["60"], { stdio: ["ignore", fs.openSync(`${world.home}/${held[0]}`, "a"), "ignore"] });
    onTestFinished(() => void agent.kill());
    world.write(`.claude/sessions/${agent.pid}.json`, JSON.stringify({ pid: agent.pid, sessionId: "session-1" }));
    const { stderr, exitCode } = world.sweep("--scrub", "--yes");
    expect([exitCode, stderr.match(/in use/g)?.length]).toEqual([1, 2]);
    expect([...held, CONVERSATION].map((file) => world.read(file) === text)).toEqual([true, true, false]);
  });

  it("loses nothing if the copy cannot be written in full", () => {
    const world = laptop();
    world.write(CONVERSATION, jsonLines(world.record(world.token), world.record("a".repeat(50_000))));
    writeDatabase(world, [world.token]);
    const before = contentsOf(world.root);
    const limited = ["-c", 'ulimit -f 8; exec "$@"', "sh", process.execPath, BIN, "leaks", "--scrub", "--yes"];
    const { status, stdout } = world.exec("sh", limited);
    expect([status, stdout.match(/could not be rewritten/g)?.length]).toEqual([1, 2]);
    expect(contentsOf(world.root)).toEqual(before);
  });
});
