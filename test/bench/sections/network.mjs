import { execFile, spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import https from "node:https";
import { createRequire } from "node:module";
import path from "node:path";
import { promisify } from "node:util";
import { buildSync } from "esbuild";
import { atMost, BIN, median, milliseconds, nodes, printRow, times, variables } from "../harness.mjs";

/** envgate's own certificate authority, built into the bench's home. */
function loadAuthority(bench) {
  const outfile = path.join(bench.home, "authority.cjs");
  const source = path.resolve(import.meta.dirname, "../../../src/protections/proxy/network/authority.ts");
  buildSync({ entryPoints: [source], bundle: true, platform: "node", outfile });
  return createRequire(import.meta.url)(outfile).Authority;
}

const DOWNLOAD_MIB = 512;
const CONNECTIONS = 500;
const TARGETS = { downloadTime: 2, addedMs: 5, mebibytes: 150, launch: 7 };
const BLOCK = randomBytes(2 ** 20);

/** Sends as many MiB as the path says. `/hold` answers once all the connections are open, and reports then. */
async function startHost(authority, whenAllAreOpen) {
  const held = [];
  const server = https.createServer(authority.leafFor("localhost"), async ({ url }, response) => {
    response.setHeader("content-type", "application/octet-stream");
    if (url === "/hold") {
      if (held.push(response) < CONNECTIONS) return;
      whenAllAreOpen();
      for (const each of held.splice(0)) each.end(BLOCK.subarray(0, 1000));
      return;
    }
    for (let left = Number(url.slice(1)); left > 0; left--) if (!response.write(BLOCK)) await once(response, "drain");
    response.end("end");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server;
}

export default async function network(bench) {
  if (spawnSync("bwrap", ["--unshare-user", "--ro-bind", "/", "/", "true"], bench.spawnOptions()).status !== 0) {
    console.log("The network is NOT MEASURED: it needs bubblewrap and user namespaces.");
    return;
  }
  const Authority = loadAuthority(bench);
  const authority = new Authority([{ name: "localhost" }]);
  let envgatePid;
  let resident;
  const readResident = () => {
    resident = Number(/^VmHWM:\s*(\d+)/m.exec(readFileSync(`/proc/${envgatePid}/status`, "utf8"))[1]) / 1024;
  };
  const servers = [await startHost(authority, readResident), await startHost(authority, readResident)];
  const [tunnelled, bound] = servers.map((server) => server.address().port);
  bench.write("project/ca.pem", authority.certificate);
  bench.write("bound.toml", `[profiles.default.secrets]\nKEY = { env = "KEY", hosts = ["localhost:${bound}"] }`);
  const env = { KEY: randomBytes(20).toString("hex"), SSL_CERT_FILE: `${bench.project}/ca.pem` };
  const launch = [BIN, "run", "--config", `${bench.home}/bound.toml`, "--guard", `--allow-host=localhost:${tunnelled}`];

  /** Runs a script with curl, directly or under the allowlist, and gives the numbers that it prints. */
  async function numbersFrom(script, isProxied) {
    const curl = `get() { curl -fsS --noproxy "" -H "Authorization: Bearer $KEY" "$@"; }; set -e; ${script}`;
    const [program, ...args] = [...(isProxied ? [process.execPath, ...launch, "--"] : []), "sh", "-c", curl];
    const running = promisify(execFile)(program, args, bench.spawnOptions(env));
    envgatePid = running.child.pid;
    return (await running).stdout.trim().split("\n").map(Number);
  }

  const kinds = [
    ["tunnelled", tunnelled],
    ["bound", bound],
  ];
  const seconds = (url) => `get -o /dev/null -w '%{time_total}\\n' "${url}"`;
  async function medians(script) {
    const samples = [[], []];
    for (let round = 0; round < 3; round++)
      for (const side of [0, 1]) samples[side].push(...(await numbersFrom(script, side === 1)));
    return samples.map(median);
  }

  console.log(`A download of ${DOWNLOAD_MIB} MiB: directly, under the allowlist, and the ratio of the times`);
  for (const [kind, port] of kinds) {
    const [direct, proxied] = await medians(seconds(`https://localhost:${port}/${DOWNLOAD_MIB}`));
    const rates = [direct, proxied].map((time) => `${Math.round(DOWNLOAD_MIB / time)} MiB/s`);
    const verdict = kind === "tunnelled" ? atMost(proxied / direct, TARGETS.downloadTime, "x") : "";
    printRow(kind, ...rates, times(proxied / direct), verdict);
  }

  console.log("Median time added to a request on a warm connection");
  for (const [kind, port] of kinds) {
    const [direct, proxied] = await medians(seconds(`https://localhost:${port}/0#[1-200]`));
    const added = (proxied - direct) * 1000;
    printRow(kind, milliseconds(added), atMost(added, TARGETS.addedMs, " ms"));
  }

  console.log(`envgate's peak memory with ${CONNECTIONS} connections open`);
  for (const [kind, port] of kinds) {
    // One curl opens 300 connections at most.
    const half = `get -Z --parallel-immediate --parallel-max 300 --no-progress-meter -o /dev/null`;
    const url = `"https://localhost:${port}/hold#[1-${CONNECTIONS / 2}]"`;
    await numbersFrom(`${half} ${url} & ${half} ${url}; wait $!`, true);
    printRow(kind, `${resident.toFixed(1)} MiB`, atMost(resident, TARGETS.mebibytes, " MiB"));
  }
  for (const server of servers) server.close();

  console.log("Median time of a launch with --guard, a grant and the allowlist, and its ratio to `node -e 0`");
  spawnSync("git", ["init", "-q"], bench.spawnOptions());
  const granted = [BIN, "run", "--guard", "--grant", "github", "--allow-host", "@npm", "--", "printenv", "HTTPS_PROXY"];
  for (const { node, version } of nodes()) {
    const commands = [["-e", "0"], granted].map((args) => ({
      argv: [node, ...args],
      env: { ...variables(60), GH_TOKEN: env.KEY },
    }));
    const [bare, launched] = bench.time(commands, 21);
    const ratio = launched / bare;
    printRow(`Node ${version}`, milliseconds(launched), times(ratio), atMost(ratio, TARGETS.launch, "x"));
  }
}
