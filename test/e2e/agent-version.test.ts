import fs from "node:fs";
import { expect, it } from "vitest";
import { makeWorld } from "../support/world";

it.each([
  ["brew/Caskroom/codex/0.150.0/codex-aarch64-apple-darwin", "-c features.daemon_auto_start=false"],
  [
    ".codex/packages/standalone/releases/0.155.1-x86_64-unknown-linux-musl/codex",
    "-c features.daemon_auto_start=false",
  ],
  ["brew/Cellar/codex/0.156.0/bin/codex", "--no-daemon"],
])("gives a Codex at %s the flags %s", (path, flags) => {
  const world = makeWorld();
  fs.symlinkSync(world.write(path, '#!/bin/sh\necho "$@"\n', 0o755), `${world.bin}/codex`);
  const { stdout } = world.envgate(["run", "--no-mask", "--", "codex"]);
  expect(stdout.replace(/ -c shell_environment_policy\S+/g, "").trim()).toBe(flags);
});

it.each([
  ["0.155.0", "fail"],
  ["0.156.0", "pass"],
])("has the doctor ask a Codex %s whose path tells no version", (version, status) => {
  const world = makeWorld();
  world.script("codex", `echo codex-cli ${version}`);
  const { checks } = JSON.parse(world.envgate(["doctor", "--json", "--", "codex"]).stdout);
  expect(checks.find(({ id }) => id === "agent.version").status).toBe(status);
});
