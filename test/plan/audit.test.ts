import { expect, it } from "vitest";
import { planFor, sandboxFacts } from "./support";

it.each([
  [{ settings: { audit: "off" } }, "off", "nothing is logged"],
  [{}, "advisory", "launches are logged"],
  [{ profile: "isolated" }, "advisory", "nothing happens unlogged"],
  [{ profile: "sandboxed", ...sandboxFacts() }, "enforced", "out of its reach"],
])("rates the log (%#)", (facts, strength, reason) => {
  expect(planFor(facts).rating("audit")).toMatchObject({ strength, reason: expect.stringContaining(reason) });
});
