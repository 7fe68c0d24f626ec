import { randomBytes } from "node:crypto";
import fs from "node:fs";
import { atMost, BIN, milliseconds, nodes, printRow, times, variables } from "../harness.mjs";

const TARGET = 3;

export default function isolated(bench) {
  console.log("Median time of a launch with -p isolated and 60 variables, and its ratio to `node -e 0`");
  // The stand-in fails unless it was given a placeholder, so a launch without the broker is never timed.
  bench.write("bin/claude", '#!/bin/sh\ncase "$ANTHROPIC_API_KEY" in envgate-placeholder-*) ;; *) exit 1 ;; esac\n');
  fs.chmodSync(`${bench.home}/bin/claude`, 0o755);
  bench.write(".gitconfig", "[user]\nname = Sam\nemail = sam@example.com\n");
  const env = {
    ...variables(60),
    PATH: `${bench.home}/bin:/usr/bin:/bin`,
    ANTHROPIC_API_KEY: randomBytes(16).toString("hex"),
  };
  const launch = (command) => [BIN, "run", "-p", "isolated", "--", command];
  const rows = [
    { label: "node -e 0", args: ["-e", "0"] },
    { label: "true", args: launch("true"), target: TARGET },
    { label: "a stand-in claude with a key", args: launch("claude"), target: TARGET },
  ];

  for (const { node, version } of nodes()) {
    console.log(`Node ${version}`);
    const commands = rows.map(({ args }) => ({ argv: [node, ...args], env }));
    const medians = bench.time(commands, 21);
    for (const [index, { label, target }] of rows.entries()) {
      const ratio = medians[index] / medians[0];
      printRow(label, milliseconds(medians[index]), times(ratio), ...(target ? [atMost(ratio, target, "x")] : []));
    }
  }
}
