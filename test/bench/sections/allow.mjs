import { spawn, spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { atMost, BIN, median, milliseconds, printRow } from "../harness.mjs";

const TARGET_MS = 300;
const ROUNDS = 15;

/** From the start of `envgate allow` until a shell that already runs under the guard has read the thing. */
async function measure(bench, node, cases) {
  const options = bench.spawnOptions();
  const shell = spawn(node, [BIN, "run", "-q", "--guard", "--", "sh"], options);
  async function inside(script) {
    shell.stdin.write(`if ${script} >/dev/null 2>&1; then echo yes; else echo no; fi\n`);
    return String((await once(shell.stdout, "data"))[0]).trim() === "yes";
  }
  try {
    for (const { label, word, check } of cases) {
      const samples = [];
      for (let round = 0; round < ROUNDS; round++) {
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
  bench.write("code/lib/.env", `B_TOKEN=${secret}\n`);
  for (const folder of ["project", "code/lib"])
    for (let index = 0; index < 1000; index++) bench.write(`${folder}/d${index >> 5}/f${index}.js`, `f(${index});\n`);
  await measure(bench, process.execPath, [
    { label: "a key of .env", word: "A_TOKEN", check: `grep ${secret} .env` },
    { label: "a folder of 1,000 files", word: "../code/lib", check: "cat ../code/lib/d0/f0.js" },
  ]);
}
