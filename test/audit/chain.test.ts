import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { expect, it, onTestFinished, vi } from "vitest";
import { archiveLog } from "../../src/protections/audit/archive";
import { verifyLog } from "../../src/protections/audit/verify";
import { itWith } from "../support/extras";
import { ROOT } from "../support/world";
import { DAY, exitOf, makeLog, SMALL } from "./support";

/** As docs/audit.md words it, with none of the log's own code. */
const hashOf = (line) => createHash("sha256").update(Buffer.from(line).subarray(0, -76)).update("}").digest("hex");
const edit = (line) => line.replace('"code":0', '"code":1');
const forge = (line) => edit(line).replace(/\w{64}(?="\}\n)/, hashOf(edit(line)));

function skipDays(days) {
  onTestFinished(() => void vi.useRealTimers());
  vi.setSystemTime(Date.now() + days * DAY);
}

it("writes the documented form, privately and across rotations", () => {
  const log = makeLog(10, SMALL);
  log.append(exitOf('é\u2028\ud800\n","hash":"'), true);
  log.append(exitOf("long".repeat(50_000)));
  let prev = "0".repeat(64);
  for (const [index, line] of log.lines().entries()) {
    expect(line).toMatch(new RegExp(`^{"version":1,"seq":${index + 1},"time":"[\\d-]{10}T[\\d:.]{12}Z",`));
    expect(line.endsWith(`,"prev":"${prev}","hash":"${hashOf(line)}"}\n`)).toBe(true);
    prev = hashOf(line);
  }
  expect(verifyLog(log.folder)).toMatchObject({ records: 12, files: 3, hash: prev, broken: undefined });
  for (const name of fs.readdirSync(log.folder))
    expect(fs.statSync(path.join(log.folder, name)).mode & 0o777).toBe(0o600);
});

it.each(["2025-01-02T03:04:05.006Z", "2031-12-31T23:59:59.999Z"])("stamps a record %s", (time) => {
  onTestFinished(() => void vi.useRealTimers());
  vi.setSystemTime(time);
  expect(makeLog(1).records()).toMatchObject([{ time }]);
});

itWith("sha256sum")("agrees with the command in the docs", () => {
  const log = makeLog(2);
  const [command] = /^head -n 1 .*/m.exec(fs.readFileSync(path.join(ROOT, "docs/audit.md"), "utf8"));
  expect(log.world.exec("sh", ["-c", command], { cwd: log.folder }).stdout).toContain(log.records()[0].hash);
});

it.each([
  ["an edit", 3, (lines) => lines.with(2, edit(lines[2]))],
  ["an edit with a new hash", 3, (lines) => lines.with(2, forge(lines[2]))],
  ["an edit of the last record with a new hash", 5, (lines) => lines.with(4, forge(lines[4]))],
  ["a removal", 2, (lines) => lines.toSpliced(1, 1)],
  ["a swap", 2, (lines) => lines.with(1, lines[2]).with(2, lines[1])],
  ["a repeat", 3, (lines) => lines.toSpliced(2, 0, lines[1])],
  ["a blank line", 3, (lines) => lines.toSpliced(2, 0, "\n")],
  ["a line of any length", 3, (lines) => lines.toSpliced(2, 0, "x".repeat(9e6))],
  ["a cut at the start", 1, (lines) => lines.slice(2)],
  ["a cut at the end", 4, (lines) => lines.slice(0, 3)],
  ["a cut inside the last record", 5, (lines) => lines.with(4, lines[4].slice(0, -9))],
  ["an emptied file", 1, () => []],
  ["a foreign last line", 6, (lines) => [...lines, "{}\n"]],
])("names the record after %s, and then refuses appends", (_, record, change) => {
  const log = makeLog(5);
  log.rewrite(log.active, change);
  expect(verifyLog(log.folder).broken).toMatchObject({ record });
  expect(() => log.append()).toThrow(/audit log is broken/);
});

it.each([
  ["the file", (log) => fs.rmSync(log.active)],
  ["the folder", (log) => fs.rmSync(log.folder, { recursive: true })],
  ["the head", (log) => fs.rmSync(`${log.folder}/head`)],
  ["the head's text", (log) => fs.writeFileSync(`${log.folder}/head`, "null")],
  ["the last record", (log) => log.rewrite(log.active, (lines) => lines.slice(0, -1))],
  ["the last record's text", (log) => log.rewrite(log.active, (lines) => lines.with(-1, edit(lines.at(-1))))],
])("notices the loss of %s in an append and in verify, until it is archived", (_, damage) => {
  const [appended, verified] = [makeLog(3), makeLog(3)];
  for (const log of [appended, verified]) damage(log);
  expect(() => appended.append()).toThrow(/audit log is broken/);
  expect(verifyLog(verified.folder).broken).toBeDefined();
  expect(fs.existsSync(`${archiveLog(verified.folder)}/broken`)).toBe(true);
  verified.append();
  expect(verified.records()).toMatchObject([{ event: "archive", intact: false }, { event: "exit" }]);
  expect(verifyLog(verified.folder).broken).toBeUndefined();
});

it.each([
  ["an edit in", 6, (log) => log.rewrite(log.files()[1], (lines) => lines.with(1, edit(lines[1])))],
  ["the loss of the first", 1, (log) => fs.rmSync(log.files()[0])],
  ["the loss of a later", 5, (log) => fs.rmSync(log.files()[1])],
])("finds %s rotated file", (_, record, damage) => {
  const log = makeLog(10, SMALL);
  damage(log);
  expect(verifyLog(log.folder).broken).toMatchObject({ record });
});

it.each([20, 2000])("repairs a torn line of %i bytes, and records that", (bytes) => {
  const log = makeLog(2);
  fs.appendFileSync(log.active, '{"version":1,"seq":3'.padEnd(bytes, "x"));
  expect(verifyLog(log.folder)).toMatchObject({ records: 2, tornBytes: bytes, broken: undefined });
  log.append();
  expect(log.records().slice(2)).toMatchObject([{ event: "repair", bytes, lock: false }, { event: "exit" }]);
  expect(verifyLog(log.folder)).toMatchObject({ records: 4, tornBytes: 0, broken: undefined });
});

it("prunes files 30 days after their rotation, and still finds a cut at the new start", () => {
  const log = makeLog(5, SMALL);
  skipDays(29);
  for (let index = 0; index < 4; index++) log.append();
  expect(verifyLog(log.folder)).toMatchObject({ first: 1, files: 3 });
  skipDays(2);
  log.append();
  expect(log.files()).toHaveLength(2);
  expect(log.records().at(-2)).toMatchObject({ event: "prune", through: 4 });
  expect(verifyLog(log.folder)).toMatchObject({ first: 5, last: 11, broken: undefined });
  fs.rmSync(log.files()[0]);
  expect(verifyLog(log.folder).broken).toMatchObject({ record: 5 });
});

it("says why it cannot write", () => {
  const log = makeLog();
  log.world.write(".local/state", "");
  expect(() => log.append()).toThrow(/cannot write the audit log in .* \(ENOTDIR\)/);
});
