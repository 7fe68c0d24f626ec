import { expect, it } from "vitest";
import { filterEnv } from "../src/index";

it("keeps to the default profile inside an agent, unless given delegated", () => {
  const source = { CLAUDECODE: "1", SHOP_COLOUR: "red" };
  expect(filterEnv(source).env).toHaveProperty("SHOP_COLOUR", "red");
  expect(filterEnv(source, { profile: "delegated" }).env).not.toHaveProperty("SHOP_COLOUR");
});
