import { atMost, BIN, milliseconds, printRow, times, variables } from "../harness.mjs";

const COUNTS = [100, 1_000, 10_000];

export default function scaling(bench) {
  console.log("Median time by number of variables. Ten times as many may take ten times as long.");
  const commands = COUNTS.map(variables).flatMap((env) => [
    { argv: [process.execPath, "-e", "0"], env },
    { argv: [process.execPath, BIN, "run", "--", "true"], env },
  ]);
  const medians = bench.time(commands, 11);

  printRow("", "node -e 0", "envgate", "growth");
  for (const [index, count] of COUNTS.entries()) {
    const [bare, envgate] = medians.slice(2 * index);
    const growth = envgate / medians[2 * index - 1];
    const verdict = index === 0 ? [] : [times(growth), atMost(growth, count / COUNTS[index - 1], "x")];
    printRow(`${count.toLocaleString("en")} variables`, milliseconds(bare), milliseconds(envgate), ...verdict);
  }
}
