// Writes the records that the tests in this folder compare with. See docs/development.md.
import path from "node:path";
import { describePart, INTERFACE_FILE, PART_NAMES, recordedPart } from "./interface.mjs";
import { record25bff21 } from "./record-25bff21.mjs";
import { recordStored } from "./record-stored.mjs";
import { writeFile } from "./workspace.mjs";

async function recordInterface(checkout) {
  const lines = [];
  for (const name of PART_NAMES) {
    // An earlier release's lines stay.
    lines.push(...[...new Set([...recordedPart(name), ...(await describePart(checkout, name))])].sort());
  }
  writeFile(INTERFACE_FILE, `${lines.join("\n")}\n`);
}

const RECORDERS = { "stored-479fe5d": recordStored, "stored-25bff21": record25bff21, interface: recordInterface };

const [checkout, kind] = process.argv.slice(2);
if (!Object.hasOwn(RECORDERS, kind)) {
  console.error(`Usage: node test/release/record.mjs BUILT_CHECKOUT ${Object.keys(RECORDERS).join("|")}`);
  process.exit(2);
}
await RECORDERS[kind](path.resolve(checkout));
