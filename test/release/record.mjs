// Writes the records that the tests in this folder compare with. See docs/development.md.
import path from "node:path";
import { describePart, INTERFACE_FILE, PART_NAMES } from "./interface.mjs";
import { recordStored } from "./record-stored.mjs";
import { writeFile } from "./workspace.mjs";

async function recordInterface(checkout) {
  const lines = [];
  for (const name of PART_NAMES) lines.push(...(await describePart(checkout, name)));
  writeFile(INTERFACE_FILE, `${lines.join("\n")}\n`);
}

const RECORDERS = { stored: recordStored, interface: recordInterface };

const [checkout, kind] = process.argv.slice(2);
if (!Object.hasOwn(RECORDERS, kind)) {
  console.error(`Usage: node test/release/record.mjs BUILT_CHECKOUT ${Object.keys(RECORDERS).join("|")}`);
  process.exit(2);
}
await RECORDERS[kind](path.resolve(checkout));
