// npm run bench [SECTION...]. Each file in sections/ is one section, and exports the function that runs it.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { openBench } from "./harness.mjs";

const sections = fs.readdirSync(path.join(import.meta.dirname, "sections")).map((file) => path.basename(file, ".mjs"));
const chosen = process.argv.length > 2 ? process.argv.slice(2) : sections;
const unknown = chosen.find((name) => !sections.includes(name));
if (unknown) {
  console.error(`There is no section "${unknown}". Choose from: ${sections.join(", ")}.`);
  process.exit(2);
}

console.log(`Node ${process.version} on ${os.type()} ${os.arch()}`);
console.log(`${os.cpus()[0]?.model}, ${os.availableParallelism()} cores, load ${os.loadavg()[0].toFixed(1)}`);
for (const name of chosen) {
  const { default: runSection } = await import(`./sections/${name}.mjs`);
  const bench = openBench();
  console.log(`\n== ${name}`);
  try {
    await runSection(bench);
  } finally {
    bench.close();
  }
}
