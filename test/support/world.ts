import { spawn, spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { onTestFinished, TestRunner } from "vitest";

export const ROOT = path.resolve(import.meta.dirname, "../..");
export const BIN = path.join(ROOT, "bin/envgate.js");
export const SYSTEM_PATH = `${path.dirname(process.execPath)}:/usr/local/bin:/usr/bin:/bin`;

/** A command that prints the environment it was given, as JSON. */
export const PRINT_ENV = [process.execPath, "-p", "JSON.stringify(process.env)"];

/** A made-up value, built at run time so that nothing token-shaped is committed. */
export const fake = (prefix = "", length = 32) => prefix + randomBytes(length).toString("hex").slice(0, length);

/** A temporary home and project with an otherwise empty environment, removed when the test ends. */
export function makeWorld(variables = {}) {
  // Its PATH and its stand-in programs are POSIX. test/windows has a world of its own.
  if (process.platform === "win32") TestRunner.getCurrentTest()?.context.skip("needs a POSIX shell");
  const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "eg-")));
  onTestFinished(() => fs.rmSync(root, { recursive: true, force: true }));
  const [home, project, bin, tmp] = ["home", "home/project", "bin", "tmp"].map((name) => path.join(root, name));
  for (const folder of [project, bin, tmp]) fs.mkdirSync(folder, { recursive: true });
  const env = { HOME: home, PATH: `${bin}:${SYSTEM_PATH}`, TMPDIR: tmp, ...variables };
  const spawnOptions = (options) => ({ cwd: project, ...options, env: { ...env, ...options.env } });

  const world = {
    root,
    home,
    project,
    bin,
    tmp,
    env,
    /** Writes a file; a relative path starts at the home. */
    write(file, content, mode = 0o644) {
      const target = path.resolve(home, file);
      fs.mkdirSync(path.dirname(target), { recursive: true });
      fs.writeFileSync(target, content, { mode });
      return target;
    },
    read: (file) => fs.readFileSync(path.resolve(home, file), "utf8"),
    config: (toml) => world.write(".config/envgate/config.toml", toml),
    /** Puts a shell script on PATH. */
    script: (name, body) => world.write(path.join(bin, name), `#!/bin/sh\n${body}\n`, 0o755),
    /** Puts a stand-in agent on PATH that prints its arguments and environment as JSON. */
    agent: (name) =>
      world.write(
        path.join(bin, name),
        `#!${process.execPath}\nconsole.log(JSON.stringify({ args: process.argv.slice(2), env: process.env }))`,
        0o755,
      ),
    /** Runs any program in this world. */
    exec: (program, args, options = {}) =>
      spawnSync(program, args, { encoding: "utf8", maxBuffer: 2 ** 26, timeout: 50_000, ...spawnOptions(options) }),
    envgate: (args, options = {}) => world.exec(process.execPath, [BIN, ...args], options),
    /** Starts envgate without waiting; `done` gives what `envgate` would have returned. */
    start(args, options = {}) {
      const child = spawn(process.execPath, [BIN, ...args], spawnOptions(options));
      const output = { stdout: "", stderr: "" };
      for (const name of ["stdout", "stderr"]) child[name]?.on("data", (chunk) => (output[name] += chunk));
      const done = new Promise((end) => child.on("close", (status, signal) => end({ status, signal, ...output })));
      onTestFinished(() => void child.kill("SIGKILL"));
      return { child, output, done };
    },
    /** Runs envgate, expects success and parses its standard output. */
    json(args, options = {}) {
      const result = world.envgate(args, options);
      if (result.status !== 0) throw new Error(`envgate exited ${result.status}: ${result.stderr}`);
      return JSON.parse(result.stdout);
    },
    /** The environment that a real child gets from `envgate run FLAGS`. */
    childEnv: (flags = [], options = {}) => world.json(["run", ...flags, "--", ...PRINT_ENV], options),
  };
  return world;
}

export const filesUnder = (folder) =>
  fs
    .readdirSync(folder, { recursive: true })
    .map((name) => path.join(folder, name))
    .filter((file) => fs.lstatSync(file).isFile());

/** A zombie that nobody has reaped yet counts as dead. */
export function isAlive(pid) {
  try {
    process.kill(pid, 0);
    return process.platform !== "linux" || !/\) Z /.test(fs.readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}
