// Bundles src/ and its libraries into dist/. An installed envgate has no dependencies of its own.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { writeCodeCaches } from "./code-cache.mjs";

/** Heavy libraries get a bundle each, so that a launch that does not need one never reads it. */
const LAZY_BUNDLES = /** @type {Record<string, string>} */ ({
  execa: "execa",
  yaml: "yaml",
  dotenv: "dotenv",
  ini: "ini",
  picomatch: "picomatch",
  "tar-stream": "tar",
  "jsonc-parser": "jsonc",
  "./sdk": "mcp-sdk",
  "./authority": "authority",
  "http-proxy-agent": "http-proxy",
  "https-proxy-agent": "https-proxy",
});

const OWN_LAZY_FILES = /** @type {Record<string, string>} */ ({
  "./sdk": "./src/protections/tools/gate/sdk",
  "./authority": "./src/protections/proxy/network/authority",
});

/** @type {import("esbuild").Plugin} */
const keepLazyBundlesApart = {
  name: "lazy-bundles",
  setup({ onResolve }) {
    onResolve({ filter: /./ }, ({ kind, path }) => {
      const name = (kind === "dynamic-import" || kind === "require-call") && LAZY_BUNDLES[path];
      return name ? { path: `./${name}.cjs`, external: true } : undefined;
    });
  },
};

/**
 * commander loads node:child_process up front for external subcommands, which envgate has none of.
 * @type {import("esbuild").Plugin}
 */
const keepCommanderLight = {
  name: "light-commander",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^node:child_process$/ }, ({ importer, path }) =>
      /node_modules.commander/.test(importer) ? { path, namespace: "unused" } : undefined,
    );
    onLoad({ filter: /./, namespace: "unused" }, () => ({ contents: "" }));
  },
};

/** @param {import("esbuild").BuildOptions} options @returns {Promise<string[]>} the files that went in */
async function bundle(options) {
  const { metafile } = await build({
    bundle: true,
    platform: "node",
    target: "node20.20",
    format: "cjs",
    outdir: "dist",
    outExtension: { ".js": ".cjs" },
    supported: { "dynamic-import": false },
    plugins: [keepLazyBundlesApart, keepCommanderLight],
    // The main file of jsonc-parser is a UMD module, which cannot be bundled.
    alias: { "jsonc-parser": "jsonc-parser/lib/esm/main.js" },
    minify: true,
    legalComments: "none",
    logLevel: "warning",
    ...options,
    metafile: true,
  });
  return Object.keys(metafile.inputs);
}

/** @param {string[]} inputs */
function writeLicences(inputs) {
  const packages = new Set(inputs.flatMap((file) => file.match(/.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []));
  const texts = [...packages].sort().map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
    const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
    return `${name} ${version} (${license})\n\n${file ? readFileSync(join(folder, file), "utf8") : ""}`;
  });
  writeFileSync("dist/THIRD-PARTY-LICENSES.txt", texts.join("\n\n"));
}

function writeTypes() {
  const options = "--declaration --emitDeclarationOnly --strict --skipLibCheck --target es2023 --module preserve";
  const args = ["node_modules/typescript/bin/tsc", "src/index.ts", "--outDir", "dist/types", ...options.split(" ")];
  execFileSync(process.execPath, args, { stdio: "inherit" });
}

const ESM_REQUIRE =
  'import { createRequire } from "node:module"; const require = createRequire(import.meta.url); const __dirname = import.meta.dirname;';

rmSync("dist", { recursive: true, force: true });
const lazyEntries = Object.entries(LAZY_BUNDLES).map(([path, name]) => ({
  in: OWN_LAZY_FILES[path] ?? path,
  out: name,
}));
const inputs = await Promise.all([
  bundle({ entryPoints: ["src/cli.ts", "src/index.ts", "src/hook.ts", "src/mcp.ts", "src/network.ts"] }),
  // Only the doctor loads a protection's checks.
  bundle({ entryPoints: ["src/cli-run.ts"], external: ["./checks"] }),
  bundle({ entryPoints: lazyEntries }),
  bundle({
    entryPoints: ["src/index.ts"],
    format: "esm",
    outExtension: { ".js": ".mjs" },
    banner: { js: ESM_REQUIRE },
  }),
]);
writeLicences(inputs.flat());
writeTypes();
writeCodeCaches();
