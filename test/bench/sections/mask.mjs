import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import readline from "node:readline";
import { buffer, text } from "node:stream/consumers";
import { atMost, BIN, median, milliseconds, nodes, printRow } from "../harness.mjs";

const TARGET_NEW_MS = 40;
const TARGET_REPEATED_MS = 15;
const TARGET_MIB = 400;
const ROUNDS = 9;
const RESULT_LENGTH = 16_000;
const RESULTS_IN_MEGABYTE = 60;
const MODULES = path.resolve(import.meta.dirname, "../../../node_modules");

const KEYS = Array.from({ length: 5000 }, (_, index) => `SERVICE_${index}_TOKEN=${randomBytes(20).toString("hex")}\n`);
const SECRET = KEYS[0].trim().split("=")[1];

/** Different pieces of the installed packages' code, each as long as a file that an agent reads. */
function piecesOfCode() {
  const pieces = new Set();
  const files = fs.readdirSync(MODULES, { recursive: true }).filter((file) => /\.[cm]?[jt]s$/.test(file));
  for (const file of files.sort().map((it) => path.join(MODULES, it))) {
    if (!fs.statSync(file).isFile()) continue;
    const code = fs.readFileSync(file, "utf8");
    for (let start = 0; start + RESULT_LENGTH <= code.length; start += RESULT_LENGTH) {
      pieces.add(code.slice(start, start + RESULT_LENGTH).toWellFormed());
    }
  }
  if (pieces.size < ROUNDS * RESULTS_IN_MEGABYTE) throw new Error("node_modules has too little code: run npm ci");
  return [...pieces];
}

/** A request with these tool results, and a last one that holds a secret. */
function conversation(results) {
  const messages = [...results, KEYS[0]].flatMap((content, index) => [
    { role: "assistant", content: [{ type: "tool_use", id: `t${index}`, name: "Bash", input: { command: "make" } }] },
    { role: "user", content: [{ type: "tool_result", tool_use_id: `t${index}`, content }] },
  ]);
  return Buffer.from(JSON.stringify({ messages }));
}

/** Answers whether it was sent the secret. */
async function startUpstream() {
  const server = http.createServer({ noDelay: true }, async (request, response) => {
    response.end(String((await buffer(request)).includes(SECRET)));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { server, url: `http://127.0.0.1:${server.address().port}` };
}

/** The stand-in agent prints where the broker is, then waits for the end of its input. */
async function startLaunch(bench, node, upstream, flags) {
  const agent = ["sh", "-c", 'echo "$ANTHROPIC_BASE_URL $ANTHROPIC_API_KEY"; cat'];
  const env = { ANTHROPIC_BASE_URL: upstream.url, ANTHROPIC_API_KEY: randomBytes(16).toString("hex") };
  const child = spawn(node, [BIN, "run", "-q", ...flags, "--agent", "claude", "--", ...agent], bench.spawnOptions(env));
  for await (const line of readline.createInterface({ input: child.stdout })) {
    const [url, key] = line.split(" ");
    return { child, url, key, isMasked: flags.includes("--mask") };
  }
  throw new Error(`the launch failed: ${await text(child.stderr)}`);
}

async function stopLaunch({ child }) {
  child.stdin.end();
  await once(child, "exit");
}

async function timeRequest({ url, key, isMasked }, body) {
  const start = performance.now();
  const options = { method: "POST", headers: { "x-api-key": key }, agent: false };
  const [reply] = await once(http.request(`${url}/v1/messages`, options).end(body), "response");
  const sawSecret = await text(reply);
  if (sawSecret !== String(!isMasked)) throw new Error(`the answer was ${reply.statusCode}: ${sawSecret}`);
  return performance.now() - start;
}

/** Milliseconds that envgate's main thread has run. Other work on the machine changes this less than elapsed time. */
const processorTime = ({ child }) => fs.readFileSync(`/proc/${child.pid}/schedstat`, "utf8").split(" ")[0] / 1e6;

async function printTimes(start, pieces) {
  const plain = await start(["--no-mask", "--agent-key", "broker"]);
  const masked = await start(["--mask"]);
  async function addedEachMegabyte(body) {
    const before = processorTime(masked) - processorTime(plain);
    const elapsed = (await timeRequest(masked, body)) - (await timeRequest(plain, body));
    const processor = processorTime(masked) - processorTime(plain) - before;
    return [elapsed, processor].map((time) => time / (body.length / 1e6));
  }
  function print(label, samples, target) {
    const [elapsed, processor] = [0, 1].map((column) => median(samples.map((sample) => sample[column])));
    printRow(label, milliseconds(elapsed), milliseconds(processor), atMost(elapsed, target, " ms"));
  }
  try {
    printRow("first request, all told", milliseconds(await timeRequest(masked, conversation([]))));
    // Each round takes every nth piece, so the rounds mix the same packages and share no text.
    const step = Math.floor(pieces.length / RESULTS_IN_MEGABYTE);
    const [fresh, repeated] = [[], []];
    for (let round = 0; round < ROUNDS; round++) {
      const body = conversation(pieces.filter((_, index) => index % step === round));
      fresh.push(await addedEachMegabyte(body));
      repeated.push(await addedEachMegabyte(body));
    }
    print("a megabyte of new text", fresh, TARGET_NEW_MS);
    print("a megabyte sent before", repeated, TARGET_REPEATED_MS);
  } finally {
    await Promise.all([plain, masked].map(stopLaunch));
  }
}

async function printPeakMemory(label, start, body) {
  const launch = await start(["--mask"]);
  try {
    const elapsed = await timeRequest(launch, body);
    const peak = fs.readFileSync(`/proc/${launch.child.pid}/status`, "utf8").match(/^VmHWM:\s*(\d+)/m)[1] / 1024;
    printRow(label, milliseconds(elapsed), `${peak.toFixed(0)} MiB`, atMost(peak, TARGET_MIB, " MiB"));
  } finally {
    await stopLaunch(launch);
  }
}

/** The packages have less code than this, so a first line makes each result differ. */
function sixtyMegabytes(pieces) {
  const results = [];
  for (let bytes = 0; bytes < 60e6; bytes += Buffer.byteLength(JSON.stringify(results.at(-1)))) {
    results.push(`// part ${results.length}\n${pieces[results.length % pieces.length]}`);
  }
  return conversation(results);
}

export default async function maskSection(bench) {
  if (process.platform !== "linux") return console.log("NOT MEASURED: this section reads Linux's /proc.");
  console.log("Median time that --mask adds to a brokered request, with 100 secrets: elapsed, and on the processor");
  console.log("For a large input: the time of one request, and envgate's peak memory");
  const pieces = piecesOfCode();
  const upstream = await startUpstream();
  try {
    for (const { node, version } of nodes()) {
      console.log(`Node ${version}`);
      const start = (flags) => startLaunch(bench, node, upstream, flags);
      bench.write("project/.env", KEYS.slice(0, 100).join(""));
      await printTimes(start, pieces);
      await printPeakMemory("a request of 60 MB", start, sixtyMegabytes(pieces));
      bench.write("project/.env", KEYS.join(""));
      await printPeakMemory("a .env of 5,000 keys, sent", start, conversation([KEYS.join("")]));
    }
  } finally {
    upstream.server.close();
  }
}
