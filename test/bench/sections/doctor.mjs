import { atMost, BIN, milliseconds, printRow, variables } from "../harness.mjs";

export default function doctor(bench) {
  console.log("Median time of a plain `doctor` with 60 variables");
  const [median] = bench.time([{ argv: [process.execPath, BIN, "doctor"], env: variables(60) }], 11);
  printRow("envgate doctor", milliseconds(median), atMost(median, 1000, " ms"));
}
