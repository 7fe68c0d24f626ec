import { spawnSync } from "node:child_process";
import { randomBytes, randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { buffer } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { pack } from "tar-stream";
import { atMost, BIN, median, printRow, variables } from "../harness.mjs";

const TARGET_MIB = 150;
const MEGABYTE = 1e6;

const noise = (bytes, code) => randomBytes(bytes).toString(code);

/** Build output, requests and an agent's transcript, so that escapes and base64 are as common as in real logs. */
const LINES = [
  (index) => `2025-01-01T12:00:00.${index % 1000}Z INFO compiled src/module-${index}.ts in ${index % 97} ms`,
  (index) => `GET /v1/search?q=build%20step%20${index}&next=%2Fjobs%2F${noise(8, "hex")} 200`,
  (index) => JSON.stringify({ role: "tool", content: `ran "test ${index}"\n\tok\n`, id: noise(30, "base64") }),
];

function logBlock() {
  const lines = Array.from({ length: 20_000 }, (_, index) => LINES[index % LINES.length](index));
  return Buffer.alloc(MEGABYTE, lines.join("\n"));
}

/** The file ends with `secret`, so that finding it shows that all of it was read. */
function writeLog(file, megabytes, secret) {
  const block = logBlock();
  fs.writeFileSync(file, "");
  for (let written = 0; written < megabytes; written++) fs.appendFileSync(file, block);
  // Flushed, so that writing it out does not compete with the search.
  fs.appendFileSync(file, `\n${btoa(secret)}\n`, { flush: true });
}

/** A .tar.gz of logs of 100 kB each. Gzip streams may follow each other, so one megabyte is compressed only once. */
async function writeArchive(file, megabytes, secret) {
  const tarOf = async (contents) => {
    const archive = pack();
    for (const [index, content] of contents.entries()) archive.entry({ name: `logs/${index}.log` }, content);
    archive.finalize();
    return buffer(archive);
  };
  const block = logBlock();
  const logs = Array.from({ length: 10 }, (_, index) => block.subarray(index * 1e5, (index + 1) * 1e5));
  const withoutEnd = gzipSync((await tarOf(logs)).subarray(0, -1024));
  fs.writeFileSync(file, "");
  for (let written = 0; written < megabytes; written++) fs.appendFileSync(file, withoutEnd);
  fs.appendFileSync(file, gzipSync(await tarOf([btoa(secret)])), { flush: true });
}

const KINDS = [
  { kind: "log", write: writeLog, target: 150 },
  { kind: ".tar.gz", write: writeArchive, target: 60 },
];

/** A conversation as Claude records it: source code, command output, ids and signed thinking. */
function transcript(cwd) {
  const sources = path.join(path.dirname(BIN), "../src/credentials");
  const texts = fs.readdirSync(sources, { recursive: true }).filter((name) => name.endsWith(".ts"));
  const records = texts.flatMap((name, index) =>
    [
      { type: "thinking", thinking: `I should read ${name} next.`, signature: noise(600, "base64") },
      { type: "tool_result", content: fs.readFileSync(path.join(sources, name), "utf8") },
      { type: "tool_result", content: LINES.map((line) => line(index)).join("\n") },
    ].map((block) => ({ cwd, uuid: randomUUID(), timestamp: new Date(), message: { content: [block] } })),
  );
  return records.map((record) => `${JSON.stringify(record)}\n`).join("");
}

/** Ten projects with a .env file each. The last conversation has a secret of one of them. */
function writeTranscripts(bench, megabytes) {
  const secrets = Array.from({ length: 10 }, () => noise(18, "base64url"));
  for (const [index, secret] of secrets.entries()) bench.write(`code/${index}/.env`, `APP_${index}_SECRET=${secret}\n`);
  const texts = secrets.map((_, index) => transcript(path.join(bench.home, `code/${index}`)).repeat(3));
  let bytes = 0;
  for (let index = 0; bytes < megabytes * MEGABYTE; index++) {
    bench.write(`.claude/projects/${index % 10}/${index}.jsonl`, texts[index % 10]);
    bytes += texts[index % 10].length;
  }
  bench.write(".claude/projects/9/last.jsonl", `${JSON.stringify({ content: secrets[9] })}\n`);
  spawnSync("sync");
}

/** Ten changed files in a repository of 2,000, with a .env file. */
function stageOrdinaryCommit(bench, env) {
  const cwd = path.join(bench.home, "repository");
  const code = fs.readFileSync(import.meta.filename, "utf8");
  const identity = ["-c", "user.name=a", "-c", "user.email=a@example.com"];
  const git = (...args) => spawnSync("git", [...identity, ...args], { ...bench.spawnOptions(env), cwd });
  const writeFiles = (amount, note) => {
    for (let index = 0; index < amount; index++)
      bench.write(`repository/src/${index % 100}/${index}.js`, code + note + index);
  };
  writeFiles(2000, "// first");
  bench.write("repository/.gitignore", ".env\n");
  bench.write("repository/.env", `APP_SECRET=${noise(18, "hex")}\n`);
  for (const args of [["init"], ["add", "."], ["commit", "-qm", "one"]]) git(...args);
  writeFiles(10, "// second");
  git("add", ".");
  return cwd;
}

export default async function leaks(bench) {
  const env = variables(300);
  const file = path.join(bench.home, "build.log");
  bench.write(
    "peak.cjs",
    'process.on("exit", () => require("fs").writeSync(2, String(process.resourceUsage().maxRSS)));',
  );

  /** Throws unless the search reports `variable`, or without one nothing. */
  function measure(words, variable, cwd) {
    const args = ["-r", path.join(bench.home, "peak.cjs"), BIN, "leaks", "--json", ...words];
    const options = { ...bench.spawnOptions(env), encoding: "utf8", ...(cwd && { cwd }) };
    const start = performance.now();
    const { stdout, stderr } = spawnSync(process.execPath, args, options);
    const seconds = (performance.now() - start) / 1000;
    const [{ findings }] = JSON.parse(stdout).checks;
    if (findings[0]?.variable !== variable) throw new Error(`the search did not give ${variable ?? "a pass"}`);
    return { seconds, mebibytes: Number(/\d+$/.exec(stderr)?.[0]) / 1024 };
  }

  function printSpeed(label, megabytes, target, run) {
    const runs = Array.from({ length: 3 }, run);
    const speed = megabytes / median(runs.map(({ seconds }) => seconds));
    const peak = Math.max(...runs.map(({ mebibytes }) => mebibytes));
    const verdict = `  target ${target} MB/s: ${speed >= target ? "met" : "MISSED"}`;
    printRow(`${megabytes} MB ${label}, speed`, `${speed.toFixed(0)} MB/s`, verdict);
    printRow(`${megabytes} MB ${label}, memory`, `${peak.toFixed(0)} MiB`, atMost(peak, TARGET_MIB, " MiB"));
  }

  console.log("A whole `envgate leaks` with 30 credentials: median speed and highest memory of 3");
  const cases = KINDS.flatMap((kind) => [100, 1000].map((megabytes) => ({ ...kind, megabytes })));
  for (const { kind, write, target, megabytes } of cases) {
    await write(file, megabytes, env.SERVICE_0_API_KEY);
    printSpeed(kind, megabytes, target, () => measure([file], "SERVICE_0_API_KEY"));
  }
  fs.rmSync(file);
  writeTranscripts(bench, 1000);
  printSpeed("sweep", 1000, 100, () => measure([], "APP_9_SECRET"));
  fs.rmSync(path.join(bench.home, ".claude/projects"), { recursive: true });

  const repository = stageOrdinaryCommit(bench, env);
  const times = Array.from({ length: 9 }, () => 1000 * measure(["--staged"], undefined, repository).seconds);
  printRow("--staged, 10 of 2,000 files", `${median(times).toFixed(0)} ms`, atMost(median(times), 500, " ms"));
}
