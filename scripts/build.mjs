// Bundles src/ and its libraries into dist/. An installed envgate has no dependencies of its own.
import { execFileSync } from "node:child_process";
import { copyFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { join } from "node:path";
import { build } from "rolldown";
import { writeCodeCaches } from "./code-cache.mjs";

/** The folder of each package that went into a bundle. @type {Set<string>} */
const bundledPackages = new Set();

/** @type {Set<string>} */
const requiredLibraries = new Set();

/** @param {string} library */
const fileOf = (library) => `${library.replaceAll("/", "-")}.cjs`;

/**
 * The bundler splits only at `import()`. Code that cannot wait asks for a library with `require()`, and this gives such
 * a library a file of its own too.
 * @type {import("rolldown").Plugin}
 */
const keepRequiredLibrariesApart = {
  name: "required-libraries",
  resolveId: {
    filter: { id: /^[@a-z]/ },
    handler(id, importer, { kind }) {
      if (kind !== "require-call" || isBuiltin(id) || !importer?.endsWith(".ts")) return undefined;
      requiredLibraries.add(id);
      return { id: `./${fileOf(id)}`, external: true };
    },
  },
};

/**
 * commander loads node:child_process up front for external subcommands, which envgate has none of.
 * @type {import("rolldown").Plugin}
 */
const keepCommanderLight = {
  name: "light-commander",
  transform: {
    filter: { id: /node_modules.commander/ },
    handler: (code) => code.replace("require('node:child_process')", "{}"),
  },
};

/** @param {string} input @param {import("rolldown").OutputOptions} output */
async function bundle(input, output) {
  const result = await build({
    input,
    platform: "node",
    transform: { target: "node20.20" },
    plugins: [keepRequiredLibrariesApart, keepCommanderLight],
    // The main file of jsonc-parser is a UMD module, which cannot be bundled.
    resolve: { alias: { "jsonc-parser": "jsonc-parser/lib/esm/main.js" } },
    makeAbsoluteExternalsRelative: false,
    // smol-toml has a default export beside its named ones, and only those are used.
    checks: { mixedExports: false },
    output: {
      dir: "dist",
      format: "cjs",
      strict: true,
      entryFileNames: "[name].cjs",
      // With the hash, a launch that outlasts an upgrade cannot load a part of another version.
      chunkFileNames: "[name]-[hash].cjs",
      dynamicImportInCjs: false,
      // One character outside ASCII would make V8 hold the whole file at two bytes a character.
      charset: "ascii",
      minify: true,
      comments: false,
      ...output,
    },
  });
  for (const file of result.output.flatMap((it) => (it.type === "chunk" ? it.moduleIds : []))) {
    const [folder] = file.match(/.*node_modules[\\/](?:@[^\\/]+[\\/])?[^\\/]+/) ?? [];
    if (folder) bundledPackages.add(folder);
  }
}

function writeLicences() {
  const texts = [...bundledPackages].sort().map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
    const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
    return `${name} ${version} (${license})\n\n${file ? readFileSync(join(folder, file), "utf8") : ""}`;
  });
  writeFileSync("dist/THIRD-PARTY-LICENSES.txt", texts.join("\n\n"));
}

function writeTypes() {
  const options = "--declaration --emitDeclarationOnly --noCheck --strict --target es2023 --module preserve";
  const args = ["node_modules/typescript/bin/tsc", "src/index.ts", "--outDir", "dist/types", ...options.split(" ")];
  execFileSync(process.execPath, args, { stdio: "inherit" });
}

rmSync("dist", { recursive: true, force: true });
await Promise.all([
  // Each `import()` becomes a file of its own, which is read only if it is reached.
  bundle("src/cli.ts", {}),
  ...["index", "ci", "hook", "mcp", "network", "sign"].map((name) =>
    bundle(`src/${name}.ts`, { codeSplitting: false }),
  ),
  bundle("src/index.ts", {
    codeSplitting: false,
    format: "esm",
    entryFileNames: "[name].mjs",
    intro: "const __dirname = import.meta.dirname;",
  }),
]);
await Promise.all([...requiredLibraries].map((library) => bundle(library, { entryFileNames: fileOf(library) })));
// The library reads this from its own folder.
copyFileSync("node_modules/node-sqlite3-wasm/dist/node-sqlite3-wasm.wasm", "dist/node-sqlite3-wasm.wasm");
writeLicences();
writeTypes();
writeCodeCaches();
