import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { atMost, BIN, milliseconds, nodes, printRow, times, variables } from "../harness.mjs";

const TARGET = 3.5;
const [FOLDERS, FILES_EACH] = [10_000, 10];

function fill(project) {
  for (let index = 0; index < FOLDERS; index++) {
    const folder = `${project}/packages/p${index % 100}/m${index}`;
    fs.mkdirSync(folder, { recursive: true });
    for (let file = 0; file < FILES_EACH; file++) fs.writeFileSync(`${folder}/f${file}.js`, "");
  }
}

export default function sandbox(bench) {
  if (spawnSync("bwrap", ["--unshare-user", "--ro-bind", "/", "/", "true"], bench.spawnOptions()).status !== 0) {
    console.log("The sandbox is NOT MEASURED: it needs bubblewrap and user namespaces.");
    return;
  }
  console.log("Median time of a launch with -p sandboxed and 60 variables, and its ratio to `node -e 0`");
  bench.write(".gitconfig", "[user]\nname = Sam\nemail = sam@example.com\n");
  bench.write("project/.env", "NAME=value\n");
  spawnSync("git", ["init", "-q"], bench.spawnOptions());
  const env = variables(60);
  // It fails if it can read the file, so a launch without the sandbox is never timed.
  const launch = [BIN, "run", "-p", "sandboxed", "--", "test", "!", "-s", ".env"];

  function measure(rounds, target) {
    for (const { node, version } of nodes()) {
      const commands = [["-e", "0"], launch].map((args) => ({ argv: [node, ...args], env }));
      const [bare, sandboxed] = bench.time(commands, rounds);
      const ratio = sandboxed / bare;
      printRow(
        `Node ${version}`,
        milliseconds(sandboxed),
        times(ratio),
        ...(target ? [atMost(ratio, target, "x")] : []),
      );
    }
  }

  console.log("A small repository");
  measure(21, TARGET);
  fill(bench.project);
  console.log(`${FOLDERS * FILES_EACH} files in ${FOLDERS} folders, searched at the start and at the exit`);
  measure(5);
  bench.write("project/.gitignore", "packages\n");
  console.log("The same files, ignored by git, so that the inventory searches as many as its limits allow");
  measure(5);
}
