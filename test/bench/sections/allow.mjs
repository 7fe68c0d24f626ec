import { spawn, spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { atMost, BIN, median, milliseconds, printRow } from "../harness.mjs";

const TARGET_MS = 300;
const ROUNDS = 7;

/** From the start of `envgate allow` until a shell that already runs under the guard has read the thing. */
async function measure(bench, node, cases) {
  const options = bench.spawnOptions();
  const shell = spawn(node, [BIN, "run", "-q", "--guard", "--", "sh"], options);
  async function inside(script) {
    shell.stdin.write(`if ${script} >/dev/null 2>&1; then echo yes; else echo no; fi\n`);
    return String((await once(shell.stdout, "data"))[0]).trim() === "yes";
  }
  try {
    for (const { label, wordOf, checkOf } of cases) {
      const samples = [];
      for (let round = 0; round < ROUNDS; round++) {
        const [word, check] = [wordOf(round), checkOf(round)];
        if (await inside(check)) throw new Error(`${word} was readable before it was allowed`);
        const start = performance.now();
        spawnSync(node, [BIN, "allow", word], options);
        if (!(await inside(check))) throw new Error(`${word} did not become readable`);
        samples.push(performance.now() - start);
        spawnSync(node, [BIN, "allow", "--remove", word], options);
      }
      printRow(label, milliseconds(median(samples)), atMost(median(samples), TARGET_MS, " ms"));
    }
  } finally {
    shell.stdin.end();
    await once(shell, "close");
  }
}

export default async function allow(bench) {
  if (spawnSync("bwrap", ["--unshare-user", "--dev-bind", "/", "/", "true"]).status !== 0)
    return console.log("skipped: it needs bubblewrap");
  const secret = randomBytes(20).toString("hex");
  bench.write("project/.env", `A_TOKEN=${secret}\n`);
  // Each round has a folder that was never searched.
  const folders = Array.from({ length: ROUNDS }, (_, round) => `code/lib${round}`);
  for (const folder of folders) bench.write(`${folder}/.env`, `B_TOKEN=${secret}\n`);
  for (const folder of ["project", ...folders])
    for (let index = 0; index < 1000; index++) bench.write(`${folder}/d${index >> 5}/f${index}.js`, `f(${index});\n`);
  printRow("node -e 0", milliseconds(bench.time([{ argv: [process.execPath, "-e", "0"] }], ROUNDS)[0]));
  await measure(bench, process.execPath, [
    { label: "a key of .env", wordOf: () => "A_TOKEN", checkOf: () => `grep ${secret} .env` },
    {
      label: "a folder of 1,000 files",
      wordOf: (round) => `../${folders[round]}`,
      checkOf: (round) => `cat ../${folders[round]}/d0/f0.js`,
    },
  ]);
}
