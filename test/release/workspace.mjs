// A temporary home and project in which any built checkout can be run. The recording script uses it too, so it does
// not depend on the test runner.
import { execFile } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

export const SYSTEM_PATH = `${path.dirname(process.execPath)}:/usr/local/bin:/usr/bin:/bin`;

export function writeFile(file, content, mode = 0o644) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, content, { mode });
  return file;
}

function createWorkspace(checkout) {
  // Not TMPDIR: a record must not hold a path of the user who made it.
  const root = fs.realpathSync(fs.mkdtempSync("/tmp/eg-"));
  const [home, project, bin, tmp] = ["home", "home/project", "bin", "tmp"].map((name) => path.join(root, name));
  for (const folder of [project, bin, tmp]) fs.mkdirSync(folder, { recursive: true });
  const baseEnv = { HOME: home, PATH: `${bin}:${SYSTEM_PATH}`, TMPDIR: tmp };

  const exec = (program, args, { env = {}, input = "" } = {}) =>
    new Promise((resolve) => {
      const options = { cwd: project, env: { ...baseEnv, ...env }, timeout: 50_000, maxBuffer: 2 ** 26 };
      const child = execFile(program, args, options, (_error, stdout, stderr) =>
        resolve({ status: child.exitCode, stdout, stderr }),
      );
      // A command may end without reading its input.
      child.stdin.on("error", () => {});
      child.stdin.end(input);
    });

  const envgate = (args, { nodeFlags = [], ...options } = {}) =>
    exec(process.execPath, [...nodeFlags, path.join(checkout, "bin/envgate.js"), ...args], options);

  /** Runs envgate, expects success and gives its standard output. */
  async function output(args, options) {
    const { status, stdout, stderr } = await envgate(args, options);
    if (status !== 0) throw new Error(`envgate ${args.join(" ")} exited ${status}: ${stderr}`);
    return stdout;
  }

  return {
    checkout,
    root,
    home,
    project,
    bin,
    exec,
    envgate,
    output,
    json: async (args, options) => JSON.parse(await output(args, options)),
    /** Writes a file; a relative path starts at the home. */
    write: (file, content, mode) => writeFile(path.resolve(home, file), content, mode),
    /** Puts a shell script on PATH. */
    script: (name, body) => writeFile(path.join(bin, name), `#!/bin/sh\n${body}\n`, 0o755),
  };
}

/** Gives `use` a new workspace, and removes it afterwards. */
export async function withWorkspace(checkout, use) {
  const workspace = createWorkspace(fs.realpathSync(checkout));
  try {
    return await use(workspace);
  } finally {
    fs.rmSync(workspace.root, { recursive: true, force: true });
  }
}
