import { expect } from "vitest";
import { fake, PRINT_ENV } from "./world";

/** Runs a program in the world, expects success and gives its standard output. */
export function succeed(world, program, args, options = {}) {
  const result = world.exec(program, args, options);
  expect(result.status, `${program} ${args.join(" ")}\n${result.stdout}${result.stderr}`).toBe(0);
  return result.stdout;
}

/** An installed `envgate` launches a command, and withholds a credential from it. */
export function expectFilters(world, envgate) {
  const env = { GH_TOKEN: fake("ghp_", 36), EDITOR: "vi" };
  const received = JSON.parse(succeed(world, envgate, ["run", "--", ...PRINT_ENV], { env }));
  expect(received.EDITOR).toBe("vi");
  expect(received).not.toHaveProperty("GH_TOKEN");
}
