// Writes the committed files that come from the code. test/generated.test.ts fails when they drift.
import { mkdirSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname } from "node:path";
import { build } from "esbuild";

const outfile = "node_modules/.cache/envgate/generated.cjs";
await build({ entryPoints: ["scripts/generated.ts"], bundle: true, platform: "node", outfile, logLevel: "error" });

/** @type {import("./generated")} */
const { generatedFiles } = createRequire(import.meta.url)(`../${outfile}`);
for (const [file, text] of Object.entries(generatedFiles())) {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
}
