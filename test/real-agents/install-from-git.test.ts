// These are in this suite because they need the npm registry, which `npm test` does not.
import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { describe } from "vitest";
import { itWith } from "../support/extras";
import { expectFilters, succeed } from "../support/install";
import { registryEnv } from "../support/registry.mjs";
import { makeWorld, ROOT } from "../support/world";

const it = itWith("npm", ["a git clone", fs.existsSync(path.join(ROOT, ".git"))]);

/** Commits the working tree to a repository of its own, so that changes not yet committed are tested too. */
function publish(world) {
  const repository = path.join(world.root, "envgate.git");
  succeed(world, "git", ["init", "-q", "--bare", repository]);
  const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"];
  const git = (...args) => succeed(world, "git", [...identity, "--git-dir", repository, "--work-tree", ROOT, ...args]);
  git("add", "--all");
  git("commit", "-q", "-m", "Snapshot");
  return `git+${pathToFileURL(repository)}`;
}

const npmInstall = (world, ...args) =>
  succeed(world, "npm", ["install", ...args], { env: registryEnv(), timeout: 170_000 });

describe("installed from a git URL", () => {
  it("runs in a project", () => {
    const world = makeWorld();
    world.write("project/package.json", '{ "private": true }');
    npmInstall(world, publish(world));
    expectFilters(world, path.join(world.project, "node_modules/.bin/envgate"));
  });

  it("runs globally, with --install-links", () => {
    const world = makeWorld();
    const prefix = path.join(world.root, "global");
    npmInstall(world, "-g", "--install-links", "--prefix", prefix, publish(world));
    expectFilters(world, path.join(prefix, "bin/envgate"));
  });
});
