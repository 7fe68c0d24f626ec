import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import readline from "node:readline";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { atMost, BIN, median, milliseconds, nodes, printRow } from "../harness.mjs";

const TARGET_MS = 3;
const TARGET_MIB = 100;
const STREAMS = 100;
const EVENTS = 200;
const EVENT = `data: ${JSON.stringify({ type: "content_block_delta", text: "word ".repeat(40) })}\n\n`;
/** About what an agent sends with its system prompt and tools. */
const PROMPT = JSON.stringify({ messages: "word ".repeat(20_000) });

/** Answers with one event, or for `?long` with a stream of about two seconds. */
async function startUpstream(key) {
  const server = http.createServer({ noDelay: true }, async (request, response) => {
    await text(request);
    response.writeHead(request.headers["x-api-key"] === key ? 200 : 401, { "content-type": "text/event-stream" });
    for (let sent = 1; request.url.endsWith("?long") && sent < EVENTS; sent++) {
      response.write(EVENT);
      await sleep(10);
    }
    response.end(EVENT);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { server, url: `http://127.0.0.1:${server.address().port}`, key };
}

/** The stand-in agent prints where the broker is, then waits for the end of its input. */
async function startBroker(bench, node, upstream) {
  const agent = ["sh", "-c", 'echo "$ANTHROPIC_BASE_URL $ANTHROPIC_API_KEY"; cat'];
  const options = bench.spawnOptions({ ANTHROPIC_BASE_URL: upstream.url, ANTHROPIC_API_KEY: upstream.key });
  const child = spawn(node, [BIN, "run", "-q", "-p", "isolated", "--agent", "claude", "--", ...agent], options);
  for await (const line of readline.createInterface({ input: child.stdout })) {
    const [url, key] = line.split(" ");
    return { child, url, key };
  }
  throw new Error(`the launch failed: ${await text(child.stderr)}`);
}

/** Returns the milliseconds to the first byte of the reply's body, once all of it has arrived. */
async function ask({ url, key }, isLong = false) {
  const start = performance.now();
  const options = { method: "POST", headers: { "x-api-key": key } };
  const request = http.request(`${url}/v1/messages${isLong ? "?long" : ""}`, options).end(PROMPT);
  const [reply] = await once(request, "response");
  let firstByte;
  let bytes = 0;
  for await (const chunk of reply) {
    firstByte ??= performance.now() - start;
    bytes += chunk.length;
  }
  if (reply.statusCode !== 200 || bytes !== EVENT.length * (isLong ? EVENTS : 1))
    throw new Error(`${url} answered ${reply.statusCode} with ${bytes} bytes`);
  return firstByte;
}

async function printFirstByte(upstream, broker) {
  const rounds = [];
  for (let round = 0; round < 201; round++) rounds.push([await ask(upstream), await ask(broker)]);
  const [direct, brokered] = [0, 1].map((index) => median(rounds.map((round) => round[index])));
  printRow("first byte, direct", milliseconds(direct));
  printRow("added by the broker", milliseconds(brokered - direct), atMost(brokered - direct, TARGET_MS, " ms"));
  printRow("added to its first request", milliseconds(rounds[0][1] - direct));
}

async function printMemory(broker) {
  if (process.platform !== "linux") return console.log("NOT MEASURED: memory is read from Linux's /proc.");
  await Promise.all(Array.from({ length: STREAMS }, () => ask(broker, true)));
  const peak = Number(/^VmHWM:\s*(\d+)/m.exec(fs.readFileSync(`/proc/${broker.child.pid}/status`, "utf8"))[1]) / 1024;
  printRow(`peak with ${STREAMS} streams`, `${peak.toFixed(1)} MiB`, atMost(peak, TARGET_MIB, " MiB"));
}

export default async function brokerSection(bench) {
  console.log("100 kB requests to a loopback upstream: median time to the first byte, and envgate's resident memory");
  const upstream = await startUpstream(randomBytes(16).toString("hex"));
  for (const { node, version } of nodes()) {
    console.log(`Node ${version}`);
    // A launch for each, so that the garbage of one measurement is not counted in the other.
    for (const measure of [(broker) => printFirstByte(upstream, broker), printMemory]) {
      const broker = await startBroker(bench, node, upstream);
      await measure(broker).finally(() => broker.child.stdin.end());
      await once(broker.child, "exit");
    }
  }
  upstream.server.close();
}
