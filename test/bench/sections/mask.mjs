import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import readline from "node:readline";
import { buffer, text } from "node:stream/consumers";
import { atMost, BIN, median, milliseconds, nodes, printRow } from "../harness.mjs";

const TARGET_MS = 20;
const SECRETS = Array.from({ length: 100 }, () => randomBytes(20).toString("hex"));
const MEGABYTES = [1, 4, 16];
const ROUNDS = 11;

/** A conversation whose tool results are source code. Each megabyte holds every secret once. */
function conversation(megabytes) {
  const code = fs.readFileSync(import.meta.filename, "utf8");
  const message = (content) => ({ role: "user", content: [{ type: "tool_result", content }] });
  const count = Math.floor(1e6 / JSON.stringify(message(code)).length);
  const dotenv = SECRETS.map((secret, index) => `SERVICE_${index}_TOKEN=${secret}`).join("\n");
  const megabyte = [message(dotenv), ...Array.from({ length: count - 1 }, () => message(code))];
  return Buffer.from(JSON.stringify({ messages: Array.from({ length: megabytes }, () => megabyte).flat() }));
}

/** Answers whether it was sent a secret. */
async function startUpstream() {
  const server = http.createServer({ noDelay: true }, async (request, response) => {
    response.end(String((await buffer(request)).lastIndexOf(SECRETS[0]) >= 0));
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

async function timeRequest({ url, key, isMasked }, body) {
  const start = performance.now();
  const request = http.request(`${url}/v1/messages`, { method: "POST", headers: { "x-api-key": key } }).end(body);
  const [reply] = await once(request, "response");
  const sawSecret = await text(reply);
  if (sawSecret !== String(!isMasked)) throw new Error(`the upstream answered ${sawSecret}`);
  return performance.now() - start;
}

export default async function maskSection(bench) {
  console.log("Median time that --mask adds to a brokered request, with 100 secrets: in all, and a megabyte");
  bench.write("project/.env", SECRETS.map((secret, index) => `SERVICE_${index}_TOKEN=${secret}\n`).join(""));
  const upstream = await startUpstream();
  for (const { node, version } of nodes()) {
    console.log(`Node ${version}`);
    const plain = await startLaunch(bench, node, upstream, ["--agent-key", "broker"]);
    const masked = await startLaunch(bench, node, upstream, ["--mask"]);
    try {
      printRow("first request, all told", milliseconds(await timeRequest(masked, JSON.stringify(SECRETS))));
      for (const megabytes of MEGABYTES) {
        const body = conversation(megabytes);
        const added = [];
        for (let round = 0; round < ROUNDS; round++) {
          added.push((await timeRequest(masked, body)) - (await timeRequest(plain, body)));
        }
        const each = median(added) / (body.length / 1e6);
        printRow(`${megabytes} MB`, milliseconds(median(added)), milliseconds(each), atMost(each, TARGET_MS, " ms"));
      }
    } finally {
      for (const { child } of [plain, masked]) {
        child.stdin.end();
        await once(child, "exit");
      }
    }
  }
  upstream.server.close();
}
