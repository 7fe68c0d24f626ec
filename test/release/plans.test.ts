import fs from "node:fs";
import { expect } from "vitest";
import { itWith, LINUX, SANDBOX } from "../support/extras";
import { ROOT } from "../support/world";
import { describeScenario, planFile, SCENARIOS } from "./plans.mjs";

const REMEDY = "if the change is meant, run: node test/release/record.mjs . plans";

for (const scenario of Object.keys(SCENARIOS)) {
  const needs = scenario === "sandboxed" ? [LINUX, SANDBOX] : [LINUX];
  itWith(...needs)(`plans ${scenario} as recorded`, async () => {
    expect(await describeScenario(ROOT, scenario), REMEDY).toBe(fs.readFileSync(planFile(scenario), "utf8"));
  });
}
