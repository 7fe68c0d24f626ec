import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { buildSync } from "esbuild";
import { atMost, BIN, median, milliseconds, nodes, printRow, times, variables } from "../harness.mjs";

const LAUNCH_TARGET = 1.7;
const TARGET_MB_PER_SECOND = 50;
const MEGABYTE = 1e6;

/** Short records, which are the slowest to verify. It stops a little early, so that the launches do not rotate it. */
const FILL = `
import { statSync } from "node:fs";
import { appendEvent } from "./append";
const [folder, bytes] = process.argv.slice(2);
do {
  for (let id = 0; id < 500; id++)
    appendEvent(folder, { launch: "0123456789abcdef", event: "response", id, route: "api", status: 200, ms: 9 }, id === 499);
} while (statSync(folder + "/audit.jsonl").size < bytes - 500_000);`;

export default function audit(bench) {
  const [filler, peak] = ["fill.cjs", "peak.cjs"].map((name) => path.join(bench.home, name));
  const stdin = { contents: FILL, resolveDir: path.resolve(BIN, "../../src/protections/audit") };
  buildSync({ stdin, bundle: true, platform: "node", outfile: filler });
  bench.write(peak, 'process.on("exit", () => require("fs").writeSync(2, String(process.resourceUsage().maxRSS)));');
  bench.write("off/envgate/config.toml", '[profiles.default]\naudit = "off"\n');
  const stateOf = (megabytes) => ({ XDG_STATE_HOME: path.join(bench.home, `state-${megabytes}`) });
  const folderOf = (megabytes) => path.join(stateOf(megabytes).XDG_STATE_HOME, "envgate/audit");

  function verify(megabytes) {
    const options = { ...bench.spawnOptions(stateOf(megabytes)), encoding: "utf8" };
    const start = performance.now();
    const { status, stdout, stderr } = spawnSync(process.execPath, ["-r", peak, BIN, "audit", "verify"], options);
    if (status !== 0) throw new Error(`audit verify failed: ${stdout}${stderr}`);
    return { seconds: (performance.now() - start) / 1000, mebibytes: Number(stderr) / 1024 };
  }

  console.log("A whole `audit verify`: median speed and highest memory of 3");
  for (const megabytes of [25, 100]) {
    spawnSync(process.execPath, [filler, folderOf(megabytes), String(megabytes * MEGABYTE)], bench.spawnOptions());
    const { size } = fs.statSync(path.join(folderOf(megabytes), "audit.jsonl"));
    const runs = Array.from({ length: 3 }, () => verify(megabytes));
    const speed = size / MEGABYTE / median(runs.map(({ seconds }) => seconds));
    const memory = Math.max(...runs.map(({ mebibytes }) => mebibytes));
    const verdict = `  target ${TARGET_MB_PER_SECOND} MB/s: ${speed >= TARGET_MB_PER_SECOND ? "met" : "MISSED"}`;
    printRow(`${megabytes} MB`, `${speed.toFixed(0)} MB/s`, `${memory.toFixed(0)} MiB`, verdict);
  }

  const launch = (label, mode, megabytes) => ({
    label,
    args: [BIN, "run", "--", "true"],
    env: { ...variables(60), ...stateOf(megabytes), XDG_CONFIG_HOME: path.join(bench.home, mode) },
    target: mode === "on" && LAUNCH_TARGET,
  });
  const rows = [
    { label: "node -e 0", args: ["-e", "0"], env: variables(60) },
    launch("audit = off, in a config file", "off", 0),
    launch("an empty log", "on", 0),
    launch("a 100 MB log", "on", 100),
  ];
  for (const { node, version } of nodes()) {
    console.log(`Median time to launch \`true\` on Node ${version}, and its ratio to \`node -e 0\``);
    const medians = bench.time(rows.map(({ args, env }) => ({ argv: [node, ...args], env })));
    for (const [index, { label, target }] of rows.entries()) {
      const ratio = medians[index] / medians[0];
      printRow(label, milliseconds(medians[index]), times(ratio), ...(target ? [atMost(ratio, target, "x")] : []));
    }
  }
}
