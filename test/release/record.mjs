// Writes the records that the tests in this folder compare with. See docs/compatibility.md.
import path from "node:path";
import { describeScenario, planFile, SCENARIOS } from "./plans.mjs";
import { writeFile } from "./workspace.mjs";

async function recordPlans(checkout) {
  for (const scenario of Object.keys(SCENARIOS)) {
    writeFile(planFile(scenario), await describeScenario(checkout, scenario));
  }
}

const RECORDERS = { plans: recordPlans };

const [checkout, kind] = process.argv.slice(2);
if (!Object.hasOwn(RECORDERS, kind)) {
  console.error(`Usage: node test/release/record.mjs BUILT_CHECKOUT ${Object.keys(RECORDERS).join("|")}`);
  process.exit(2);
}
await RECORDERS[kind](path.resolve(checkout));
