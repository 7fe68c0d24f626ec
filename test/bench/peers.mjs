import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { registryEnv } from "../support/registry.mjs";
import { EXTRAS } from "./harness.mjs";

/** Installs another launcher from npm on first use. Without it, says why and gives nothing. */
export function installPeer(bench, name, range, command) {
  const prefix = `${EXTRAS}/peers/${name}-${range}`;
  const bin = path.join(prefix, "node_modules/.bin", command);
  if (!fs.existsSync(bin)) {
    const env = { ...registryEnv(), HOME: bench.home, PATH: process.env.PATH };
    const args = ["install", "--ignore-scripts", "--loglevel=error", "--prefix", prefix, `${name}@${range}`];
    const { status, error, stderr } = spawnSync("npm", args, { env, encoding: "utf8", timeout: 120_000 });
    if (status !== 0) {
      console.log(`${name} is NOT MEASURED: npm could not install it.\n${error?.message ?? stderr}`);
      return undefined;
    }
  }
  const { version } = JSON.parse(fs.readFileSync(path.join(prefix, "node_modules", name, "package.json"), "utf8"));
  return { label: `${name} ${version}`, bin };
}
