import { expect } from "vitest";
import { itWith, SANDBOX } from "../support/extras";
import { inTerminal } from "../support/terminal";
import { makeWorld } from "../support/world";

function direnvWorld(profile) {
  const world = makeWorld();
  world.config(`[profiles.${profile}]\nprogram = "bash"\ninit_script = 'eval "$(direnv export bash)"'`);
  const launch = () => world.envgate(["run", "-q", "-p", profile, "--", "sh", "-c", 'echo "[$MODE]"']);
  const direnv = (word) => expect(world.exec("direnv", [word]).status).toBe(0);
  return { ...world, launch, direnv };
}

itWith("direnv", "bash")("follows a new .envrc, direnv allow and direnv deny, and caches in between", () => {
  const world = direnvWorld("default");
  const nothing = { stdout: "[]\n", stderr: expect.stringContaining("direnv allow") };
  expect(world.launch()).toMatchObject(nothing);
  world.write("project/.envrc", "echo >>~/runs; export MODE=dev");
  expect(world.launch()).toMatchObject(nothing);
  world.direnv("allow");
  for (const _ of [1, 2]) expect(world.launch()).toMatchObject({ stdout: "[dev]\n", stderr: "" });
  expect(world.read("runs")).toBe("\n");
  world.direnv("deny");
  expect(world.launch()).toMatchObject(nothing);
});

itWith(
  "direnv",
  "bash",
  SANDBOX,
)("warns at each launch that direnv gives nothing in the sandbox", () => {
  const world = direnvWorld("sandboxed");
  world.write("project/.envrc", "export MODE=dev");
  world.direnv("allow");
  for (const _ of [1, 2]) {
    expect(world.launch()).toMatchObject({ stdout: "[]\n", stderr: expect.stringContaining("nothing from direnv") });
  }
});

itWith("dash", SANDBOX)("warns of an interactive dash in the sandbox, which still runs its command", async () => {
  const world = makeWorld();
  const terminal = inTerminal(world, ["run", "-p", "sandboxed", "--", "dash", "-i", "-c", "echo $((6 * 7))!"]);
  await terminal.shows("interactive dash");
  await terminal.shows("42!");
  expect(await terminal.exitCode).toBe(2);
  const piped = world.envgate(["run", "-p", "sandboxed", "--", "dash", "-c", "echo ran"]);
  expect(piped).toMatchObject({ status: 0, stdout: "ran\n", stderr: expect.not.stringContaining("dash") });
});

itWith(SANDBOX)("starts a secret's command in / when sandboxed, and says so if it fails", () => {
  const world = makeWorld();
  world.config('[profiles.sandboxed.secrets]\nPLACE.command = ["pwd"]');
  expect(world.childEnv(["-p", "sandboxed"]).PLACE).toBe("/");
  world.write("project/value", "made up");
  world.config('[profiles.sandboxed.secrets]\nVALUE.command = ["cat", "value"]');
  const result = world.envgate(["run", "-p", "sandboxed", "true"]);
  expect(result).toMatchObject({ status: 125, stderr: expect.stringMatching(/starts\s+in\s+\//) });
});
