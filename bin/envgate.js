#!/usr/bin/env node
// Loads the bundles in dist/ with a V8 code cache, which spares compiling them at each launch. A cache fits one
// version of V8, so the first launch under another saves its own beside the bundle, if it may write there.
const { existsSync, readFileSync, renameSync, statSync, writeFileSync } = require("node:fs");
const { join } = require("node:path");
const { Script } = require("node:vm");

// Left unhandled, this opens Node's inspector in the process that holds the secrets.
process.on("SIGUSR1", () => {});

const dist = join(__dirname, "..", "dist");

// `envgate claude` is short for a `run`. An agent that is not named here only starts a little later.
const isLaunch = /^(run|claude|codex|gemini|opencode|qwen|copilot)$/.test(process.argv[2] ?? "");

const LARGEST_GLANCED_AT = 65_536;

/** A guess from the usual configuration files, made before any parser is loaded. A wrong one only costs time. */
function isGuardConfigured() {
  const { ENVGATE_CONFIG, XDG_CONFIG_HOME, HOME } = process.env;
  const userFile = ENVGATE_CONFIG || `${XDG_CONFIG_HOME || `${HOME}/.config`}/envgate/config.toml`;
  return [userFile, "envgate.toml"].some((file) => {
    try {
      const stats = statSync(file, { throwIfNoEntry: false });
      return stats?.isFile() && stats.size < LARGEST_GLANCED_AT && /\bguard *= *true/.test(readFileSync(file, "utf8"));
    } catch {
      return false;
    }
  });
}

// These launches run far more code, which a plain one should not have to load. So each kind has its own cache.
const hasOwnHome = process.argv.includes("isolated") || process.argv.includes("sandboxed");
const isGuarded =
  isLaunch && (process.argv.includes("--guard") || (!process.argv.includes("--no-guard") && isGuardConfigured()));
const launchKind = isGuarded ? "guard" : hasOwnHome ? "own-home" : "plain";
const kind = isLaunch ? launchKind : "doctor";
// The other commands share the doctor's cache. They run too little code to write a good one.
const writesCache = isLaunch || process.argv[2] === "doctor";

/** A launch that envgate refuses stops early, so its cache would lack most of what later launches run. */
const REFUSED = 125;

/** @type {Map<string, { exports: unknown }>} */
const bundles = new Map();

/** V8 caches only the functions that have run, so this waits for the end. @param {Script} script @param {string} file */
function saveCacheAtExit(script, file) {
  process.once("exit", (code) => {
    if (code === REFUSED) return;
    try {
      writeFileSync(`${file}.${process.pid}`, script.createCachedData(), { flag: "wx" });
      renameSync(`${file}.${process.pid}`, file);
    } catch {
      // A read-only installation is only slower.
    }
  });
}

/** @param {string} id @returns {unknown} */
function load(id) {
  // A bundle asks for node:fs and node:path once for each source file, and this is quicker than require.
  if (id.startsWith("node:")) return process.getBuiltinModule(id);
  if (!id.startsWith("./")) return require(id);
  const loaded = bundles.get(id);
  if (loaded) return loaded.exports;
  const filename = join(dist, id);
  const cacheFile = `${filename}.${kind}-${process.arch}-${process.versions.v8}.cache`;
  const cachedData = existsSync(cacheFile) ? readFileSync(cacheFile) : undefined;
  const source = `(function(module,exports,require,__dirname){${readFileSync(filename, "utf8")}\n})`;
  const script = new Script(source, { filename, cachedData });
  if (!cachedData && writesCache) saveCacheAtExit(script, cacheFile);
  const bundle = { exports: {} };
  bundles.set(id, bundle);
  script.runInThisContext()(bundle, bundle.exports, load, dist);
  return bundle.exports;
}

if (existsSync(dist)) {
  load(isLaunch ? "./cli-run.cjs" : "./cli.cjs");
} else {
  process.stderr.write("envgate: this copy has not been built. Run `npm ci` in its folder.\n");
  process.exitCode = REFUSED;
}
