import { execFileSync, spawn, spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { atMost, BIN, EXTRAS, milliseconds, nodes, printRow, times } from "../harness.mjs";

const AGENTS = `${EXTRAS}/agents/node_modules/.bin`;
const ROUNDS = 15;
const CLAUDE = ["claude", "-p", "go", "--allowedTools", "Bash"];
const LEVELS = [
  { label: "the default mask", flags: [], target: 1.4 },
  { label: "--guard", flags: ["--guard"], target: 1.75 },
];

/** A real agent is run only where it can reach nothing but the mock. */
function runInOwnNetwork() {
  const main = path.resolve(import.meta.dirname, "../main.mjs");
  const asRoot = process.getuid() === 0 ? [] : ["--map-root-user"];
  const script = 'ip link set lo up && "$0" "$1" task | tail -n +5';
  const options = { stdio: "inherit", env: { PATH: "/usr/bin:/bin:/usr/sbin:/sbin" } };
  execFileSync("unshare", [...asRoot, "--net", "sh", "-c", script, process.execPath, main], options);
}

export default async function task(bench) {
  if (!fs.existsSync(`${AGENTS}/claude`)) return console.log("Not measured: .ci/install-extras installs Claude Code.");
  if (Object.keys(os.networkInterfaces()).join() !== "lo") return runInOwnNetwork();
  console.log("Median time of a whole task of the real Claude Code, which runs `cat .env` for a mock model");
  const [secret, key] = [randomBytes(20).toString("hex"), randomBytes(20).toString("hex")];
  bench.write("project/.env", `PORT=3000\nAPI_TOKEN=${secret}\n`);
  execFileSync("git", ["init", "-q"], bench.spawnOptions());
  const model = spawn(process.execPath, [path.resolve(import.meta.dirname, "../task-model.mjs")], { env: {} });
  try {
    const port = Number(await once(model.stdout, "data"));
    const env = {
      PATH: `${AGENTS}:/usr/bin:/bin`,
      ANTHROPIC_BASE_URL: `http://127.0.0.1:${port}`,
      ANTHROPIC_API_KEY: key,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    };
    for (const { node, version } of nodes()) {
      const launches = LEVELS.map(({ flags }) => [node, BIN, "run", "-q", ...flags, "--", ...CLAUDE]);
      for (const argv of [CLAUDE, ...launches]) {
        const seen = String(spawnSync(argv[0], argv.slice(1), bench.spawnOptions(env)).stdout);
        if (!seen.includes("PORT=3000") || seen.includes(secret) !== (argv === CLAUDE))
          throw new Error(`the task did not go as it should with: ${argv.join(" ")}`);
      }
      const [bare, ...medians] = bench.time(
        [CLAUDE, ...launches].map((argv) => ({ argv, env })),
        ROUNDS,
      );
      console.log(`Node ${version}`);
      printRow("Claude alone", milliseconds(bare));
      for (const [index, { label, target }] of LEVELS.entries()) {
        const ratio = medians[index] / bare;
        printRow(label, milliseconds(medians[index]), times(ratio), atMost(ratio, target, "x"));
      }
    }
  } finally {
    model.kill();
  }
}
