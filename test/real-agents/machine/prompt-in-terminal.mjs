// Runs its arguments in a terminal until the model has answered, then prints every process's command line as JSON.
import fs from "node:fs";
import { openTerminal } from "./terminal.mjs";

function commandLine(pid) {
  try {
    return fs.readFileSync(`/proc/${pid}/cmdline`, "utf8").replaceAll("\0", " ").trim();
  } catch {
    return ""; // It ended meanwhile.
  }
}

await openTerminal(process.argv.slice(2)).waitFor(/MOCK_DONE/);
const others = fs.readdirSync("/proc").filter((entry) => /^\d+$/.test(entry) && Number(entry) !== process.pid);
process.stdout.write(JSON.stringify(others.map(commandLine).filter(Boolean)), () => process.exit(0));
