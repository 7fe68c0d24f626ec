// The hook that `run` installs. It hands the agent's request to the supervisor, and prints the answer.
// Any other end is exit 1, which the command around it turns into a block, or into a warning when failing open.
import { readFileSync, writeFileSync } from "node:fs";
import { connect } from "node:net";

const [socketPath = "", seconds] = process.argv.slice(2);

function fail(): never {
  writeFileSync(2, "envgate: the scanner cannot be reached.\n");
  process.exit(1);
}

process.on("uncaughtException", fail);
setTimeout(fail, Number(seconds) * 1000);

const request = readFileSync(0);
let answer = "";
connect(socketPath)
  .setEncoding("utf8")
  .on("data", (text) => (answer += text))
  .on("end", () => {
    // An answer always ends a line, so a supervisor that died is not taken for a pass.
    if (!answer.endsWith("\n")) fail();
    writeFileSync(1, answer.trim());
    process.exit(0);
  })
  .end(Buffer.concat([Buffer.from("hook\n"), request]));
