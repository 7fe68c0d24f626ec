import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { atMost, BIN, milliseconds, nodes, printRow, times, variables } from "../harness.mjs";

/** The most that a launch through a shim may take, as a multiple of `envgate run`. */
const TARGET = 1.1;

export default function shim(bench) {
  console.log("Median time to launch a stand-in agent that does nothing, with 60 variables, at the filter level");
  bench.write("bin/claude", "#!/bin/sh\n");
  fs.chmodSync(path.join(bench.home, "bin/claude"), 0o755);
  const shims = path.join(bench.home, ".local/share/envgate/shims");

  for (const { node, version } of nodes()) {
    console.log(`Node ${version}`);
    const env = { ...variables(60), PATH: `${shims}:${bench.home}/bin:${path.dirname(node)}:/usr/bin:/bin` };
    execFileSync(node, [BIN, "setup", "--level", "filter", "--yes"], bench.spawnOptions(env));
    const [direct, shimmed] = bench.time([
      { argv: [node, BIN, "run", "--", "claude"], env },
      { argv: [path.join(shims, "claude")], env },
    ]);
    printRow("envgate run -- claude", milliseconds(direct));
    printRow(
      "claude, through its shim",
      milliseconds(shimmed),
      times(shimmed / direct),
      atMost(shimmed / direct, TARGET, "x"),
    );
  }
}
