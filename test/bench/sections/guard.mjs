import { spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { atMost, BIN, median, milliseconds, nodes, printRow, times, variables } from "../harness.mjs";

const LAUNCH_TARGET = 6;
const WORK_TARGET = 1.15;

/** 100,000 files, spread as in a developer's home. The last three rows are searched, or too large to be. */
const HOME_FILES = {
  ".npm/_cacache": 30_000,
  ".cargo/registry": 20_000,
  ".nvm/versions": 10_000,
  "work/other": 25_000,
  Documents: 9000,
  ".local/share/unknown": 5000,
  ".config/editor": 600,
  ".config/tools": 400,
};

function fillHome(bench) {
  for (const [folder, count] of Object.entries(HOME_FILES))
    for (let index = 0; index < count; index++)
      bench.write(`${folder}/d${index >> 5}/f${index}.conf`, `width = ${index}\n`);
  bench.write(".gitconfig", "[user]\nname = Sam\nemail = sam@example.com\n");
  bench.write(
    ".npmrc",
    `update-notifier=false\n//registry.example.com/:_authToken=${randomBytes(20).toString("hex")}\n`,
  );
  bench.write(
    ".claude/.credentials.json",
    JSON.stringify({ claudeAiOauth: { accessToken: randomBytes(20).toString("hex") } }),
  );
  bench.write(".claude/settings.json", '{"model":"opus"}');
  bench.write(".netrc", "machine example.com password made-up\n");
}

/** A repository of 5,000 files, and 40 packages of 50 files each that `npm ci` installs from tarballs. */
function fillProject(bench, shell) {
  for (let index = 0; index < 5000; index++) bench.write(`project/src/d${index >> 5}/f${index}.js`, `${index}\n`);
  for (let index = 0; index < 40; index++) {
    bench.write("project/package/package.json", JSON.stringify({ name: `p${index}`, version: "1.0.0" }));
    for (let file = 0; file < 50; file++) bench.write(`project/package/f${file}.js`, `${index} ${file}\n`.repeat(200));
    shell(`tar czf p${index}.tgz package`);
  }
  bench.write("project/package.json", "{}");
  bench.write("project/.gitignore", "node_modules\n");
  shell("npm install --offline --no-audit ./*.tgz && git add . && git commit -qm one");
}

/** The command's own time, without the launch around it. */
const TIMER = `const start = performance.now();
require("child_process").execSync(process.argv[1], { stdio: "ignore" });
console.log(performance.now() - start)`;

export default function guard(bench) {
  if (spawnSync("bwrap", ["--unshare-user", "--ro-bind", "/", "/", "true"], bench.spawnOptions()).status !== 0) {
    console.log("The guard is NOT MEASURED: it needs bubblewrap and user namespaces.");
    return;
  }
  const options = {
    ...bench.spawnOptions({ PATH: `${path.dirname(process.execPath)}:/usr/bin:/bin` }),
    encoding: "utf8",
  };
  function output(program, args) {
    const result = spawnSync(program, args, options);
    if (result.status !== 0) throw new Error(`${args.join(" ")} failed: ${result.stderr}`);
    return result.stdout;
  }
  const shell = (script) => output("sh", ["-c", script]);
  fillHome(bench);
  shell("git init -q");
  fs.writeFileSync(`${bench.project}/.env`, "PORT=3000\n");

  console.log("Median time of a launch with --guard and 100,000 files in the home, and its ratio to `node -e 0`");
  const env = variables(60);
  // It fails if it can see the file, so a launch without the guard is never timed.
  const launch = (...flags) => [BIN, "run", "--guard", ...flags, "--", "test", "!", "-e", `${bench.home}/.netrc`];
  const launches = { "": launch(), ", --agent claude": launch("--agent", "claude") };
  for (const { node, version } of nodes()) {
    const [bare, ...guarded] = bench.time(
      [["-e", "0"], ...Object.values(launches)].map((args) => ({ argv: [node, ...args], env })),
      21,
    );
    for (const [index, label] of Object.keys(launches).entries()) {
      const ratio = guarded[index] / bare;
      printRow(
        `Node ${version}${label}`,
        milliseconds(guarded[index]),
        times(ratio),
        atMost(ratio, LAUNCH_TARGET, "x"),
      );
    }
  }

  fillProject(bench, shell);
  console.log("Median time of a command outside and inside, and their ratio");
  const commands = {
    "npm ci": "npm ci --offline --no-audit",
    "git status, 20 times": "for i in $(seq 20); do git status; done",
  };
  for (const [label, command] of Object.entries(commands)) {
    const timed = ["-e", TIMER, command];
    const both = [timed, [BIN, "run", "--guard", "--", process.execPath, ...timed]];
    const rounds = Array.from({ length: 9 }, () => both.map((args) => Number(output(process.execPath, args))));
    const [outside, inside] = [0, 1].map((side) => median(rounds.map((round) => round[side])));
    printRow(
      label,
      milliseconds(outside),
      milliseconds(inside),
      times(inside / outside),
      atMost(inside / outside, WORK_TARGET, "x"),
    );
  }
}
