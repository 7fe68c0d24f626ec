#!/usr/bin/env node
// Loads the bundles in dist/ with the V8 code cache that the build made, which spares compiling them at each launch.
// Under another version of Node, V8 turns the cache down and compiles as usual.
const { existsSync, readFileSync } = require("node:fs");
const { join } = require("node:path");
const { Script } = require("node:vm");

const dist = join(__dirname, "..", "dist");

/** @type {Map<string, { script: Script, exports: unknown }>} */
const bundles = new Map();

/** @param {string} id @returns {unknown} */
function load(id) {
  if (!id.startsWith("./")) return require(id);
  const filename = join(dist, id);
  const loaded = bundles.get(filename);
  if (loaded) return loaded.exports;
  const cachedData = existsSync(`${filename}.cache`) ? readFileSync(`${filename}.cache`) : undefined;
  const source = `(function(module,exports,require,__dirname){${readFileSync(filename, "utf8")}\n})`;
  const script = new Script(source, { filename, cachedData });
  const bundle = { script, exports: {} };
  bundles.set(filename, bundle);
  script.runInThisContext()(bundle, bundle.exports, load, dist);
  return bundle.exports;
}

module.exports = bundles;

if (existsSync(dist)) {
  load("./cli.cjs");
} else {
  process.stderr.write("envgate: this copy has not been built. Run `npm ci` in its folder.\n");
  process.exitCode = 125;
}
