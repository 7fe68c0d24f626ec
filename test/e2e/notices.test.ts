import { expect, it } from "vitest";
import { itWith, SANDBOX } from "../support/extras";
import { fake, makeWorld } from "../support/world";

it("shortens a notice that the last launch printed, and prints none for --version", () => {
  const world = makeWorld({ GH_TOKEN: fake(), DB_PASSWORD: fake() });
  world.agent("claude");
  const notice = (...args) => world.envgate(["run", ...args]).stderr;
  expect(notice("claude", "--version")).toBe("");
  expect(notice("true")).toMatch(/envgate allow github.*envgate allow NAME/);
  expect(notice("true")).toBe("envgate: withheld DB_PASSWORD, GH_TOKEN (as last time)\n");
  expect(notice("--pass", "GH_TOKEN", "true")).toMatch(/withheld DB_PASSWORD .*envgate allow NAME/);
});

it("names flags in CI", () => {
  const { stderr } = makeWorld({ GH_TOKEN: fake(), CI: "true" }).envgate(["run", "true"]);
  expect(stderr).toMatch(/--grant github.*--pass NAME/);
});

it.each(["github", "npm", "ssh"])("says how to remove a stored %s grant that stops a launch", (grant) => {
  const world = makeWorld();
  expect(world.envgate(["run", "--grant", grant, "true"]).stderr).not.toContain("--remove");
  world.envgate(["allow", grant]);
  expect(world.envgate(["run", "true"]).stderr).toContain(`envgate allow --remove ${grant}`);
});

itWith(SANDBOX)("rates allowing by the level, and says where an allowed socket leads", () => {
  const world = makeWorld();
  const strength = (...flags) =>
    world.json(["explain", "--json", ...flags]).protections.find(({ id }) => id === "allow").strength;
  expect([strength(), strength("--guard"), strength("-p", "sandboxed")]).toEqual(["advisory", "enforced", "enforced"]);
  const listen = 'require("net").createServer().listen("../app.sock", () => process.kill(process.pid, "SIGKILL"))';
  world.exec(process.execPath, ["-e", listen]);
  world.envgate(["allow", "../app.sock"]);
  expect(world.envgate(["explain", "--guard"]).stdout).toMatch(/app\.sock +through this socket/);
});
