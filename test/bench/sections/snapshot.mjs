import { spawnSync } from "node:child_process";
import { atMost, BIN, milliseconds, printRow, times, variables } from "../harness.mjs";

const TARGET = 1.15;
const SCRIPT = ". .venv/bin/activate";

export default function snapshot(bench) {
  console.log("Median time to launch `true` in a Python venv, and its ratio to a plain launch");
  const env = variables(60);
  const succeeds = (program, ...args) => spawnSync(program, args, bench.spawnOptions()).status === 0;
  if (!succeeds("python3", "-m", "venv", "--without-pip", ".venv"))
    return console.log("Not measured: it needs python3.");
  bench.write(
    ".config/envgate/config.toml",
    `[profiles.venv]\ninit_script = "${SCRIPT}"\nwatch = [".venv/pyvenv.cfg"]`,
  );
  bench.write("project/.envrc", SCRIPT);

  const run = (...flags) => [process.execPath, BIN, "run", ...flags, "--", "true"];
  const rows = [
    { label: "plain, no configuration", argv: run(), env: { ...env, XDG_CONFIG_HOME: "/nonexistent" } },
    { label: "plain, same configuration", argv: run(), env },
    { label: "warm snapshot", argv: run("-p", "venv"), env, target: TARGET },
  ];
  if (succeeds("direnv", "allow")) rows.push({ label: "direnv exec", argv: ["direnv", "exec", ".", "true"], env });
  else console.log("direnv is not measured: it is not installed.");
  const medians = bench.time(rows);
  for (const [index, { label, target }] of rows.entries()) {
    const ratio = medians[index] / medians[0];
    printRow(label, milliseconds(medians[index]), times(ratio), ...(target ? [atMost(ratio, target, "x")] : []));
  }
}
