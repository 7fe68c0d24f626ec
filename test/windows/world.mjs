// A made-up Windows user for one test. This file and the cases run on Windows' Node.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { npmShim } from "./shims.mjs";

export const KIT = path.dirname(process.execPath);
const ENVGATE = path.join(KIT, "envgate/bin/envgate.js");

export const fake = (prefix = "", length = 36) => prefix + randomBytes(length).toString("hex").slice(0, length);

/** It reports what it was given, and ends with its input unless told to stay. */
const AGENT = `console.log(JSON.stringify({ pid: process.pid, args: process.argv.slice(2), env: process.env }));
process.exitCode = Number(process.env.AGENT_EXIT ?? 0);
if (process.env.AGENT_STAYS) setInterval(() => {}, 1000);
else process.stdin.resume();`;

export async function until(isMet, describe = () => String(isMet)) {
  const deadline = Date.now() + 120_000;
  while (!isMet()) {
    assert.ok(Date.now() < deadline, `still waiting for: ${describe()}`);
    await sleep(50);
  }
}

export function isAlive(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** Listens on loopback until the test ends, and gives the port. */
export async function listen(test, server) {
  const open = new Set();
  server.on("connection", (socket) => open.add(socket.on("error", () => {})));
  await once(server.listen(0, "127.0.0.1"), "listening");
  test.after(() => {
    server.close();
    for (const socket of open) socket.destroy();
  });
  return server.address().port;
}

export function makeWorld(test, variables = {}) {
  const home = `C:\\Users\\Zoë ${fake("", 8)}`;
  const [project, temp, bin] = ["Project", "AppData/Local/Temp", "AppData/Roaming/npm"].map((it) =>
    path.join(home, it),
  );
  for (const folder of [project, temp]) fs.mkdirSync(folder, { recursive: true });
  const env = {
    Path: `${bin};${KIT};C:\\windows\\system32`,
    PATHEXT: ".COM;.EXE;.BAT;.CMD;.VBS;.VBE;.JS;.JSE;.WSF;.WSH;.MSC",
    SystemRoot: "C:\\windows",
    ComSpec: "C:\\windows\\system32\\cmd.exe",
    USERPROFILE: home,
    USERNAME: "dev",
    APPDATA: path.join(home, "AppData/Roaming"),
    LOCALAPPDATA: path.join(home, "AppData/Local"),
    TEMP: temp,
    ...variables,
  };

  function write(name, content) {
    const file = path.resolve(home, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, content);
    return file;
  }

  function start(program, args, options = {}) {
    const child = spawn(program, args, { cwd: project, ...options, env: { ...env, ...options.env } });
    const output = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"]) child[name].setEncoding("utf8").on("data", (it) => (output[name] += it));
    child.stdin.on("error", () => {});
    test.after(() => child.kill());
    const done = once(child, "close").then(([status]) => ({ status, ...output }));
    const end = () => {
      child.stdin.end();
      return done;
    };
    return { child, output, end };
  }

  const envgate = (args, options) => start(process.execPath, [ENVGATE, ...args], options).end();

  async function succeed(args, options) {
    const { status, stdout, stderr } = await envgate(args, options);
    assert.equal(status, 0, stdout + stderr);
    return stdout;
  }

  /** Launches the stand-in agent and leaves it running, so that the test can act as that agent. */
  async function live(args, options) {
    const launch = start(process.execPath, [ENVGATE, "run", ...args], options);
    await until(() => launch.output.stdout.includes("\n") || launch.child.exitCode !== null);
    assert.match(launch.output.stdout, /\n/, launch.output.stderr);
    return { ...launch, ...JSON.parse(launch.output.stdout) };
  }

  const script = write(`${bin}/node_modules/agent/cli.js`, AGENT);
  write(`${bin}/claude.cmd`, npmShim("node_modules\\agent\\cli.js"));
  return {
    ...{ home, project, bin, env, script, write, start, envgate, succeed, live },
    state: path.join(env.LOCALAPPDATA, "envgate"),
    read: (name) => fs.readFileSync(path.resolve(home, name), "utf8"),
    config: (text) => write("AppData/Roaming/envgate/config.toml", text),
    /** What the stand-in agent was given by `envgate run ARGS`. */
    report: async (args, options) => JSON.parse(await succeed(["run", ...args], options)),
  };
}
