import fs from "node:fs";
import path from "node:path";
import { buffer } from "node:stream/consumers";
import { crc32, deflateRawSync, deflateSync, gzipSync } from "node:zlib";
import { pack } from "tar-stream";
import { expect, it } from "vitest";
import { fake, makeWorld } from "../support/world";

function search(world, paths) {
  const { stdout, stderr, status } = world.envgate(["doctor", "--json", "--leaks", ...paths]);
  const row = JSON.parse(stdout).checks.find(({ id }) => id === "leak.artefacts");
  const said = row.findings.map(({ file, line, message }) => `${path.basename(file ?? "")}:${line ?? ""} ${message}`);
  return { ...row, said, exitCode: status, output: stdout + stderr };
}

function searchFiles(token, files) {
  const world = makeWorld({ API_TOKEN: token });
  for (const [name, content] of Object.entries(files)) world.write(`out/${name}`, content);
  return search(world, ["~/out"]);
}

async function tar(members) {
  const archive = pack();
  for (const [name, content] of Object.entries(members)) archive.entry({ name }, content);
  archive.finalize();
  const chunks = [];
  for await (const chunk of archive) chunks.push(chunk);
  return Buffer.concat(chunks);
}

/** Pairs of a width in bytes and a number. */
const numbers = (...pairs) =>
  Buffer.concat(
    pairs.map(([width, value]) => Buffer.from(value.toString(16).padStart(2 * width, "0"), "hex").reverse()),
  );

function zip(members, { method = 8, flags = 0, zip64 = false, padding = 0 } = {}) {
  const [local, directory] = [[], []];
  for (const [text, content] of Object.entries(members)) {
    const [name, plain] = [Buffer.from(text), Buffer.from(content)];
    const data = method === 8 ? deflateRawSync(plain) : plain;
    const sums = (width) => numbers([4, crc32(plain)], [width, data.length], [width, plain.length]);
    const start = numbers([2, 45], [2, flags], [2, method], [4, 0]);
    const extra = zip64 ? numbers([2, 1], [2, 16], [8, plain.length], [8, data.length]) : Buffer.alloc(0);
    const stated = zip64 ? numbers([4, crc32(plain)], [4, 2 ** 32 - 1], [4, 2 ** 32 - 1]) : sums(4);
    const rest = numbers([2, name.length], [12, 0], [4, Buffer.concat(local).length]);
    directory.push(Buffer.from("PK\x01\x02\x2d\0"), start, sums(4), rest, name);
    local.push(Buffer.from("PK\x03\x04"), start, flags & 8 ? Buffer.alloc(12) : stated);
    local.push(numbers([2, name.length], [2, extra.length]), name, extra, data);
    if (flags & 8) local.push(Buffer.from("PK\x07\x08"), sums(zip64 ? 8 : 4));
    local.push(Buffer.alloc(padding));
  }
  const [body, list, count] = [Buffer.concat(local), Buffer.concat(directory), Object.keys(members).length];
  const end = numbers([4, 0], [2, count], [2, count], [4, list.length], [4, body.length], [2, 0]);
  return Buffer.concat([body, list, Buffer.from("PK\x05\x06"), end]);
}

const LONG_NAME = `${"long".repeat(40)}.txt`;

async function archivesOf(text) {
  const large = Array.from({ length: 40_000 }, () => Math.random()).join(" ");
  const members = { empty: "", large, "a/log": `one\n${text}\n` };
  const layer = gzipSync(await tar({ "app.jar": zip(members, { flags: 8 }) }));
  return {
    "a.gz": Buffer.concat([gzipSync("one\n"), gzipSync(text)]),
    "b.tar.gz": gzipSync(await tar({ large, [LONG_NAME]: text })),
    "c.zip": zip(members),
    "d.jar": zip(members, { flags: 8 }),
    "e.zip": zip(members, { zip64: true }),
    "f.zip": zip(members, { flags: 8, zip64: true }),
    "g.zip": zip({ inner: zip(members, { flags: 8 }) }, { flags: 8, method: 0 }),
    "h.pyz": Buffer.concat([Buffer.from("#!/bin/sh\n"), zip(members)]),
    image: await tar({ "blobs/sha256/0a": layer, "index.json": "{}" }),
  };
}

it("names the member of a gzip, zip, tar or image that holds a token, and passes clean ones", async () => {
  const token = fake();
  const row = searchFiles(token, await archivesOf(token));
  expect(row.said.map((text) => text.replace("the value of API_TOKEN is ", ""))).toEqual([
    "a.gz:2 here",
    `b.tar.gz: in ${LONG_NAME}, line 1`,
    ...["c.zip", "d.jar", "e.zip", "f.zip"].map((name) => `${name}: in a/log, line 2`),
    "g.zip: in inner > a/log, line 2",
    "h.pyz: in a/log, line 2",
    "image: in blobs/sha256/0a > app.jar > a/log, line 2",
  ]);
  expect(searchFiles(token, await archivesOf("clean"))).toMatchObject({ status: "pass", said: [] });
});

it("opens a zip that was updated in place, is padded or is a Java module, and searches replaced members too", () => {
  const token = fake();
  const partsOf = (bytes) => [
    bytes.subarray(0, bytes.indexOf("PK\x01\x02")),
    bytes.subarray(bytes.indexOf("PK\x01\x02")),
  ];
  function zipsOf(text) {
    const old = zip({ kept: "same", changed: text });
    const [oldMembers] = partsOf(old);
    const [newMember] = partsOf(zip({ changed: "new" }));
    const [, newDirectory] = partsOf(zip({ kept: "same", changed: "new" }));
    const [, shortDirectory] = partsOf(zip({ kept: "same" }));
    return {
      appended: Buffer.concat([old, newMember, newDirectory]),
      deleted: Buffer.concat([old, shortDirectory]),
      jmod: Buffer.concat([Buffer.from("JM\x01\0"), old]),
      joined: Buffer.concat([...Array(11).fill(zip({ kept: "same" })), old]),
      padded: zip({ kept: "same", changed: text }, { padding: 7 }),
      replaced: Buffer.concat([oldMembers, newMember, newDirectory]),
    };
  }
  expect(searchFiles(token, zipsOf("clean"))).toMatchObject({ status: "pass", said: [] });
  expect(searchFiles(token, zipsOf(token)).said).toEqual(
    Object.keys(zipsOf("")).map((name) => `${name}: the value of API_TOKEN is in changed, line 1`),
  );
});

it("takes no file for zlib because it starts with the number 376", () => {
  const token = fake();
  const table = Buffer.concat([numbers([8, 376]), Buffer.from("{}")]);
  const stored = deflateSync(gzipSync(token), { level: 0 });
  expect(searchFiles(token, { stored, table }).said).toEqual(["stored:1 the value of API_TOKEN is here"]);
});

it("reports a zip once as damaged, whichever record has lost its signature", () => {
  const whole = zip({ a: "one", b: "two", c: "three" });
  const starts = [...whole.toString("latin1").matchAll(/PK/g)].map(({ index }) => index).slice(1);
  const files = Object.fromEntries(starts.map((at, index) => [index, Buffer.from(whole).fill(0, at, at + 1)]));
  expect(searchFiles(fake(), files).said).toEqual(
    [0, 1, 2, 3, 4, 5].map((name) => `${name}: not searched: it is damaged or cut short`),
  );
});

it("prints a member's name as text, and never the secret in it", async () => {
  const token = fake();
  const row = searchFiles(token, { a: zip({ [`x/${token}.txt`]: "" }), b: await tar({ "\x1b[2J\n::error": token }) });
  expect(row.said).toEqual([
    "a: the value of API_TOKEN is in the name of x/[secret]",
    "b: the value of API_TOKEN is in \\u{1b}[2J\\u{a}::error, line 1",
  ]);
  expect(row.output).not.toContain(token);
});

it("never passes an archive that is damaged, encrypted, too deep, too large or of another format", async () => {
  const cut = Object.entries(await archivesOf("clean")).map(([name, bytes]) => [name, bytes.subarray(0, -13)]);
  const row = searchFiles(fake(), {
    ...Object.fromEntries(cut),
    "w-bomb": gzipSync(Buffer.concat(Array(80).fill(gzipSync(Buffer.alloc(2 ** 24))))),
    "x-deep": Array.from({ length: 11 }).reduce((bytes) => gzipSync(bytes), "text"),
    "y-locked": zip({ a: "text" }, { flags: 9 }),
    "z-xz": Buffer.from("fd377a585a00", "hex"),
  });
  expect(row.status).toBe("warn");
  expect(row.said).toEqual([
    ...cut.map(([name]) => `${name}: not searched: it is damaged or cut short`),
    "w-bomb: not searched: it unpacks to over 1 GiB plus 100 times its size",
    "x-deep: not searched: it is inside 10 levels of archives",
    "y-locked: not searched: a: it is encrypted",
    "z-xz: not searched: envgate cannot open its format (xz)",
  ]);
}, 120_000);

it("finds a token in what is left of a damaged archive", async () => {
  const token = fake();
  const broken = (await tar({ a: token })).fill(1, 148, 150);
  const row = searchFiles(token, { a: gzipSync(`${token}\nmore`).subarray(0, -6), b: broken });
  expect(row.said.slice(0, 2)).toEqual(["a", "b"].map((name) => `${name}:1 the value of API_TOKEN is here`));
});

it("finds a token in a tar's padding, in its headers and after its end", async () => {
  const token = fake();
  const withToken = async (at) => {
    const bytes = await tar({ a: "one", b: "two" });
    bytes.write(token, at);
    return gzipSync(bytes);
  };
  const linked = pack();
  linked.entry({ name: "a", type: "symlink", linkname: `${LONG_NAME}/${token}` });
  linked.finalize();
  const { said } = searchFiles(token, {
    after: gzipSync(Buffer.concat([await tar({ a: "one" }), Buffer.alloc(2 ** 26), Buffer.from(token)])),
    between: await withToken(600),
    last: await withToken(1600),
    link: await buffer(linked),
  });
  expect(said).toEqual([
    "after:1 the value of API_TOKEN is here",
    "between: the value of API_TOKEN is in the header of b",
    "last:1 the value of API_TOKEN is here",
    "link: the value of API_TOKEN is in the header of a",
    "after: not searched: it is damaged or cut short",
  ]);
});

it("finds a token in streamed deltas, colours, time-stamped base64 and hex", () => {
  const token = fake("tok_", 40);
  const lines = (text, width, write) =>
    text
      .match(new RegExp(`.{1,${width}}`, "g"))
      .map(write)
      .join("\n");
  const events = (event, prefix = "data: ") => lines(token, 5, (text) => `${prefix}${JSON.stringify(event(text))}\n`);
  const call = (index, text) => ({ index, function: { arguments: text } });
  const stamped = (stamp) => lines(btoa(`ab${token}`), 16, (text) => stamp + text);
  const coloured = `${token.slice(0, 9)}\x1b[01;31m\x1b[K${token.slice(9, 20)}\x1b(B\x1b[m${token.slice(20)}`;
  const hex = Buffer.from(token).toString("hex");
  const anthropic = events((text) => ({ index: 0, delta: { type: "text_delta", text } }));
  const files = {
    anthropic,
    quoted: JSON.stringify({ body: anthropic }),
    tool: events((partial_json) => ({ event: { delta: { type: "input_json_delta", partial_json } } }), ""),
    chat: events((content) => ({ choices: [{ index: 0, delta: { content } }] })),
    calls: events((text) => ({ choices: [{ delta: { tool_calls: [call(0, text), call(1, "other")] } }] })),
    responses: events((delta) => ({ type: "response.output_text.delta", delta }), "12:00:00 data: "),
    gemini: events((text) => ({ candidates: [{ content: { parts: [{ text }], role: "model" } }] })),
    geminiCli: events((content) => ({ type: "message", content, delta: true }), ""),
    coloured,
    colouredJson: JSON.stringify(coloured),
    github: stamped("2025-01-01T12:00:00.1234567Z "),
    gitlab: stamped("2025-01-01T12:00:00.123456Z 01O "),
    jenkins: stamped("[2025-01-01T12:00:00.123Z] "),
    buildkite: stamped("\x1b_bk;t=1735732800000\x07"),
    pod: stamped("2025-01-01T12:00:00.1+01:00 stdout F "),
    dimmed: stamped("\x1b[2m2025-01-01 12:00:00\x1b[0m "),
    hex,
    upperHex: lines(hex.toUpperCase().replace(/../g, " $&"), 48, String),
    escapedHex: hex.replace(/../g, "\\x$&"),
    xxd: lines(
      token,
      16,
      (text) => `00000000: ${Buffer.from(text).toString("hex").replace(/..../g, "$& ").padEnd(41)}${text}`,
    ),
  };
  const expected = Object.keys(files).map((name) => `${name}:1 the value of API_TOKEN is here`);
  expect(searchFiles(token, files).said.sort()).toEqual(expected.sort());
  // The first megabyte ends among the pieces.
  const late = { anthropic, github: files.github };
  for (const name in late) late[name] = "\n".repeat(2 ** 20 - 100) + late[name];
  expect(searchFiles(token, late).findings.map(({ line }) => line)).toEqual([2 ** 20 - 99, 2 ** 20 - 99]);
});

it("searches git's history without running the repository's programs, and passes a clean one", () => {
  const token = fake();
  const world = makeWorld({ API_TOKEN: token });
  const repository = path.dirname(world.write("repo/readme", "text"));
  const identity = ["-c", "user.name=A", "-c", "user.email=a@example.com"];
  const git = (...args) => world.exec("git", ["-C", repository, ...identity, ...args]).stdout.trim();
  const commit = (message) => {
    git("add", "-A");
    git("commit", "--allow-empty", "-m", message);
    return git("rev-parse", "--short=12", "HEAD");
  };
  git("init");
  const clean = commit("one");
  git("gc");
  commit("two");
  expect(search(world, [repository])).toMatchObject({ status: "pass", said: [] });

  world.write("repo/a b/log.zip", zip({ inner: token }));
  const added = commit("three");
  world.write(`repo/${token}`, "");
  const named = commit(`four ${token}`);
  git("reset", "--hard", clean);
  git("reflog", "expire", "--expire=all", "--all");
  const marker = path.join(repository, "ran");
  world.write("repo/.git/info/attributes", "* diff=a filter=a");
  for (const key of ["core.fsmonitor", "core.pager", "diff.external", "diff.a.textconv", "filter.a.smudge"])
    git("config", key, `touch ${marker}`);
  const row = search(world, [repository]);
  expect(row.said.filter((text) => text.startsWith(".git:")).sort()).toEqual([
    `.git: the value of API_TOKEN is in a b/log.zip > inner in commit ${added}, line 1`,
    `.git: the value of API_TOKEN is in commit ${named}, line 6`,
    `.git: the value of API_TOKEN is in the name of [secret] in commit ${named}`,
  ]);
  expect(row.output).not.toContain(token);
  expect(fs.existsSync(marker)).toBe(false);

  world.write(`repo/.git/objects/00/${"0".repeat(37)}1`, "damaged");
  expect(search(world, [repository]).said.join("\n")).toContain("git cannot read all of its history");
});

it("searches for what credential files hold, but not in those files themselves", () => {
  const values = { DB_PASSWORD: fake(), KUBECONFIG: fake(), NPM_CONFIG_USERCONFIG: fake(), "gha-creds-1.json": fake() };
  const files = makeWorld();
  const variables = {
    DB_PASSWORD: files.write("x.tmp/DB_PASSWORD", `${values.DB_PASSWORD}\n`),
    KUBECONFIG: files.write("x.tmp/a", `users:\n- user:\n    token: ${values.KUBECONFIG}\n`),
    NPM_CONFIG_USERCONFIG: files.write("x.tmp/b", `//example.com/:_authToken=${values.NPM_CONFIG_USERCONFIG}\n`),
  };
  const account = JSON.stringify({ type: "authorized_user", refresh_token: values["gha-creds-1.json"] });
  const workspace = path.dirname(files.write("x.tmp/gha-creds-1.json", account));
  const world = makeWorld({ ...variables, GITHUB_WORKSPACE: workspace });
  files.write("x.tmp/log", Object.values(variables).join("\n"));
  expect(search(world, [workspace])).toMatchObject({ status: "pass", said: [] });
  files.write("x.tmp/log", Object.values(values).join("\n"));
  expect(search(world, [workspace]).said.sort()).toEqual(
    Object.keys(values).map((name, index) => `log:${index + 1} a secret from the file ${name} is here`),
  );
});

it("never passes a zip whose directory lists other members, or one between a program and a comment", () => {
  const token = fake("npm_");
  const directoryAt = (bytes) => bytes.lastIndexOf("PK\x01\x02");
  const withDirectoryOf = (body, other) =>
    Buffer.concat([body.subarray(0, directoryAt(body)), other.subarray(directoryAt(other))]);
  const inner = zip({ a: `${"x ".repeat(200)}${token}` });
  const outer = zip({ a: Buffer.concat([Buffer.from("junk"), inner.subarray(0, directoryAt(inner))]) }, { method: 0 });
  const { said } = searchFiles(token, {
    hidden: withDirectoryOf(outer, inner),
    program: Buffer.concat([Buffer.from("MZ"), inner.subarray(0, -2), numbers([2, 4]), Buffer.from("note")]),
    renamed: withDirectoryOf(zip({ a: "clean" }), zip({ [token]: "clean" })),
  });
  expect(said).toEqual([
    expect.stringMatching(/^renamed:\d+ the value of API_TOKEN is here$/),
    "hidden: not searched: it is damaged or cut short",
    "program: not searched: it ends like a zip, but does not start like one",
    "renamed: not searched: it is damaged or cut short",
  ]);
});

it("lets no file's name hide a variable from the search, or bring a secret into the report", () => {
  const token = fake("npm_");
  const hex = Buffer.from(token).toString("hex");
  const key = ["-----BEGIN", "PRIVATE KEY-----\n"].join(" ") + `${fake("")}${fake("")}\n`.repeat(3);
  const world = makeWorld({ NPM_TOKEN: token });
  const workspace = path.dirname(world.write("workspace/NPM_TOKEN", fake("npm_")));
  world.write(`workspace/${hex}.pem`, `${key}-----END PRIVATE KEY-----\n`);
  world.write("out/log", `${token}\n${key}`);
  const { stdout } = world.envgate(["doctor", "--json", "--leaks", "~/out"], { cwd: workspace });
  const { findings } = JSON.parse(stdout).checks.find(({ id }) => id === "leak.artefacts");
  expect(findings.map(({ message }) => message)).toEqual(
    expect.arrayContaining(["the value of NPM_TOKEN is here", "a secret from the file [secret] is here"]),
  );
  expect(JSON.stringify(findings)).not.toContain(hex);
});

it("searches the objects as files in a folder that only looks like a repository", () => {
  const token = fake("npm_");
  const name = "c".repeat(38);
  const { said, status } = searchFiles(token, { HEAD: "", "refs/a": "", [`objects/ab/${name}`]: token });
  expect(status).toBe("fail");
  expect(said).toContain(`${name}:1 the value of API_TOKEN is here`);
});
