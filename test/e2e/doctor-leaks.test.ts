import fs from "node:fs";
import path from "node:path";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, it } from "vitest";
import { Searcher } from "../../src/leaks/search/searcher";
import { revealingTexts } from "../../src/policy/detect/secret-parts";
import { CHUNK } from "../../src/policy/matcher/window";
import { fake, makeWorld } from "../support/world";

function search(world, paths, flags = []) {
  const { stdout, stderr, status } = world.envgate(["doctor", "--json", ...flags, "--leaks", ...paths]);
  const row = JSON.parse(stdout).checks.find(({ id }) => id === "leak.artefacts");
  return { ...row, exitCode: status, output: stdout + stderr };
}

const places = ({ findings }) => findings.map(({ file, line }) => `${path.basename(file)}:${line}`).sort();
const base64 = (text, code = "base64") => Buffer.from(text).toString(code);
const unicodeEscape = (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;
const percentEscape = (text) => Buffer.from(text).toString("hex").replace(/../g, "%$&");

const SPELLINGS = {
  plain: (text) => text,
  url: encodeURIComponent,
  form: (text) => new URLSearchParams({ text }).toString(),
  everyByte: percentEscape,
  mixed: (text) => [...text].map((char, index) => (index % 2 ? char : percentEscape(char))).join(""),
  urlTwice: (text) => encodeURIComponent(encodeURIComponent(text)),
  json: JSON.stringify,
  jsonTwice: (text) => JSON.stringify(JSON.stringify(text)),
  slashes: (text) => JSON.stringify(text).replaceAll("/", "\\/"),
  unicode: (text) => text.replace(/./gs, unicodeEscape),
  base64: (text) => base64(`${text}tail`),
  base64After1: (text) => base64(`a${text}`),
  base64After2: (text) => base64(`ab${text}c`),
  base64url: (text) => base64(`a${text}`, "base64url"),
  wrapped: (text) => base64(text).replace(/.{20}/g, "$&\r\n    "),
  base64InUrl: (text) => encodeURIComponent(base64(text)),
};

it("passes on clean files, even with a near miss", () => {
  const token = fake();
  const world = makeWorld({ GH_TOKEN: token });
  const row = search(world, [world.write("build.log", `${token.slice(0, -1)}!\n`)]);
  expect(row).toMatchObject({ status: "pass", exitCode: 0 });
});

it("finds every spelling, and gives the variable, file and line but not the value", () => {
  const core = fake();
  const secret = `${core}/ "é😀+&\\???>>>~x`;
  const world = makeWorld({ DB_PASSWORD: secret });
  for (const [name, spell] of Object.entries(SPELLINGS))
    world.write(`logs/${name}`, `one\ntwo\nsaw ${spell(secret)}\n`);
  world.write("logs/binary", Buffer.concat([Buffer.from([0, 255, 10, 10, 0]), Buffer.from(secret)]));
  world.write("logs/utf16le", Buffer.from(`\n\n${secret}`, "utf16le"));
  world.write("logs/utf16be", Buffer.from(`\n\n${secret}`, "utf16le").swap16());
  const row = search(world, ["~/logs", "~/logs/plain"]);
  expect(row).toMatchObject({ status: "fail", exitCode: 1 });
  const names = [...Object.keys(SPELLINGS), "binary", "utf16le", "utf16be"];
  expect(places(row)).toEqual(names.map((name) => `${name}:3`).sort());
  expect(row.findings.every(({ variable }) => variable === "DB_PASSWORD")).toBe(true);
  expect(row.output).not.toContain(core);
});

it("finds any value in any spelling, however the reads fall", () => {
  const odd = fc.string({ unit: fc.constantFrom(...'%\\"/+ \nnu25aF&é😀'), maxLength: 8 });
  const spelling = fc.constantFrom(...Object.keys(SPELLINGS).filter((name) => !/mixed|jsonTwice/.test(name)));
  const property = fc.property(odd, odd, spelling, fc.integer({ min: 1, max: 150 }), (middle, end, name, step) => {
    const secret = `Zq7${middle}Xw9-Kp3z${end}`.trim();
    const targets = [{ texts: revealingTexts(secret), words: [] }];
    const searcher = new Searcher({ targets, examples: new Set() }).newStream();
    const text = Buffer.from(`\n\nsaw ${SPELLINGS[name](secret)} there\n`);
    const lines = new Set();
    for (let at = 0; at < text.length; at += step) {
      searcher.searchNext(
        (into) => text.copy(into, 0, at, at + step),
        (_, line) => lines.add(line),
      );
    }
    expect([...lines]).toEqual([3]);
  });
  fc.assert(property, { numRuns: 500 });
});

it("counts lines across chunks, and finds a value that spans two", () => {
  const secret = fake();
  const world = makeWorld({ API_TOKEN: secret });
  const blank = "\n".repeat(CHUNK - 9);
  const file = world.write("big.log", `${blank}${secret}${blank}${percentEscape(secret)}\n100%${secret}`);
  const lines = search(world, [file]).findings.map(({ line }) => line);
  expect(lines).toEqual([blank.length + 1, 2 * blank.length + 1, 2 * blank.length + 2]);
});

it("finds a URL's password by itself, and one line of a private key", () => {
  const password = `${fake()}@x`;
  const body = [base64(fake("", 48)), base64(fake("", 48))];
  const world = makeWorld({
    DATABASE_URL: `postgres://app:${encodeURIComponent(password)}@db/app`,
    DEPLOY_KEY: [`-----BEGIN ${"PRIVATE"} KEY-----`, ...body, "-----END"].join("\n"),
  });
  const row = search(world, [world.write("log", `${password}\n${base64(`app:${password}`)}\n12:00 ${body[1]}`)]);
  const found = row.findings.map(({ variable, line }) => `${variable}:${line}`);
  expect(found).toEqual(["DATABASE_URL:1", "DATABASE_URL:2", "DEPLOY_KEY:3"]);
});

it("warns about all that it could not search, and hangs on none of it", () => {
  const world = makeWorld({ API_TOKEN: fake(), DB_PASSWORD: "postgres" });
  const logs = path.dirname(world.write("logs/old", gzipSync("text").subarray(0, 15)));
  world.exec("mkfifo", [`${logs}/pipe`]);
  for (const [name, target] of Object.entries({ loop: "loop", here: ".", away: world.bin })) {
    fs.symlinkSync(target, `${logs}/${name}`);
  }
  const row = search(world, [logs]);
  expect(row.status).toBe("warn");
  const named = row.findings.map(({ variable, file }) => variable ?? path.basename(file));
  expect(named).toEqual(["DB_PASSWORD", "away", "loop", "old", "pipe"]);
  expect(search(world, [`${logs}/pipe`]).status).toBe("fail");
});

it("fails on a missing path, and says so when it has no credential to search for", () => {
  const world = makeWorld({ API_TOKEN: fake() });
  const file = world.write("log", "text");
  expect(search(world, [file, "absent"])).toMatchObject({ status: "fail", exitCode: 1 });
  expect(search(makeWorld(), [file])).toMatchObject({ summary: expect.stringContaining("no credential"), exitCode: 0 });
});

it("reports a secret in a file's name without printing it", () => {
  const [start, end] = [fake(), fake()];
  const world = makeWorld({ API_TOKEN: `${start}/${end}` });
  world.write(`logs/${start}/${end}.log`, "");
  world.write(`logs/${base64(`${start}/${end}`, "base64url")}`, "");
  const row = search(world, ["~/logs"]);
  expect(row.findings.map(({ file }) => path.basename(file))).toEqual(["[secret]", "[secret]"]);
  for (const part of [start, end, base64(start).slice(0, 20)]) expect(row.output).not.toContain(part);
});

it("bounds its findings, but names every variable", () => {
  const [common, rare] = [fake(), fake()];
  const world = makeWorld({ API_TOKEN: common, OTHER_TOKEN: rare });
  for (let index = 0; index < 50; index++) world.write(`logs/${index}`, `${common}\n`.repeat(1000));
  world.write("logs/last", rare);
  const { findings } = search(world, ["~/logs"]);
  expect(findings).toHaveLength(102);
  expect(findings.slice(-2)).toMatchObject([{ variable: "OTHER_TOKEN" }, { message: "and 150 more" }]);
});
