// Files that the agent may have changed. What is needed after it has run is read before it starts.
import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

/** Removes what is there first, since that may be a link. @param {string} path @param {string | Buffer} content */
export function replaceFile(path, content) {
  rmSync(path, { recursive: true, force: true });
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content, { flag: "wx" });
}

/** envgate's program files, by their paths from `root`. @param {string} root @returns {[string, Buffer][]} */
export function readInstallation(root) {
  const bundles = readdirSync(join(root, "dist"))
    .filter((name) => !name.includes(".cache"))
    .map((name) => join("dist", name))
    .filter((path) => statSync(join(root, path)).isFile());
  return ["package.json", "bin/envgate.js", ...bundles].map((path) => [path, readFileSync(join(root, path))]);
}
