import fs from "node:fs";
import path from "node:path";
import { expect } from "vitest";
import { fake, makeWorld } from "./world";

/** A world with a credential and a stand-in `claude`, whose home has a name that a shell could misread. */
export function setupWorld(homeName = `it's a "$(home)"`) {
  const world = makeWorld({ DEPLOY_TOKEN: fake() });
  const home = path.join(world.root, homeName);
  const project = path.join(home, "project");
  fs.mkdirSync(project, { recursive: true });
  world.env.HOME = home;
  world.agent("claude");
  const shims = path.join(home, ".local/share/envgate/shims");
  return {
    ...world,
    home,
    project,
    shims,
    shim: path.join(shims, "claude"),
    shimPath: `${shims}:${world.env.PATH}`,
    write: (file, ...rest) => world.write(path.resolve(home, file), ...rest),
    read: (file) => world.read(path.resolve(home, file)),
    exec: (program, args, options) => world.exec(program, args, { cwd: project, ...options }),
    envgate: (args, options) => world.envgate(args, { cwd: project, ...options }),
    /** Runs setup with --yes, expects success and gives its output. */
    setup(args = ["--level", "filter"], options = {}) {
      const result = world.envgate(["setup", "--yes", ...args], { cwd: project, ...options });
      expect(result, result.stderr).toMatchObject({ status: 0 });
      return result.stdout;
    },
    /** Every entry in the home, with its mode and its bytes or target. */
    snapshot: () =>
      Object.fromEntries(
        fs.readdirSync(home, { recursive: true }).map((name) => {
          const file = path.join(home, name);
          const stats = fs.lstatSync(file);
          const content = stats.isFile()
            ? fs.readFileSync(file, "latin1")
            : stats.isSymbolicLink() && fs.readlinkSync(file);
          return [name, [stats.mode, content]];
        }),
      ),
  };
}

/** What the stand-in agent printed, among whatever a shell added. */
export function agentReport({ stdout, stderr }) {
  const json = /\{"args".*\}/.exec(stdout)?.[0];
  expect(json, stdout + stderr).toBeDefined();
  return JSON.parse(json);
}

export function expectFiltered(result) {
  const report = agentReport(result);
  expect(report.env.ENVGATE_AGENT).toBe("claude");
  expect(report.env).not.toHaveProperty("DEPLOY_TOKEN");
  return report;
}
