import { spawnSync } from "node:child_process";
import { atMost, BIN, median, nodes, printRow, variables } from "../harness.mjs";

const TARGET_MIB = 55;

/** Once its parent has gone idle, the command prints that parent's status. */
const PRINT_PARENT = ["sh", "-c", "sleep 1; cat /proc/$PPID/status"];

function supervisorMebibytes(bench, node) {
  // A fourth descriptor makes envgate stay, even where Node could replace its process.
  const options = { ...bench.spawnOptions(variables(60)), encoding: "utf8" };
  const argv = ["-c", 'exec "$@" 3</dev/null', "sh", node, BIN, "run", "--", ...PRINT_PARENT];
  const { pid, stdout, stderr } = spawnSync("sh", argv, options);
  const field = (name) => Number(stdout.match(new RegExp(`^${name}:\\s*(\\d+)`, "m"))?.[1]);
  if (field("Pid") !== pid) throw new Error(`envgate did not stay as the command's parent: ${stderr}`);
  return field("VmRSS") / 1024;
}

export default function memory(bench) {
  if (process.platform !== "linux") return console.log("NOT MEASURED: this section reads Linux's /proc.");
  console.log("Resident memory of a supervisor while its command runs, median of 3");
  for (const { node, version } of nodes()) {
    const resident = median(Array.from({ length: 3 }, () => supervisorMebibytes(bench, node)));
    printRow(`Node ${version}`, `${resident.toFixed(1)} MiB`, atMost(resident, TARGET_MIB, " MiB"));
  }
}
