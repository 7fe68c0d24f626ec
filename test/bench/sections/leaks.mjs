import { spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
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

export default async function leaks(bench) {
  const env = variables(300);
  const file = path.join(bench.home, "build.log");
  bench.write(
    "peak.cjs",
    'process.on("exit", () => require("fs").writeSync(2, String(process.resourceUsage().maxRSS)));',
  );
  const args = ["-r", path.join(bench.home, "peak.cjs"), BIN, "doctor", "--json", "--leaks", file];

  function measure() {
    const start = performance.now();
    const { stdout, stderr } = spawnSync(process.execPath, args, { ...bench.spawnOptions(env), encoding: "utf8" });
    const seconds = (performance.now() - start) / 1000;
    const { findings } = JSON.parse(stdout).checks.find(({ id }) => id === "leak.artefacts");
    if (findings[0]?.variable !== "SERVICE_0_API_KEY") throw new Error("the planted credential was not found");
    return { seconds, mebibytes: Number(/\d+$/.exec(stderr)?.[0]) / 1024 };
  }

  console.log("A whole `doctor --leaks` with 30 credentials: median speed and highest memory of 3");
  const cases = KINDS.flatMap((kind) => [100, 1000].map((megabytes) => ({ ...kind, megabytes })));
  for (const { kind, write, target, megabytes } of cases) {
    await write(file, megabytes, env.SERVICE_0_API_KEY);
    const runs = Array.from({ length: 3 }, measure);
    const speed = megabytes / median(runs.map(({ seconds }) => seconds));
    const peak = Math.max(...runs.map(({ mebibytes }) => mebibytes));
    const verdict = `  target ${target} MB/s: ${speed >= target ? "met" : "MISSED"}`;
    printRow(`${megabytes} MB ${kind}, speed`, `${speed.toFixed(0)} MB/s`, verdict);
    printRow(`${megabytes} MB ${kind}, memory`, `${peak.toFixed(0)} MiB`, atMost(peak, TARGET_MIB, " MiB"));
  }
}
