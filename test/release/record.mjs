// Writes the records that the tests in this folder compare with. See docs/compatibility.md.
import path from "node:path";
import { describePart, INTERFACE_FILE, PART_NAMES } from "./interface.mjs";
import { describeScenario, planFile, SCENARIOS } from "./plans.mjs";
import { recordStored } from "./record-stored.mjs";
import { writeFile } from "./workspace.mjs";

async function recordPlans(checkout) {
  for (const scenario of Object.keys(SCENARIOS)) {
    writeFile(planFile(scenario), await describeScenario(checkout, scenario));
  }
}

async function recordInterface(checkout) {
  const lines = [];
  for (const name of PART_NAMES) lines.push(...(await describePart(checkout, name)));
  writeFile(INTERFACE_FILE, `${lines.join("\n")}\n`);
}

const RECORDERS = { plans: recordPlans, stored: recordStored, interface: recordInterface };

const [checkout, kind] = process.argv.slice(2);
if (!Object.hasOwn(RECORDERS, kind)) {
  console.error(`Usage: node test/release/record.mjs BUILT_CHECKOUT ${Object.keys(RECORDERS).join("|")}`);
  process.exit(2);
}
await RECORDERS[kind](path.resolve(checkout));
