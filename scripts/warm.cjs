// Runs envgate with this script's arguments and saves what V8 compiled on the way.
const { writeFileSync } = process.getBuiltinModule("node:fs");

// A process that replaces itself never reaches its exit handlers.
Reflect.deleteProperty(process, "execve");
process.on("exit", () => {
  for (const [file, { script }] of bundles) writeFileSync(`${file}.cache`, script.createCachedData());
});
const bundles = require("../bin/envgate.js");
