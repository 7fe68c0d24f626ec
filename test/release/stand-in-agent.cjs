// Prints what an agent would be given: its arguments, environment and input, and the files in its sight.
const fs = require("node:fs");
const path = require("node:path");

const files = {};

function collect(file) {
  try {
    const stats = fs.lstatSync(file);
    if (stats.isDirectory()) for (const name of fs.readdirSync(file)) collect(path.join(file, name));
    else if (stats.isSymbolicLink()) files[file] = fs.readlinkSync(file);
    else if (stats.isFile()) files[file] = fs.readFileSync(file, "utf8");
  } catch (error) {
    // A sandbox hides some files by making them unreadable.
    if (error.code !== "EACCES") throw error;
  }
}

// The workspace's home holds the project, envgate's own folders and any separate home.
collect(path.dirname(process.cwd()));
console.log(
  JSON.stringify({ args: process.argv.slice(2), env: process.env, input: fs.readFileSync(0, "utf8"), files }),
);
