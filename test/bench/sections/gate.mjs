import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { atMost, BIN, median, printRow } from "../harness.mjs";

const TARGET_MS = 5;
const ROUNDS = 500;
const SERVER = [process.execPath, path.resolve(import.meta.dirname, "../../support/tool-server.mjs")];

async function connect(command, args, env) {
  const client = new Client({ name: "bench", version: "0" });
  await client.connect(new StdioClientTransport({ command, args, env }));
  return client;
}

export default async function gate(bench) {
  console.log("Median time of a read call, directly and through the gate with the audit log on");
  bench.write(
    ".config/envgate/config.toml",
    `[profiles.default.tools.t]\ncommand = ${JSON.stringify(SERVER)}\nallow = ["*"]\nsecrets.TRACKER_TOKEN.env = "T"`,
  );
  fs.writeFileSync(`${bench.home}/claude`, '#!/bin/sh\nprintf "%s %s\\n" "$ENVGATE_CAPABILITY" "$1"; read line\n', {
    mode: 0o755,
  });
  const launch = spawn(
    process.execPath,
    [BIN, "run", "--", `${bench.home}/claude`],
    bench.spawnOptions({ T: "made-up-for-the-bench" }),
  );
  const [, capability, config] = /^(\w+) --mcp-config=(.*)/.exec(await once(launch.stdout, "data"));
  const { command, args } = JSON.parse(config).mcpServers.t;
  const { env } = bench.spawnOptions({ ENVGATE_CAPABILITY: capability });
  const clients = [await connect(SERVER[0], SERVER.slice(1), env), await connect(command, args, env)];

  const samples = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    for (const [index, client] of clients.entries()) {
      const start = performance.now();
      if ((await client.callTool({ name: "read_echo" })).isError) throw new Error("the call failed");
      samples[index].push(performance.now() - start);
    }
  }
  await Promise.all(clients.map((client) => client.close()));
  launch.stdin.end("\n");
  await once(launch, "exit");
  const [direct, gated] = samples.map(median);
  printRow("directly", `${direct.toFixed(2)} ms`);
  printRow(
    "through the gate",
    `${gated.toFixed(2)} ms`,
    `+${(gated - direct).toFixed(2)} ms`,
    atMost(gated - direct, TARGET_MS, " ms"),
  );
}
