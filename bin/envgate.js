#!/usr/bin/env node
// Loads the files in dist/ with V8 code caches, which spare compiling them at each launch. A cache fits one version
// of V8, so under another envgate saves its own beside each file, if it may write there.
const { accessSync, constants, existsSync, readFileSync, renameSync, writeFileSync } = require("node:fs");
const { join } = require("node:path");
const { Script } = require("node:vm");

// Left unhandled, this opens Node's inspector in the process that holds the secrets.
process.on("SIGUSR1", () => {});

const dist = join(__dirname, "..", "dist");

/** A launch that envgate refuses stops early, so its caches would lack most of what later launches run. */
const REFUSED = 125;

/** @type {Map<string, { exports: unknown, script: Script, cacheFile: string, isCached: boolean }>} */
const loaded = new Map();

/**
 * A cache holds only the functions that have run. A run that needed a file with no cache is of a new kind, so what it
 * ran of the other files is added to their caches too.
 * @param {number} exitCode
 */
function saveCaches(exitCode) {
  const files = [...loaded.values()];
  if (exitCode === REFUSED || files.every(({ isCached }) => isCached)) return;
  try {
    accessSync(dist, constants.W_OK);
    for (const { script, cacheFile } of files) {
      const draft = `${cacheFile}.${process.pid}`;
      writeFileSync(draft, script.createCachedData(), { flag: "wx" });
      renameSync(draft, cacheFile);
    }
  } catch {
    // A read-only installation is only slower.
  }
}

/** @param {string} id @returns {unknown} */
function load(id) {
  if (!id.startsWith("./")) return process.getBuiltinModule(id) ?? require(id);
  const earlier = loaded.get(id);
  if (earlier) return earlier.exports;
  const filename = dist + id.slice(1);
  const cacheFile = `${filename}.${process.arch}-${process.versions.v8}.cache`;
  const isCached = existsSync(cacheFile);
  const source = `(function(module,exports,require,__dirname){${readFileSync(filename, "utf8")}\n})`;
  const script = new Script(source, { filename, cachedData: isCached ? readFileSync(cacheFile) : undefined });
  const file = { exports: {}, script, cacheFile, isCached };
  loaded.set(id, file);
  script.runInThisContext()(file, file.exports, load, dist);
  return file.exports;
}

if (existsSync(dist)) {
  process.once("exit", saveCaches);
  load("./cli.cjs");
} else {
  process.stderr.write("envgate: this copy has not been built. Run `npm ci` in its folder.\n");
  process.exitCode = REFUSED;
}
