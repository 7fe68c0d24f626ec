// `npm install -g` from a git URL runs this without the development dependencies, so it fetches them first.
import { execSync } from "node:child_process";
import { existsSync } from "node:fs";

// npm 10 runs this for `npm pack --ignore-scripts` too.
if (process.env.npm_command === "pack" && process.env.npm_config_ignore_scripts === "true") process.exit(0);

if (!existsSync("node_modules/rolldown")) {
  execSync("npm ci --global=false --prefix . --include=dev --ignore-scripts", { stdio: "inherit" });
}
await import("./build.mjs");
