import fs from "node:fs";
import path from "node:path";
import { describe, expect } from "vitest";
import { itWith } from "../support/extras";
import { expectFilters, succeed } from "../support/install";
import { fake, makeWorld, ROOT } from "../support/world";

const it = itWith("npm");

/** A project that has installed the packed envgate, with no registry. */
function installPacked() {
  const world = makeWorld({ npm_config_offline: "true", npm_config_update_notifier: "false" });
  world.write("project/package.json", '{ "private": true }');
  // Without --ignore-scripts, packing would rebuild dist/ under the other tests.
  succeed(world, "npm", ["pack", "--ignore-scripts", "--pack-destination", world.root], { cwd: ROOT });
  const tarball = fs.readdirSync(world.root).find((name) => name.endsWith(".tgz"));
  succeed(world, "npm", ["install", "--no-audit", "--no-fund", path.join(world.root, tarball)]);
  return world;
}

const TYPED_USE = `import { type Explanation, explain, filterEnv, launchCommand } from "envgate";

const { env, decisions, warnings } = filterEnv({ EDITOR: "vi" }, { profile: "delegated", command: ["codex"] });
export const editor: string | undefined = env.EDITOR;
export const names: string[] = decisions.map((decision) => decision.name);
export const count: number = warnings.length;
// @ts-expect-error: this would pass if the types had decayed to any.
export const wrong: number = decisions[0].action;
// @ts-expect-error: there is no such mode.
filterEnv({}, { agentKey: "share" });
export const explained: Promise<Explanation> = explain({ names: ["A"], guard: true });
export const args: string[] = launchCommand({ command: ["claude"], mask: true }).args;
// @ts-expect-error: it needs a command.
launchCommand({ guard: true });
`;

const LAUNCHING_USE = `const { spawnSync } = process.getBuiltinModule("node:child_process");
const { program, args } = launchCommand({ profile: "work", command: ["sh", "-c", "echo $EDITOR-$GH_TOKEN-$NPM_TOKEN"] });
const { stdout } = spawnSync(program, args, { encoding: "utf8" });
explain({ profile: "work" }).then((explained) => console.log(JSON.stringify({ stdout, explained })));
`;

describe("installed from npm pack", () => {
  it("runs, and brings no other package", () => {
    const world = installPacked();
    const modules = path.join(world.project, "node_modules");
    expectFilters(world, path.join(modules, ".bin/envgate"));
    expect(fs.readdirSync(modules).filter((name) => !name.startsWith("."))).toEqual(["envgate"]);
  });

  it("adds to its code caches in a run of a new kind, but not in a refusal or a repeat", () => {
    const world = installPacked();
    const installed = path.join(world.project, "node_modules/envgate");
    const dist = path.join(installed, "dist");
    const caches = () => fs.readdirSync(dist).filter((name) => name.endsWith(".cache"));
    const mainCache = () =>
      fs.statSync(
        path.join(
          dist,
          caches().find((name) => name.startsWith("cli.cjs")),
        ),
      );
    const envgate = (...args) => world.exec(process.execPath, [path.join(installed, "bin/envgate.js"), ...args]).status;
    for (const name of caches()) fs.rmSync(path.join(dist, name));

    expect(envgate("run", "-p", "missing", "--", "true")).toBe(125);
    expect(caches()).toEqual([]);
    expect(envgate("--version")).toBe(0);
    const afterVersion = mainCache();
    expect(envgate("run", "--", "true")).toBe(0);
    const afterLaunch = mainCache();
    expect(afterLaunch.size).toBeGreaterThan(afterVersion.size);
    expect(envgate("run", "--", "true")).toBe(0);
    expect(mainCache().mtimeMs).toBe(afterLaunch.mtimeMs);
  });

  for (const [file, load] of [
    ["use.mjs", 'import { explain, filterEnv, launchCommand } from "envgate";'],
    ["use.cjs", 'const { explain, filterEnv, launchCommand } = require("envgate");'],
  ]) {
    it(`gives the library to ${file}`, () => {
      const world = installPacked();
      world.write(`project/${file}`, `${load}\nconsole.log(JSON.stringify(filterEnv(process.env).env));`);
      const env = { GH_TOKEN: fake("ghp_", 36), EDITOR: "vi" };
      const filtered = JSON.parse(succeed(world, process.execPath, [file], { env }));
      expect(filtered.EDITOR).toBe("vi");
      expect(filtered).not.toHaveProperty("GH_TOKEN");

      world.config('[profiles.work]\npass = ["NPM_TOKEN"]');
      world.write(`project/${file}`, `${load}\n${LAUNCHING_USE}`);
      const options = { env: { ...env, NPM_TOKEN: fake() } };
      expect(JSON.parse(succeed(world, process.execPath, [file], options))).toEqual({
        stdout: `vi--${options.env.NPM_TOKEN}\n`,
        explained: world.json(["explain", "--json", "-p", "work"], options),
      });
    });
  }

  it("has types that check under nodenext, in both module systems", () => {
    const world = installPacked();
    const files = ["use.mts", "use.cts"].map((name) => world.write(`project/${name}`, TYPED_USE));
    const tsc = path.join(ROOT, "node_modules/typescript/bin/tsc");
    const options = ["--noEmit", "--strict", "--module", "nodenext", "--target", "es2022", "--lib", "es2022"];
    expect(succeed(world, process.execPath, [tsc, ...options, ...files])).toBe("");
  });
});
