import { expect, it } from "vitest";
import { earlyReturnIn } from "../../src/setup/early-return";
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

it.each([
  ["# return\nreturn\n", 2],
  ["case $- in\n  *i*) ;;\n  *) return;;\nesac\n", 3],
  ['[ -z "$PS1" ] && return # quiet\r\n', 1],
  ["status is-interactive; or exit\n", 1],
  ["f() {\n  return 1\n}\ng() { return; }\nfunction h\n  return\nend\necho return\n", undefined],
  ["# >>> envgate setup >>>\n# <<< envgate setup <<<\nreturn\n", undefined],
])("finds where %j returns before setup's block", (text, line) => {
  expect(earlyReturnIn(text)).toBe(line);
});

itWith(SANDBOX)("setup names what mends each thing that the agent misses, and --yes allows nothing", () => {
  const world = makeWorld({ SHELL: "/bin/bash", TRACKER_TOKEN: fake() });
  world.agent("claude");
  world.write(".bashrc", "return\n");
  world.write("Pictures/Screenshots/a.png", "picture");
  world.write(".gitconfig", "[commit]\ngpgsign = true\n[gpg]\nformat = ssh\n");
  const server = { command: "tracker", env: { TOKEN: `\${TRACKER_TOKEN}` } };
  world.write(".claude.json", JSON.stringify({ mcpServers: { tracker: server } }));
  const setUp = () => world.envgate(["setup", "--yes", "--level", "guard"], { cwd: world.home }).stdout;
  const stdout = setUp();
  expect(stdout).toContain("~/.bashrc can return at line 1");
  const offered = [...stdout.matchAll(/envgate allow --everywhere (.*)/g)].map(([, word]) => word);
  expect(offered).toEqual(["TRACKER_TOKEN", expect.stringMatching(/^(ssh|sign)$/), "~/Pictures/Screenshots"]);
  expect(world.envgate(["allow"]).stdout).toContain("Nothing is allowed");
  world.envgate(["allow", "--everywhere", ...offered]);
  expect(setUp()).not.toContain("Not working");
});
