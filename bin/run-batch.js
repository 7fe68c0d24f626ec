// Runs a batch file on Windows, and ends all that it started if this script's parent ends first.
// When envgate dies, Windows ends its children and no other descendant. So envgate starts this script through a cmd.exe
// of its own: that one ends with envgate, and the batch file's process tree is still whole for taskkill to follow.
const { spawn, spawnSync } = require("node:child_process");

const POLL_MS = 100;

const { ENVGATE_BATCH = "", ...env } = process.env;
/** @type {{ command: [string, ...string[]], killer: [string, ...string[]], renamed: string[] }} */
const { command, killer, renamed } = JSON.parse(ENVGATE_BATCH);
// Node's own variables arrive under other names, so that they do not act on this script.
for (const name of renamed) {
  env[name] = env[`ENVGATE_BATCH_${name}`];
  delete env[`ENVGATE_BATCH_${name}`];
}
const parent = process.ppid;

// The console sends these to the batch file too, which decides whether to end.
for (const signal of ["SIGINT", "SIGBREAK"]) process.on(signal, () => {});

const child = spawn(command[0], command.slice(1), { env, stdio: "inherit", windowsVerbatimArguments: true });
child.on("exit", (code) => process.exit(code ?? 1));
child.on("error", () => {
  process.stderr.write(`envgate: cannot run ${command[0]}.\n  Check that SystemRoot names the Windows folder.\n`);
  process.exit(126);
});

setInterval(() => {
  try {
    process.kill(parent, 0);
  } catch {
    spawnSync(killer[0], [...killer.slice(1), String(child.pid)], { stdio: "ignore", windowsHide: true });
    process.exit(1);
  }
}, POLL_MS);
