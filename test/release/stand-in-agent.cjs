// Prints what an agent would be given: its arguments, environment and input, and the files that envgate wrote for it.
const fs = require("node:fs");
const path = require("node:path");

const realHome = path.dirname(process.cwd());
const files = {};

function collect(folder) {
  for (const entry of fs.existsSync(folder) ? fs.readdirSync(folder, { withFileTypes: true }) : []) {
    const file = path.join(folder, entry.name);
    if (entry.isDirectory()) collect(file);
    else if (entry.isSymbolicLink()) files[file] = `link to ${fs.readlinkSync(file)}`;
    else if (entry.isFile()) files[file] = fs.readFileSync(file, "utf8");
  }
}

collect(path.join(realHome, ".cache/envgate/launches"));
if (process.env.HOME !== realHome) collect(process.env.HOME);
console.log(
  JSON.stringify({ args: process.argv.slice(2), env: process.env, input: fs.readFileSync(0, "utf8"), files }),
);
