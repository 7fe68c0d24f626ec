import { expect, it } from "vitest";
import { explain, filterEnv, launchCommand } from "../src/index";
import { fake, makeWorld, PRINT_ENV } from "./support/world";

const SECRET = fake("ghp_", 36);

it.each([
  ["source.PORT must be a string, not a number", () => filterEnv({ PORT: 3000 })],
  ["source must be a plain object, not a Map", () => filterEnv(new Map([["A", SECRET]]))],
  ["source must be a plain object, not a string", () => filterEnv(SECRET)],
  ["source must be a plain object, not undefined", () => filterEnv()],
  ["each value in filterEnv's source", () => filterEnv({ [SECRET]: 1 })],
  ["options must be a plain object, not an array", () => filterEnv({}, [SECRET])],
  ["profile must be one of", () => filterEnv({}, { profile: SECRET })],
  ["agent must be one of", () => filterEnv({}, { agent: SECRET })],
  ["pass must be an array, not a string", () => filterEnv({}, { pass: SECRET })],
  ["command[1] must be a string, not a number", () => filterEnv({}, { command: ["a", 1] })],
  ['has no option "passs"', () => filterEnv({}, { passs: [SECRET] })],
  ["guard must be a boolean, not a string", () => launchCommand({ command: ["a"], guard: SECRET })],
  ["command must name a program", () => launchCommand({ command: [] })],
])("says: %s", (message, call) => {
  expect(call).toThrow(message);
  expect(call).not.toThrow(SECRET);
});

it("builds a command line that envgate takes, whatever the values hold", () => {
  const world = makeWorld({ GH_TOKEN: SECRET, NPM_TOKEN: fake() });
  const options = {
    pass: ["GH_TOKEN"],
    set: { A: "--b=c, d" },
    mask: false,
    guard: false,
    project: false,
    quiet: true,
  };
  const { program, args } = launchCommand({ ...options, command: PRINT_ENV });
  const { stdout, stderr } = world.exec(program, args);
  expect(stderr).toBe("");
  expect(JSON.parse(stdout)).toMatchObject({ GH_TOKEN: SECRET, A: "--b=c, d" });
  expect(JSON.parse(stdout)).not.toHaveProperty("NPM_TOKEN");
});

it("explains with the given environment and folder, and rejects with the command's own error", async () => {
  const world = makeWorld({ GH_TOKEN: SECRET });
  const where = { env: world.env, cwd: world.project };
  expect(await explain({ ...where, names: ["GH_TOKEN"], command: ["claude"] })).toEqual(
    world.json(["explain", "--json", "GH_TOKEN", "--", "claude"]),
  );
  await expect(explain({ ...where, profile: "wrok" })).rejects.toMatchObject({
    message: expect.stringContaining('there is no profile "wrok"'),
    remedy: expect.stringContaining("The profiles are"),
  });
  await expect(explain({ ...where, cwd: `${world.root}/gone` })).rejects.toThrow("could not run envgate");
  await expect(explain({ ...where, names: ["--all"] })).rejects.toThrow("names[0]");
});
